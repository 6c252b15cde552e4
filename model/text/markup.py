"""Markup taken out of a text, so that its sentences can be translated whole."""

import html
from dataclasses import dataclass, field

import regex

from vitrail.model.errors import TooLargeError
from vitrail.model.text.protected import find_protected
from vitrail.model.text.rewrite import Replacement, Rewrite, Span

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
    changes: dict[Span, str | None] = {}  # None for an atom
    tags: list[tuple[Span, Element]] = []
    unclosed: list[tuple[str, regex.Match[str]]] = []
    matches = list(_HTML.finditer(text))
    place = 0
    while place < len(matches):
        match, name = matches[place], (matches[place]["name"] or "").lower()
        place += 1
        if match["entity"]:
            character = html.unescape(match[0])
            changes[match.span()] = (
                None
                if ATOM.search(character) or (not character.isprintable() and not character.isspace())
                else character.replace("\n", " ")
            )
        elif match["space"]:
            changes[match.span()] = " "
        elif match["comment"] or match["own"]:
            changes[match.span()] = None
        elif name and not match["closing"] and _is_left_alone(name, match["attributes"]):
            end, place = _element_end(matches, place, name)
            changes[match.start(), end] = None if _INLINE.fullmatch(name) else "\n"
        elif not _INLINE.fullmatch(name):
            changes[match.span()] = "\n"
        else:
            changes[match.span()] = None  # until its partner is found
            if not match["closing"] and not _is_empty(name, match["attributes"]):
                unclosed.append((name, match))
                if len(unclosed) > MAX_NESTING:
                    raise TooLargeError(f"The HTML nests inline tags more than {MAX_NESTING} deep.")
            elif match["closing"] and (opening := _pop_to(unclosed, name)):
                if text[opening.end() : min(match.start(), opening.end() + 100)].strip():
                    divisible = name != "a" and "id" not in _attributes(opening["attributes"])
                    element = Element(opening.span(), match.span(), divisible)
                    tags += (opening.span(), element), (match.span(), element)
                    changes[opening.span()] = changes[match.span()] = ""
                else:  # an icon or an anchor: nothing inside it to follow
                    while changes.popitem()[0] != opening.span():
                        pass
                    changes[opening.start(), match.end()] = None

    replacements: list[Replacement] = [
        (*span, chr(_FIRST_ATOM + index % _ATOMS) if new is None else new)
        for index, (span, new) in enumerate(changes.items())
    ]
    return Marked(text, Rewrite(text).replace(replacements), True, sorted(tags, key=lambda tag: tag[0]))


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


def _pop_to(unclosed: list[tuple[str, regex.Match[str]]], name: str) -> regex.Match[str] | None:
    for depth in reversed(range(len(unclosed))):
        if unclosed[depth][0] == name:
            opening = unclosed[depth][1]
            del unclosed[depth:]
            return opening
    return None
