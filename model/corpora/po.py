"""gettext catalogues: their entries, and their finished ones as pairs."""

import re
from collections.abc import Iterator

import polib

from vitrail.model.corpora.columns import wrong_languages
from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.corpora.files import File
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages import habits
from vitrail.model.text.languages.codes import primary_code
from vitrail.model.text.mnemonics import find_mnemonic

# polib would end a line at each of these too, so it is shown others in their place.
_BREAKS = "\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_STAND_INS = "".join(chr(0x10FFF0 + index) for index in range(len(_BREAKS)))
_HIDE, SHOW = str.maketrans(_BREAKS, _STAND_INS), str.maketrans(_STAND_INS, _BREAKS)
# It also takes the last character of an unclosed string for its quote.
_UNCLOSED = re.compile(r'^[ \t]*(?:msg\w+(?:\[\d+\])?[ \t]*)?"(?:[^"\\\n]|\\.)*+\\?$', re.MULTILINE)


def parse_po(text: str, name: str, languages: Languages) -> polib.POFile:
    if unclosed := _UNCLOSED.search(text):
        raise CorpusError(
            f"{name}, line {text.count(chr(10), 0, unclosed.start()) + 1}: this string has no closing quote."
        )
    try:  # with a line end, the text cannot be taken for the name of a file
        catalogue = polib.pofile(text.translate(_HIDE) + "\n", encoding="utf-8")
    except (OSError, ValueError) as error:
        line = re.search(r"\(line (\d+)\)", str(error))
        raise CorpusError(
            f"{name}{f', line {line[1]}' if line else ''}: this is not a gettext catalogue's syntax."
        ) from None
    if (target := primary_code(catalogue.metadata.get("Language", "").partition("@")[0])) not in ("", languages[1]):
        raise wrong_languages(name, [languages[0], target], languages)
    return catalogue


def finished_pairs(catalogue: polib.POFile, languages: Languages) -> Iterator[Pair]:
    """Without their mnemonics. A fuzzy or obsolete entry is not finished."""
    for entry in catalogue.translated_entries():
        forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
        sources = [entry.msgid, entry.msgid_plural][-len(forms) :] if entry.msgid_plural else [entry.msgid]
        for source, target in zip(sources, forms, strict=False):
            if (place := find_mnemonic(source, habits(languages[0]))) is not None:
                source, target = source[:place] + source[place + 1 :], target.replace(source[place], "", 1)
            yield source.translate(SHOW), target.translate(SHOW)


def read_po(file: File, languages: Languages) -> Iterator[Pair]:
    yield from finished_pairs(parse_po("\n".join(file.lines()), str(file), languages), languages)
