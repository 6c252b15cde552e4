"""Pairs from TMX translation memories."""

import re
from collections.abc import Iterator

from lxml import etree

from vitrail.model.corpora.columns import wrong_languages
from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.corpora.files import File
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages.codes import language_of

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_CODE = "\0"  # marks where a lone code stood; XML cannot hold this character
_BETWEEN_WORDS = re.compile(r"(?<=[^\s\0(\['’-])\0+(?=[^\s\0.,)\]'’-])")


def read_tmx(file: File, languages: Languages) -> Iterator[Pair]:
    """A unit that lacks one of the languages gives an empty side. Of two regional variants, the first is read."""
    seen: set[str] = set()
    with file.open() as stream:
        units = etree.iterparse(stream, tag="{*}tu", resolve_entities=False, load_dtd=False, no_network=True)
        try:
            for _, unit in units:
                texts: dict[str, str] = {}
                for variant in unit.iterfind("{*}tuv"):
                    label = variant.get(_XML_LANG) or variant.get("lang") or "?"
                    language = language_of(re.split("[-_]", label)[0], *languages) or label
                    if (segment := variant.find("{*}seg")) is not None and not texts.get(language):
                        texts[language] = _BETWEEN_WORDS.sub(" ", _text(segment, file)).replace(_CODE, "")
                seen.update(texts)
                yield texts.get(languages[0], ""), texts.get(languages[1], "")
                unit.clear()
                while unit.getprevious() is not None:
                    del unit.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise CorpusError(f"{file}, line {error.lineno}: this is not well-formed XML ({error.msg}).") from None
    if not seen.issuperset(languages):
        raise wrong_languages(str(file), sorted(seen), languages)


def _text(element: etree._Element, file: File) -> str:
    parts = [element.text or ""]
    for child in element:
        if isinstance(child, etree._Entity):
            raise CorpusError(f"{file}, line {element.sourceline}: the entity {child.text} is not expanded.")
        name = etree.QName(child).localname if isinstance(child.tag, str) else "comment"
        # Other inline tags hold the original document's own codes, not words. One without a partner may be a break.
        inside = _text(child, file) if name in ("hi", "g", "mrk") else _CODE * (name in ("ph", "it", "ut", "x"))
        parts += inside, child.tail or ""
    return "".join(parts)
