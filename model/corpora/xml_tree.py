"""XML as a tree that knows where each element lies in its text. No entity is ever expanded."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from vitrail.model.errors import CorpusError
from vitrail.model.text.markup import MAX_NESTING
from vitrail.model.text.rewrite import Span

_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")


@dataclass(eq=False, slots=True)
class Node:
    prefix: str  # with its colon, if it has one
    name: str
    attributes: dict[str, str]
    opening: Span
    closing: Span  # empty if the element is one tag
    content: list[Node | str] = field(default_factory=list)

    def children(self, *names: str) -> Iterator[Node]:
        return (each for each in self.content if isinstance(each, Node) and each.name in names)

    def child(self, name: str) -> Node | None:
        return next(self.children(name), None)


def parse_xml(text: str, name: str) -> Node:
    content, parser = text.encode(), expat.ParserCreate("utf-8")
    inside = [Node("", "", {}, (0, 0), (0, 0))]
    bytes_done = characters_done = 0

    def tag_here() -> Span:
        nonlocal bytes_done, characters_done
        characters_done += len(content[bytes_done : parser.CurrentByteIndex].decode())
        bytes_done = parser.CurrentByteIndex
        tag = _TAG.match(text, characters_done)
        return tag.span() if tag else (characters_done, characters_done)

    def refuse(cause: str) -> None:
        raise CorpusError(f"{name}, line {parser.CurrentLineNumber}: {cause}.")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(inside) > MAX_NESTING:
            refuse(f"elements nest more than {MAX_NESTING} deep")
        span, local = tag_here(), tag.rpartition(":")[2]
        node = Node(tag.removesuffix(local), local, attributes, span, (span[1], span[1]))
        inside[-1].content.append(node)
        inside.append(node)

    def end(_: str) -> None:
        node = inside.pop()
        if not text.endswith("/>", 0, node.opening[1]):
            node.closing = tag_here()

    def entity(called: str, *_: object) -> None:
        refuse(f"the entity {called} is not expanded")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda data: inside[-1].content.append(data)
    parser.EntityDeclHandler, parser.SkippedEntityHandler = entity, entity
    parser.buffer_text = True
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise CorpusError(f"{name}, line {error.lineno}: this is not well-formed XML ({cause}).") from None
    return next(each for each in inside[0].content if isinstance(each, Node))
