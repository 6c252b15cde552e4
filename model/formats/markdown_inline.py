"""The inline markup of a Markdown block. markdown-it does the parsing, and is made to say where each thing lay."""

from collections import Counter
from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from vitrail.model.text.markup import INLINE, UNTRANSLATED, Marked, Marks
from vitrail.model.text.rewrite import Replacement, Span

type References = MutableMapping[str, Any]
type Rule = Callable[[StateInline, bool], bool]

_TAG = regex.compile(r"<(/?)([\w-]+)")
_IN_A_ROW = regex.compile(r"\s*+(?:[·•|]\s*+)?\[")
# Extensions that a plain parser sees as text, each of which needs its line: alerts, footnotes, admonitions.
_OWN_LINE = regex.compile(r"[ \t]*+(?:\[![A-Za-z]+\]|:::|!!!|\{[%{<]|<!--)")
_NEW_LINE = regex.compile(rf"{_OWN_LINE.pattern}|[ \t]*+(?:\[\^[^\]]+\]:|: )")


def _noting(rule: Rule) -> Rule:
    def noted(state: StateInline, silent: bool) -> bool:
        start, first, had_text = state.pos, len(state.tokens), bool(state.pending)
        if not rule(state, silent):
            return False
        tokens = state.tokens[first:]
        if had_text and tokens and tokens[0].type == "text":  # what came before, flushed
            del tokens[0]
        if tokens and tokens[0].type == "text":  # the delimiters of emphasis, not yet paired
            for token in tokens:
                token.meta["span"], start = (start, start + len(token.content)), start + len(token.content)
        elif tokens:
            tokens[0].meta["span"] = start, state.pos
            if tokens[0].type in ("link_open", "image") and state.src[start] != "<":
                tokens[0].meta["label_end"] = state.md.helpers.parseLinkLabel(state, state.src.index("[", start))
        return True

    return noted


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).disable("text_join")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    ruler = parser.inline.ruler
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if name != "text":
            ruler.at(name, _noting(rule))
    return parser


PARSER = _parser()


def inline_tokens(text: str, references: References) -> list[Token]:
    return PARSER.parseInline(text, references)[0].children or []


def spelt_out_references(text: str, tokens: list[Token], offset: int = 0) -> Iterator[Replacement]:
    """[words] finds its target by those words, so it becomes [words][words] before they change."""
    for token in tokens:
        if (label_end := token.meta.get("label_end")) is not None:
            start, end = (offset + place for place in token.meta["span"])
            first = text.index("[", start) + 1
            yield from spelt_out_references(text, token.children or [], first)
            if text[offset + label_end : end] in ("]", "][]"):
                yield offset + label_end, end, f"][{' '.join(text[first : offset + label_end].split())}]"


def strip_inline(text: str, tokens: list[Token]) -> Marked:
    marks = Marks(text)
    _mark(marks, tokens, 0)
    return marks.marked()


def _mark(marks: Marks, tokens: list[Token], offset: int) -> None:
    text, links = marks.text, []
    for token in tokens:
        start, end = (offset + place for place in token.meta.get("span", (0, 0)))
        label_end = offset + token.meta.get("label_end", end)
        if token.type == "image":  # its description is a sentence of its own
            marks.boundary((start, start + 2))
            _mark(marks, token.children or [], start + 2)
            marks.boundary((label_end, end))
        elif token.type == "link_open":
            links.append((label_end, end) if "label_end" in token.meta else None)
            marks.open("link", (start, start + 1)) if links[-1] else marks.atom((start, end))
        elif token.type == "link_close":
            if closing := links.pop():
                marks.close("link", closing, ends_sentence=bool(_IN_A_ROW.match(text, closing[1])))
        elif token.nesting > 0:
            marks.open(token.tag, (end - len(token.markup), end))
        elif token.nesting < 0:
            marks.close(token.tag, (start, start + len(token.markup)))
        elif token.type == "html_inline":
            _mark_html(marks, (start, end))
        elif token.type == "softbreak":
            if not (_OWN_LINE.match(text, text.rfind("\n", 0, start) + 1) or _NEW_LINE.match(text, end)):
                marks.replace((start, end), " ")
        elif token.type == "hardbreak":
            marks.boundary((start, end))
        elif token.type != "text":  # code, an escape or an entity
            marks.atom((start, end))


def _mark_html(marks: Marks, span: Span) -> None:
    tag = _TAG.match(marks.text, span[0])
    name = tag[2].lower() if tag else ""
    if not tag:
        marks.atom(span)
    elif not INLINE.fullmatch(name):
        marks.boundary(span)
    elif tag[1]:
        marks.close(name, span, is_one_atom=bool(regex.fullmatch(UNTRANSLATED, name)))
    else:
        marks.open(name, span)


def structure(tokens: list[Token]) -> Counter[object]:
    """All that a translation must leave as it is, in any order."""
    found, inside = Counter[object](), list[str]()
    for token in tokens:
        if token.type not in ("text", "text_special", "softbreak") and token.nesting >= 0:
            content = "" if token.type == "image" else " ".join(token.content.split())
            found[
                (
                    *inside,
                    token.type,
                    content,
                    token.attrs.get("href"),
                    token.attrs.get("src"),
                    token.attrs.get("title"),
                )
            ] += 1
            found.update(structure(token.children or []))
        inside = [*inside, token.type] if token.nesting > 0 else inside[: len(inside) + token.nesting]
    return found
