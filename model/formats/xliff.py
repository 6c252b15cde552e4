"""XLIFF 1.2 and 2.0. Untranslated segments get a target that awaits review; the finished ones are its memory."""

import html
from collections.abc import Iterator, Sequence

import regex

from vitrail.model.corpora.xliff import DRAFT, SPANNING, Unit, finished_pairs, parse_xliff
from vitrail.model.corpora.xml_tree import Node
from vitrail.model.formats.document import Document, Passage, Translated
from vitrail.model.text.choices import STRUCTURE, mask_choices
from vitrail.model.text.markup import Marked, Marks
from vitrail.model.text.rewrite import Replacement, Span

_PARTNERS = {"ept": "bpt", "ex": "bx", "ec": "sc", "em": "sm"}  # codes that close others
_IN_TEXT = regex.compile(rf"(?P<entity>&\w+;)|(?P<space>\s*\n\s*)|(?P<choice>{STRUCTURE}+)")
_OTHER_ENCODING = regex.compile(r"""(?i)<\?xml[^>]+encoding\s*=\s*["'](?!utf-?8)""")
_FIRST_VERSION = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
_SECOND_VERSION = {"state": "translated", "subState": DRAFT}


class Xliff(Document):
    def __post_init__(self) -> None:
        self._parsed = parse_xliff(self.text, self.name, self.languages)
        self.own_pairs += finished_pairs(self._parsed)
        self._units = [unit for unit in self._parsed.units if unit.is_translatable and unit.is_untranslated]
        self.passages += (Passage(unit.source.opening, self._marked(unit)) for unit in self._units)

    def changes(self, translations: Sequence[Translated]) -> Iterator[Replacement]:
        for holder, attribute in self._parsed.language_holders if self._units else ():
            if not holder.attributes.get(attribute):
                yield *holder.opening, self._tag_with(holder, {attribute: self.languages[1]})
        for unit, translated in zip(self._units, translations, strict=True):
            is_second, source, text = unit.node.name == "segment", unit.source, translated.text
            if _OTHER_ENCODING.match(self.text):
                text = text.encode("ascii", "xmlcharrefreplace").decode()
            if is_second:
                yield *unit.node.opening, self._tag_with(unit.node, _SECOND_VERSION)
            states, closing = {} if is_second else _FIRST_VERSION, f"</{source.prefix}target>"
            if unit.target:
                opening = self._tag_with(unit.target, states).replace("/>", ">")
                yield unit.target.opening[0], unit.target.closing[1], opening + text + closing
            else:
                kept = {
                    name: value
                    for name, value in source.attributes.items()
                    if name == "xml:space" or name.startswith("xmlns")
                }
                margin = self.text[max(0, source.opening[0] - 200) : source.opening[0]]
                opening = _with_attributes(f"<{source.prefix}target>", states | kept)
                yield source.closing[1], source.closing[1], margin[len(margin.rstrip()) :] + opening + text + closing

    def _tag_with(self, node: Node, attributes: dict[str, str]) -> str:
        return _with_attributes(self.text[slice(*node.opening)], attributes)

    def _marked(self, unit: Unit) -> Marked:
        parts = list(self._parts(unit.source))
        marks, start = Marks("".join(text for text, _, _ in parts), is_escaped=True), 0
        masked = mask_choices("".join(text if role == "text" else "0" * len(text) for text, role, _ in parts))
        for text, role, name in parts:
            span, start = (start, start + len(text)), start + len(text)
            if role == "text":
                _mark_text(marks, masked, span, keeps_spaces=unit.keeps_spaces)
            elif role in ("open", "close"):
                (marks.open if role == "open" else marks.close)(name, span)
            else:
                (marks.atom if role == "atom" else marks.boundary)(span)
        return marks.marked()

    def _parts(self, node: Node) -> Iterator[tuple[str, str, str]]:
        """Its content as XML, each part with its role and the name that pairs it with another."""
        for each in node.content:
            if isinstance(each, str):
                yield html.escape(each, quote=False), "text", ""
                continue
            attributes, whole = each.attributes, self.text[each.opening[0] : each.closing[1]]
            is_protected = attributes.get("translate") == "no" or attributes.get("mtype") == "protected"
            if each.name in SPANNING and each.content and not is_protected:
                is_segment = attributes.get("mtype") == "seg"
                yield self.text[slice(*each.opening)], "boundary" if is_segment else "open", each.name
                yield from self._parts(each)
                yield self.text[slice(*each.closing)], "boundary" if is_segment else "close", each.name
            else:
                partner = attributes.get("rid") or attributes.get("startRef") or attributes.get("id")
                role = "close" if each.name in _PARTNERS else "open" if each.name in _PARTNERS.values() else "atom"
                yield whole, role, f"{_PARTNERS.get(each.name, each.name)} {partner}"


def _mark_text(marks: Marks, masked: str, span: Span, *, keeps_spaces: bool) -> None:
    for match in _IN_TEXT.finditer(masked, *span):
        if match["entity"]:
            marks.replace(match.span(), html.unescape(match[0]))
        elif match["space"] and not keeps_spaces:
            marks.replace(match.span(), " ")
        else:
            marks.boundary(match.span())


def _with_attributes(tag: str, attributes: dict[str, str]) -> str:
    for name, value in attributes.items():
        tag = regex.sub(rf"""\s{regex.escape(name)}\s*=\s*(?:"[^"]*"|'[^']*')""", "", tag)
        end = len(tag.removesuffix(">").removesuffix("/").rstrip())
        tag = f'{tag[:end]} {name}="{html.escape(value)}"{tag[end:]}'
    return tag
