"""A whole HTML page: its text, the attributes that people read, and its language."""

import html
from collections.abc import Iterator, Sequence

import regex

from vitrail.model.formats.document import Document, Passage, Translated
from vitrail.model.text.html import ATTRIBUTE, strip_html, translatable_tags
from vitrail.model.text.languages import habits
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.markup import TEMPLATE
from vitrail.model.text.rewrite import Rewrite, Span

_READ = ("alt", "title", "placeholder", "aria-label")
_DESCRIPTIONS = regex.compile(r"(?:og:|twitter:)?description|(?:og|twitter):title")
_CODE = regex.compile(TEMPLATE, regex.VERBOSE)
_OTHER_CHARSET = regex.compile(r"""(?i)<meta[^>]+charset\s*=\s*["']?+(?!utf-?8)""")


class Page(Document):
    def __post_init__(self) -> None:
        self.passages.append(Passage((0, len(self.text)), strip_html(self.text, self.languages[0])))
        values = {self.text[slice(*span)]: span for span, is_language in self._values(self.text) if not is_language}
        language = habits(self.languages[0])
        self.passages += (
            Passage(span, strip_markers(html.unescape(value), language)) for value, span in values.items()
        )

    def render(self, translations: Sequence[Translated]) -> str:
        """Tags may have moved with their words, so the attributes are found again in the translation."""
        page, *others = (each.text for each in translations)
        changed = zip(self.passages[1:], others, strict=True)
        values = {self.text[slice(*each.span)]: text for each, text in changed if text != each.marked.original}

        def new_value(start: int, end: int, is_language: bool) -> str:
            new = self.languages[1] if is_language else values.get(page[start:end])
            return page[start:end] if new is None else _quoted(new, page[start - 1])

        page = (
            Rewrite(page)
            .replace((*span, new_value(*span, is_language)) for span, is_language in self._values(page))
            .text
        )
        return (
            page.encode("ascii", "xmlcharrefreplace").decode()
            if self.text.isascii() and _OTHER_CHARSET.search(page)
            else page
        )

    def _values(self, text: str) -> Iterator[tuple[Span, bool]]:
        """Where each value lies that is to change, and whether it is a language tag."""
        for name, span in translatable_tags(text, self.languages[0]):
            attributes = {each[1].lower(): each for each in ATTRIBUTE.finditer(text, *span) if each[2]}
            said = {key: each[2].lower() for key, each in attributes.items()}
            is_button = name == "input" and said.get("type") in ("submit", "button", "reset")
            is_description = name == "meta" and _DESCRIPTIONS.fullmatch(said.get("name") or said.get("property", ""))
            for key, each in attributes.items():
                is_read = key in _READ or (key == "value" and is_button) or (key == "content" and is_description)
                if (is_read or key in ("lang", "xml:lang")) and not _CODE.search(each[2]):
                    yield each.span(2), not is_read


def _quoted(value: str, opening: str) -> str:
    """`opening` is the character before the old value, which may have had no quotes."""
    escaped = html.escape(value, quote=False)
    if opening == "'":
        return escaped.replace("'", "&#39;")
    escaped = escaped.replace('"', "&quot;")
    return escaped if opening == '"' else f'"{escaped}"'
