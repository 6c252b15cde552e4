"""Markdown: CommonMark, with GitHub's tables, tasks and alerts. A translated block must parse as its source did."""

from functools import partial
from itertools import pairwise

import regex
from markdown_it.token import Token

from vitrail.model.formats.document import Document, Passage, wrapped
from vitrail.model.formats.markdown_inline import (
    PARSER,
    References,
    inline_tokens,
    spelt_out_references,
    strip_inline,
    structure,
)
from vitrail.model.text.html import strip_html
from vitrail.model.text.rewrite import Rewrite, Span

_FRONT_MATTER = regex.compile(
    r"(---|\+\+\+)[ \t]*\r?\n(?=\s*+(?:#|\[|[^\n:=]+[:=]))(?s:.*?)\n(?:\1|\.\.\.)[ \t]*(?=\r?\n|\Z)"
)
_NOT_PROSE = regex.compile(r"\$\$|(?:import|export) .*(?:from ['\"]|[={])")  # mathematics, and MDX
_PARAGRAPH = ["paragraph_open", "inline", "paragraph_close"]
_NEWLINE, _BAR = regex.compile(r"\n"), regex.compile(r"\|")
# A line that begins with a word can begin no other block.
_SPACE = regex.compile(r"(?<=[^\s\\]) (?=\p{L})|\n")
# Where emphasis would end between an apostrophe and a letter, it would not end.
_ELISION = regex.compile(r"'([*_~]++)(?=\w)")


class Markdown(Document):
    def __post_init__(self) -> None:
        front = _FRONT_MATTER.match(self.text)
        body = "\n" * front[0].count("\n") + self.text[front.end() :] if front else self.text
        self._references: References = {}
        tokens, done = PARSER.parse(body, self._references), 0
        for opening, token in pairwise([Token("", "", 0), *tokens]):
            is_text = token.type in ("inline", "html_block") and token.content.strip()
            if is_text and not _NOT_PROSE.match(token.content) and (spans := self._find(token, opening.type, done)):
                self.passages.append(self._passage(token, opening.type, spans))
                done = spans[-1][1]

    def _find(self, token: Token, block: str, earliest: int) -> list[Span] | None:
        """Where each line of a block's content lies. What its containers put before it is not part of it."""
        spans = []
        lines = token.content.rstrip("\n").split("\n")
        for number, line in enumerate(lines, (token.map or [0])[0]):
            start, end = self.lines[number]
            written = (line.replace("|", r"\|") if block in ("th_open", "td_open") else line).lstrip(" \t")
            is_on_one_line = block in ("th_open", "td_open") or (block == "heading_open" and len(lines) == 1)
            start = (
                self.text.find(written, max(start, earliest), end)
                if is_on_one_line
                else self.text.rfind(written, start, end)
            )
            if start < 0:
                return None
            spans.append((start, start + len(written)))
        return spans

    def _passage(self, token: Token, block: str, spans: list[Span]) -> Passage:
        start, end = spans[0][0], spans[-1][1]
        if token.type == "html_block":
            margins = {self.text[a[1] : b[0]].strip() for a, b in pairwise(spans)}
            marked = strip_html(self.text[start:end] * (margins <= {""}), self.languages[0])  # not inside a quote
            return Passage((start, end), marked)

        gaps = [(a[1] - start, b[0] - start) for a, b in pairwise(spans)]
        reading = Rewrite(self.text[start:end]).replace((*gap, "\n") for gap in gaps)
        is_cell = block in ("th_open", "td_open")
        reading = reading.sub(regex.compile(r"\\\|"), "|") if is_cell else reading
        tokens = inline_tokens(reading.text, self._references)
        if references := sorted(spelt_out_references(reading.text, tokens)):
            reading = reading.replace(references)
            tokens = inline_tokens(reading.text, self._references)
        line_start = self.text[spans[0][1] : spans[1][0]] if gaps else self.line_end
        margin = len(line_start.lstrip("\r\n"))
        first_line = self.lines[(token.map or [0])[0]][0]
        width = max(b - self.text.rfind("\n", 0, a) - 1 for a, b in spans)
        is_wrapped = width >= 40 and any(end - start > 0.6 * width for start, end in spans[:-1])
        wrap = partial(
            wrapped, width=width - margin, first_column=start - first_line - margin, line_start="\n", can_break=_SPACE
        )
        wanted, blocks = structure(tokens), self._blocks(reading.text)

        def write(translation: str) -> Rewrite | None:
            plain = Rewrite(translation)
            mended = plain.replace((*match.span(), f"{match[1]}'") for match in _ELISION.finditer(translation))
            for text in (plain, mended):
                for each in (wrap(text), text) if is_wrapped else (text,):
                    if structure(inline_tokens(each.text, self._references)) == wanted and self._blocks(each.text) in (
                        blocks,
                        _PARAGRAPH,
                    ):
                        return each.sub(_BAR, r"\|") if is_cell else each.sub(_NEWLINE, line_start)
            return None

        return Passage((start, end), strip_inline(reading.text, tokens), reading, write)

    def _blocks(self, content: str) -> list[str]:
        tokens: list[Token] = []
        PARSER.block.parse(content, PARSER, {}, tokens)
        return [token.type for token in tokens]
