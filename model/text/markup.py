"""Markup taken out of a text, so that its sentences can be translated whole."""

import html
from dataclasses import dataclass, field

import regex

from vitrail.model.errors import TooLargeError
from vitrail.model.text.protected import find_protected
from vitrail.model.text.rewrite import Rewrite, Span

MAX_NESTING = 256

# Markup that stands in a sentence like a word (an image, a piece of code) becomes one private-use character.
ATOM = regex.compile(r"[\U000f0000-\U000ffffd]")
_FIRST_ATOM, _ATOMS = 0xF0000, 0xFFFE

_INLINE = regex.compile(
    r"a|abbr|b|bd[io]|big|cite|code|data|del|dfn|em|font|i|img|input|ins|kbd|label|mark|math|nobr|q|s|samp|small"
    r"|span|strike|strong|su[bp]|svg|time|tt|u|var|wbr|g|x|ph|\w+-[\w-]+"
)
_VOID = regex.compile(r"area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_UNTRANSLATED = regex.compile(r"code|kbd|math|pre|samp|svg|tt|var")
_OPTIONAL_END = regex.compile(r"p|li|d[dt]|t[dhr]|option")
_ATTRIBUTE = regex.compile(r"""([^\s/=>]++)(?:\s*+=\s*+(?|"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""")
# Anything left open runs to the end, as in a browser; so no part of the text is scanned twice.
_HTML = regex.compile(
    r"""
      <(?P<raw>script|style|textarea)(?![\w-]) .*? (?:</(?P=raw)[^>]*+>?|\Z)
    | (?P<comment><!--.*?(?:-->|\Z)) | <[!?][^>]*+>?
    | <(?P<closing>/)?(?P<name>[a-z][^\s/>]*+) (?P<attributes>(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+) >?
    | (?P<entity>&\#\d{1,8}+;?|&\#x[0-9a-f]{1,8}+;?|&[a-z][a-z0-9]{1,31}+;?)
    | (?P<space>[\t\n\r\f][ \t\n\r\f]*+) | (?P<own>[\U000f0000-\U000ffffd]++)
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.DOTALL,
)
_VISIBLE = regex.compile(r"\S")
# Links in a row, or inline elements with no space between them, are a menu's items rather than a sentence.
_NEXT_ITEM = regex.compile(r"(?i:</a>\s*+<a\s)|</\w++><\w[^<>]*+>\p{Lu}")
_EMPHASIS = regex.compile(
    r"""(?<![\w*~\\]) (?P<open>\*{1,3}+|~~) (?=\w) [^*~\n]{1,500}+ (?<=\S) (?P<close>(?P=open)) (?![\w*~])
      | (?<!!) (?P<open>\[) [^\[\]\n]{1,500}+ (?P<close>\]\([^()\s]{1,2000}+\))
      | (?P<open><(?P<name>[biu]|em|strong)>) [^<>\n]{1,500}+ (?P<close></(?P=name)>)""",
    regex.VERBOSE,
)


@dataclass(frozen=True, slots=True, eq=False)
class Element:
    """A pair of inline tags, by their spans in the original."""

    opening: Span
    closing: Span
    divisible: bool  # it may be repeated around words that the translation has parted; a link may not


@dataclass(frozen=True)
class Marked:
    original: str
    plain: Rewrite
    is_html: bool = False
    tags: list[tuple[Span, Element]] = field(default_factory=list)  # in order


def strip_emphasis(text: str) -> Marked:
    """Plain text has paired marks too: Markdown's emphasis and links."""
    matches = list(_EMPHASIS.finditer(text)) if "*" in text or "](" in text or "~~" in text or "</" in text else []
    if matches:
        code = bytearray(len(text))
        for guard in find_protected(text):
            if guard.rendering.startswith("`") or "://" in guard.rendering[:20]:
                code[guard.start : guard.end] = b"\1" * (guard.end - guard.start)
        matches = [match for match in matches if not code[match.start()]]
    elements = [Element(match.span("open"), match.span("close"), match["open"] != "[") for match in matches]
    tags = [(span, element) for element in elements for span in (element.opening, element.closing)]
    return Marked(text, Rewrite(text).replace((*span, "") for span, _ in tags), False, tags)


def strip_html(text: str) -> Marked:
    """Block tags become line ends, inline pairs vanish, and all that must not be translated becomes an atom."""
    return _Stripping(text).marked()


class _Stripping:
    def __init__(self, text: str) -> None:
        self._text = text
        self._changes: dict[Span, str | None] = {}  # in order; None for an atom
        self._tags: list[tuple[Span, Element]] = []
        self._unclosed: list[tuple[str, regex.Match[str]]] = []

    def marked(self) -> Marked:
        matches, place = list(_HTML.finditer(self._text)), 0
        while place < len(matches):
            match, name = matches[place], (matches[place]["name"] or "").lower()
            place += 1
            if name and not match["closing"] and _is_left_alone(name, match["attributes"]):
                end, place = _element_end(matches, place, name)
                self._changes[match.start(), end] = None if _INLINE.fullmatch(name) else "\n"
            elif _INLINE.fullmatch(name):
                self._changes[match.span()] = None  # until its partner is found
                (self._close if match["closing"] else self._open)(name, match)
            else:
                self._changes[match.span()] = _stand_in(match)
        replacements = (
            (*span, chr(_FIRST_ATOM + index % _ATOMS) if new is None else new)
            for index, (span, new) in enumerate(self._changes.items())
        )
        tags = sorted(self._tags, key=lambda tag: tag[0])
        return Marked(self._text, Rewrite(self._text).replace(replacements), True, tags)

    def _open(self, name: str, tag: regex.Match[str]) -> None:
        if not _is_empty(name, tag["attributes"]):
            self._unclosed.append((name, tag))
        if len(self._unclosed) > MAX_NESTING:
            raise TooLargeError(f"The HTML nests inline tags more than {MAX_NESTING} deep.")

    def _close(self, name: str, tag: regex.Match[str]) -> None:
        depth = next((d for d in reversed(range(len(self._unclosed))) if self._unclosed[d][0] == name), None)
        if depth is None:
            return
        opening = self._unclosed[depth][1]
        del self._unclosed[depth:]
        if not _VISIBLE.search(self._text, opening.end(), tag.start()):  # an icon or an anchor
            while self._changes.popitem()[0] != opening.span():
                pass
            self._changes[opening.start(), tag.end()] = None
            return
        divisible = name != "a" and "id" not in _attributes(opening["attributes"])
        element = Element(opening.span(), tag.span(), divisible)
        self._tags += (opening.span(), element), (tag.span(), element)
        self._changes[opening.span()] = ""
        self._changes[tag.span()] = "\n" if _NEXT_ITEM.match(self._text, tag.start()) else ""


def _stand_in(match: regex.Match[str]) -> str | None:
    if match["entity"]:
        character = html.unescape(match[0]).replace("\n", " ")
        return character if character.isprintable() or character.isspace() else None
    return " " if match["space"] else None if match["comment"] or match["own"] else "\n"


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): value.lower() for name, value in _ATTRIBUTE.findall(text)}


def _is_empty(name: str, attributes: str) -> bool:
    return bool(_VOID.fullmatch(name)) or (attributes.endswith(("/", " /")) and attributes[-2:-1] in " \"'")


def _is_left_alone(name: str, attribute_text: str) -> bool:
    attributes = _attributes(attribute_text)
    marked = attributes.get("translate") == "no" or "notranslate" in attributes.get("class", "").split()
    return bool(marked or _UNTRANSLATED.fullmatch(name)) and not _is_empty(name, attribute_text)


def _element_end(matches: list[regex.Match[str]], place: int, name: str) -> tuple[int, int]:
    """Where an element that has just opened ends, and the place of the first match after it."""
    inner: list[str] = []
    for index in range(place, len(matches)):
        match = matches[index]
        if not (other := (match["name"] or "").lower()):
            continue
        if not match["closing"]:
            if other == name and not inner and _OPTIONAL_END.fullmatch(name):
                return match.start(), index
            if not _is_empty(other, match["attributes"]) and len(inner) < MAX_NESTING:
                inner.append(other)
        elif other in inner:
            del inner[len(inner) - 1 - inner[::-1].index(other) :]
        elif other == name:
            return match.end(), index + 1
        elif not _INLINE.fullmatch(other):  # its parent has ended
            return match.start(), index
    return len(matches[0].string), len(matches)
