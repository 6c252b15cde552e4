"""Plain text and e-mail. A hard-wrapped paragraph is translated whole, and wrapped again."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

import regex

from vitrail.model.errors import CorpusError
from vitrail.model.formats.document import Document, Passage, wrapped
from vitrail.model.text.languages import habits
from vitrail.model.text.layout import cells
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.rewrite import Rewrite

_MARGIN = regex.compile(r"(?P<quotes>(?:[ \t]*+>)*+)[ \t]*+")
_HEADER = regex.compile(
    r"(?i)(?P<name>from|to|b?cc|subject|date|sent|reply-to|in-reply-to|references|message-id|mime-version|return-path"
    r"|received|(?:content|x|list)-[\w-]+): ++(?:(?:re|fwd?): *+)*+"
)
_ENCODED = regex.compile(
    r"(?im)^content-(?:transfer-encoding: *(?:base64|quoted-printable)|type: *(?:multipart|text/html))"
)
_COLUMNS = regex.compile(r"[^\s.!?:]\s{3}|\t|\|")
_SPACE = regex.compile(r"(?<=\S) +(?![?!;:%€$»]|\d{3}\b|[-*+>#]\s|\d+[.)]\s)(?=\S)")
_NARROWEST, _USUAL, _WIDEST = 30, 55, 132  # columns


class _Line(NamedTuple):
    start: int
    body: int  # after its quote marks, its indentation and any list marker
    end: int
    quotes: int
    is_item: bool
    words: str


class Lines(Document):
    """Every line by itself, as on stdin."""

    def __post_init__(self) -> None:
        self.passages.append(Passage((0, len(self.text)), strip_markers(self.text, habits(self.languages[0]))))


class PlainText(Document):
    def __post_init__(self) -> None:
        if encoded := _ENCODED.search(self.text.replace("\r", "").partition("\n\n")[0]):
            raise CorpusError(f"{self.name} is a MIME message ({encoded[0]}): save its body as plain text.")
        for _, block in groupby(self._lines(), lambda line: bool(line.words) and line.quotes + 1):
            if (lines := list(block))[0].words:
                self.passages += map(self._passage, _paragraphs(self._without_headers(lines)))

    def _lines(self) -> Iterator[_Line]:
        done = 0
        for start, body, end in cells(self.text):
            if self.text.count("\n", done, start) > 1:  # a blank line, or fenced code
                yield _Line(start, start, start, 0, False, "")
            margin, done = _MARGIN.match(self.text, start, end), end
            assert margin is not None
            body = max(body, margin.end())
            body += len(self.text[body:end]) - len(self.text[body:end].lstrip())
            words = self.text[body:end].rstrip()
            yield _Line(start, body, body + len(words), margin["quotes"].count(">"), body > margin.end(), words)

    def _without_headers(self, lines: list[_Line]) -> list[_Line]:
        """Of two or more e-mail headers, only the subject is translated."""
        headers = {line: match for line in lines if (match := _HEADER.match(line.words))}
        if len(headers) < 2:
            return lines
        last = lines.index(list(headers)[-1])
        subjects = [
            line._replace(body=line.body + match.end(), words=line.words[match.end() :], is_item=True)
            for line, match in headers.items()
            if match["name"].lower() == "subject"
        ]
        rest = lines[last + 1 :]
        return [
            *lines[: lines.index(next(iter(headers)))],
            *subjects,
            *(line._replace(is_item=line is rest[0]) for line in rest),
        ]

    def _passage(self, lines: list[_Line]) -> Passage:
        start, end = lines[0].body, lines[-1].end
        reading = Rewrite(self.text[start:end]).replace(
            (a.end - start, b.body - start, " ") for a, b in pairwise(lines)
        )
        marked = strip_markers(reading.text, habits(self.languages[0]))
        if len(lines) == 1:
            return Passage((start, end), marked)
        width, line_start = max(line.end - line.start for line in lines), self.text[lines[0].end : lines[1].body]
        wrap = partial(
            wrapped, width=width, first_column=start - lines[0].start, line_start=line_start, can_break=_SPACE
        )
        return Passage((start, end), marked, reading, lambda translation: wrap(Rewrite(translation)))


def _paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    """A line was wrapped if the next word would not have fitted on it. Addresses, lists and verse break early."""
    width = max((line.end - line.start for line in lines), default=0)
    starts = [line.words[:1] for line in lines[1:] if not line.is_item]
    runs_on, is_verse = any(map(str.islower, starts)), len(starts) > 1 and not any(map(str.islower, starts))

    def goes_on(line: _Line, following: _Line) -> bool:
        is_full = line.end - line.start + len(following.words.partition(" ")[0]) >= 0.85 * width
        is_table = _COLUMNS.search(line.words) or _COLUMNS.search(following.words)
        is_indented = following.body - following.start > line.body - line.start + 1 and line is not lines[0]
        if not is_full or is_table or is_indented or following.is_item or not _NARROWEST <= width <= _WIDEST:
            return False
        if following.words[0].islower():
            return True
        is_unfinished = line.words[-1].isalnum() or line.words[-1] == ","
        return width >= _USUAL and following.words[0] not in "-=*~_" and (runs_on or (is_unfinished and not is_verse))

    paragraph = lines[:1]
    for line, following in pairwise(lines):
        if not (line.words and following.words and goes_on(line, following)):
            yield paragraph
            paragraph = []
        paragraph.append(following)
    if paragraph:
        yield paragraph
