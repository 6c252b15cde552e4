"""XLIFF 1.2 and 2.0: their segments, and their finished ones as pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

from vitrail.model.corpora.columns import wrong_languages
from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.corpora.files import File
from vitrail.model.corpora.xml_tree import Node, parse_xml
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages.codes import primary_code

SPANNING = ("g", "mrk", "pc")  # the inline elements that hold words; the others hold the original's own codes


@dataclass(frozen=True, slots=True)
class Unit:
    """A trans-unit of version 1, or a segment of version 2."""

    node: Node
    source: Node
    target: Node | None
    is_translatable: bool
    keeps_spaces: bool

    @property
    def state(self) -> str:
        holder = self.node if self.node.name == "segment" or self.target is None else self.target
        return holder.attributes.get("state", "")

    @property
    def is_untranslated(self) -> bool:
        """Some tools fill a new target with a copy of its source."""
        written = words_in(self.target).strip() if self.target else ""
        is_copy = written == words_in(self.source).strip() and self.state in ("new", "needs-translation", "initial")
        return not written or is_copy

    @property
    def is_finished(self) -> bool:
        is_draft = self.state.startswith(("new", "needs-")) or self.node.attributes.get("subState") == DRAFT
        return not (self.is_untranslated or is_draft)


DRAFT = "vitrail:machine"


@dataclass(frozen=True)
class Xliff:
    units: list[Unit]
    language_holders: list[tuple[Node, str]]  # the elements that name the target language, with that attribute


def parse_xliff(text: str, name: str, languages: Languages) -> Xliff:
    root = parse_xml(text, name)
    if root.name != "xliff":
        raise CorpusError(f"{name} is not XLIFF: its root element is <{root.name[:40]}>.")
    is_second = root.attributes.get("version", "").startswith("2")
    holders, keys = (
        ([root], ("srcLang", "trgLang"))
        if is_second
        else (list(root.children("file")), ("source-language", "target-language"))
    )
    for holder in holders:
        found = [
            primary_code(holder.attributes.get(key, "")) or code for key, code in zip(keys, languages, strict=True)
        ]
        if tuple(found) != languages:
            raise wrong_languages(name, found, languages)
    return Xliff(
        list(_units(root, is_translatable=True, keeps_spaces=False)), [(holder, keys[1]) for holder in holders]
    )


def _units(node: Node, *, is_translatable: bool, keeps_spaces: bool) -> Iterator[Unit]:
    attributes = node.attributes
    is_translatable = {"yes": True, "no": False}.get(attributes.get("translate", ""), is_translatable)
    keeps_spaces = attributes.get("xml:space", "preserve" * keeps_spaces) == "preserve"
    if node.name in ("trans-unit", "segment") and (source := node.child("seg-source") or node.child("source")):
        keeps_spaces |= source.attributes.get("xml:space") == "preserve"
        yield Unit(
            node, source, node.child("target"), is_translatable and attributes.get("approved") != "yes", keeps_spaces
        )
    for child in node.children("file", "body", "group", "unit", "trans-unit", "segment"):
        yield from _units(child, is_translatable=is_translatable, keeps_spaces=keeps_spaces)


def words_in(node: Node) -> str:
    """A code may be a break, so it parts the words on either side."""
    return "".join(
        each
        if isinstance(each, str)
        else words_in(each)
        if each.name in SPANNING
        else " " * (each.name in ("x", "ph", "it"))
        for each in node.content
    )


def finished_pairs(xliff: Xliff) -> Iterator[Pair]:
    for unit in xliff.units:
        if unit.target and unit.is_finished:
            yield words_in(unit.source), words_in(unit.target)


def read_xliff(file: File, languages: Languages) -> Iterator[Pair]:
    yield from finished_pairs(parse_xliff("\n".join(file.lines()), str(file), languages))
