"""HTML taken out of a text. Block tags become line ends, and inline pairs vanish."""

import html
from bisect import bisect_left

import regex

from vitrail.model.errors import TooLargeError
from vitrail.model.text.choices import STRUCTURE, mask_choices
from vitrail.model.text.languages.codes import primary_code
from vitrail.model.text.markup import (
    INLINE,
    MAX_NESTING,
    STATEMENT,
    TEMPLATE,
    UNTRANSLATED,
    Element,
    Marked,
    atom,
    without_marks,
)
from vitrail.model.text.rewrite import Span

_UNTRANSLATED = regex.compile(UNTRANSLATED)
_VOID = regex.compile(r"area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr")
_OPTIONAL_END = regex.compile(r"p|li|d[dt]|t[dhr]|option")
_ATTRIBUTE = regex.compile(r"""([^\s/=>]++)(?:\s*+=\s*+(?|"([^"]*+)"?|'([^']*+)'?|([^\s>]*+)))?""")
# Anything left open runs to the end, as in a browser; so no part of the text is scanned twice.
_HTML = regex.compile(
    rf"""
      <(?P<raw>script|style|textarea)(?![\w-]) .*? (?:</(?P=raw)[^>]*+>?|\Z)
    | {STATEMENT} | {STRUCTURE}++
    | (?P<whole> <!--.*?(?:-->|\Z) | {TEMPLATE} | \{{ (?:[^{{}}<{STRUCTURE}]|<\s){{1,200}}+ \}}
        | [\U000f0000-\U000ffffd]++ )
    | <[!?][^>]*+>?
    | <(?P<closing>/)?(?P<name>[a-z][^\s/>{{<]*+)
        (?P<attributes> (?: =\s*+"(?:{TEMPLATE}|[^"])*+"? | =\s*+'(?:{TEMPLATE}|[^'])*+'? | {TEMPLATE} | [^>] )*+ ) >?
    | (?P<entity> &(?: \#\d{{1,8}}+ | \#x[0-9a-f]{{1,8}}+ | [a-z][a-z0-9]{{1,31}}+ ) (?!=) ;? )  # &copy=2 is a URL's
    | (?P<space>[\t\n\r\f][ \t\n\r\f]*+)
    """,
    regex.VERBOSE | regex.IGNORECASE | regex.DOTALL,
)
_WORD, _TAG = regex.compile(r"\p{L}{2}"), regex.compile(r"<[^<>]*+>")
_VISIBLE = regex.compile(r"\S")
# Links in a row, or inline elements with no space between them, are a menu's items rather than a sentence.
_NEXT_ITEM = regex.compile(r"(?i:</a>\s*+<a\s)|</\w++><\w[^<>]*+>\p{Lu}")


def strip_html(text: str, language: str) -> Marked:
    """All that must not be translated becomes an atom. So does an element that is not in `language`."""
    return _Stripping(text, language).marked()


class _Stripping:
    def __init__(self, text: str, language: str) -> None:
        self._text, self._language = text, language
        self._changes: dict[Span, str | None] = {}  # in order; None for an atom
        self._tags: list[tuple[Span, Element]] = []
        self._unclosed: list[tuple[str, regex.Match[str]]] = []

    def marked(self) -> Marked:
        matches, place = list(_HTML.finditer(mask_choices(self._text))), 0
        # An element in another language is read all the same if a part of it is in ours.
        own = [place for place, match in enumerate(matches) if _language_of(match) == self._language]
        while place < len(matches):
            match, name = matches[place], (matches[place]["name"] or "").lower()
            place += 1
            is_marked = name and not match["closing"] and _is_left_alone(name, match["attributes"])
            if is_marked or _language_of(match) not in ("", self._language):
                end, after = _element_end(matches, place, name)
                if is_marked or bisect_left(own, place) == bisect_left(own, after):
                    self._changes[match.start(), end], place = None if INLINE.fullmatch(name) else "\n", after
                    continue
            if INLINE.fullmatch(name):
                self._changes[match.span()] = None  # until its partner is found
                (self._close if match["closing"] else self._open)(name, match)
            else:
                self._changes[match.span()] = _stand_in(match)
        changes = enumerate(self._changes.items())
        replacements = [(*span, atom(index) if new is None else new) for index, (span, new) in changes]
        tags = sorted(self._tags, key=lambda tag: tag[0])
        return Marked(self._text, without_marks(self._text, replacements), True, tags)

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
        content = opening.end(), tag.start()
        is_index = name in ("sup", "sub") and not _WORD.search(_TAG.sub("", self._text[slice(*content)][:500]))
        if is_index or not _VISIBLE.search(self._text, *content):  # a footnote or an exponent; an icon or an anchor
            while self._changes.popitem()[0] != opening.span():
                pass
            while self._tags and self._tags[-1][0][0] > opening.start():
                self._tags.pop()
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
    return " " if match["space"] else None if match["whole"] else "\n"


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): value.lower() for name, value in _ATTRIBUTE.findall(text)}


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
