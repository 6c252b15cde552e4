"""HTML taken out of a text. Block tags become line ends, and inline pairs vanish."""

import html
from bisect import bisect_left
from collections.abc import Iterator

import regex

from vitrail.model.text.choices import STRUCTURE, mask_choices
from vitrail.model.text.languages.codes import primary_code
from vitrail.model.text.markup import (
    INLINE,
    MAX_NESTING,
    STATEMENT,
    TEMPLATE,
    UNTRANSLATED,
    Marked,
    Marks,
)
from vitrail.model.text.rewrite import Span

_UNTRANSLATED = regex.compile(UNTRANSLATED)
_VOID = regex.compile(r"area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_OPTIONAL_END = regex.compile(r"p|li|d[dt]|t[dhr]|option")
ATTRIBUTE = regex.compile(r"""([^\s/=>]++)(?:\s*+=\s*+(?|"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""")
# Anything left open runs to the end, as in a browser; so no part of the text is scanned twice.
_HTML = regex.compile(
    rf"""
      <(?P<raw>script|style|textarea)(?![\w-]) .*? (?:</(?P=raw)[^>]*+>?|\Z)
    | {STATEMENT} | {STRUCTURE}++
    | (?P<whole> <!--.*?(?:-->|\Z) | {TEMPLATE} | \{{ (?:[^{{}}<{STRUCTURE}]|<\s){{1,200}}+ \}}
        )
    | <[!?][^>]*+>?
    | <(?P<closing>/)?(?P<name>[a-z][^\s/>{{<]*+)
        (?P<attributes> (?: =\s*+"(?:{TEMPLATE}|[^"])*+"? | =\s*+'(?:{TEMPLATE}|[^'])*+'? | {TEMPLATE} | [^>] )*+ ) >?
    | (?P<entity> &(?: \#\d{{1,8}}+ | \#x[0-9a-f]{{1,8}}+ | [a-z][a-z0-9]{{1,31}}+ ) (?!=) ;? )  # &copy=2 is a URL's
    | (?P<space>[\t\n\r\f][ \t\n\r\f]*+)
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.DOTALL,
)
# Links in a row, or inline elements with no space between them, are a menu's items rather than a sentence.
_NEXT_ITEM = regex.compile(r"(?i:</a>\s*+<a\s)|</\w++><\w[^<>]*+>\p{Lu}")


def strip_html(text: str, language: str) -> Marked:
    """All that must not be translated becomes an atom. So does an element that is not in `language`."""
    marks = Marks(text, is_escaped=True)
    for match, name, end in _parts(text, language):
        span = match.start(), match.end() if end is None else end
        if not name:
            _mark_other(marks, match)
        elif not INLINE.fullmatch(name):
            marks.boundary(span)
        elif end is not None or _is_empty(name, match["attributes"]):
            marks.atom(span)
        elif match["closing"]:
            marks.close(name, span, ends_sentence=bool(_NEXT_ITEM.match(text, span[0])))
        else:
            marks.open(name, span, divisible=name != "a" and "id" not in _attributes(match["attributes"]))
    return marks.marked()


def translatable_tags(text: str, language: str) -> Iterator[tuple[str, Span]]:
    """The name of each opening tag that is not left alone, and the span of its attributes."""
    for match, name, end in _parts(text, language):
        if (match["raw"] or "").lower() == "textarea":
            yield "textarea", (match.end("raw"), max(match.end("raw"), text.find(">", match.end("raw"))))
        elif (
            name and end is None and not match["closing"] and _attributes(match["attributes"]).get("translate") != "no"
        ):
            yield name, match.span("attributes")


def _parts(text: str, language: str) -> Iterator[tuple[regex.Match[str], str, int | None]]:
    """Each piece of markup, with its tag's name. For an element that is left alone, also where that ends."""
    matches, place = list(_HTML.finditer(mask_choices(text))), 0
    # An element in another language is read all the same if a part of it is in ours.
    own = [place for place, match in enumerate(matches) if _language_of(match) == language]
    while place < len(matches):
        match, name, end = matches[place], (matches[place]["name"] or "").lower(), None
        place += 1
        is_marked = name and not match["closing"] and _is_left_alone(name, match["attributes"])
        if is_marked or _language_of(match) not in ("", language):
            element_end, after = _element_end(matches, place, name)
            if is_marked or bisect_left(own, place) == bisect_left(own, after):
                end, place = element_end, after
        yield match, name, end


def _mark_other(marks: Marks, match: regex.Match[str]) -> None:
    character = html.unescape(match[0]).replace("\n", " ") if match["entity"] else " " * bool(match["space"])
    if character and (character.isprintable() or character.isspace()):
        marks.replace(match.span(), character)
    elif match["whole"] or match["entity"]:
        marks.atom(match.span())
    else:
        marks.boundary(match.span())


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): value.lower() for name, value in ATTRIBUTE.findall(text)}


def _language_of(tag: regex.Match[str]) -> str:
    """That of a whole page is too often a template's default to be believed."""
    attributes = tag["attributes"] or ""
    if (
        "lang" not in attributes.lower()
        or tag["name"].lower() in ("html", "body")
        or _is_empty(tag["name"].lower(), attributes)
    ):
        return ""
    found = _attributes(attributes)
    return primary_code(found.get("lang") or found.get("xml:lang", ""))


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
        elif not INLINE.fullmatch(other):  # its parent has ended
            return match.start(), index
    return len(matches[0].string), len(matches)
