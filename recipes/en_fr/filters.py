"""What must not be trained on: the teacher's failures, and anything from a dev or test set."""

import functools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from vitrail.model.corpora.corpus import Pair
from vitrail.model.text.finishing import find_faults
from vitrail.model.text.glossary import Glossary
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.segments import Reader

FRENCH_WORDS = Path("/usr/share/dict/french")  # Debian's wfrench

_WORD = re.compile(r"\w+")
_RUN = 8  # words in a row that betray a quoted or lightly edited test sentence
_SLACK = 6  # characters, so that the ratio of two short texts means something
_SPEAKER = re.compile(r"\A\(\(?[^()]+\)\) ")  # how Wikinews marks the turns of an interview
# The teacher has no token for œ or À, and has learnt Canada's way with percentages.
_HABITS = {r"<unk>(?=u[dfrvx]|il)": "œ", r"\A<unk> ": "À ", r"p\. 100": "%"}


def mended(pair: Pair) -> Pair:
    """A pair of the teacher's in normal form, less the faults that have one sure remedy."""
    english, french = (_SPEAKER.sub("", side) for side in pair)
    for habit, remedy in _HABITS.items():
        french = re.sub(habit, remedy, french)
    return normal_form(english, "pieces", "en"), normal_form(french, "pieces", "fr")


@functools.cache
def _french_words() -> frozenset[str]:
    return frozenset(_WORD.findall(FRENCH_WORDS.read_text(encoding="utf-8"))) | {"lorsqu", "puisqu", "quoiqu"}


def failure(pair: Pair, reader: Reader) -> str | None:
    """Why a mended pair is no lesson, if it is none."""
    english, french = pair
    words = _WORD.findall(french.replace("œ", "oe"))
    if not words:
        return "empty"
    if "<unk>" in french:
        return "unknown token"
    if english[:1].islower():  # the teacher makes "a bland diet" into "d'un régime médiocre"
        return "fragment"
    if english == french:
        return "copied"
    if any(len(word) > 2 and word.isalpha() and word.islower() and word not in _french_words() for word in words):
        return "not a French word"
    if not 0.85 < (len(french) + _SLACK) / (len(english) + _SLACK) < 1.75:
        return "length ratio"
    if english.count('"') != french.count('"') or english.count("(") != french.count("("):
        return "lost a quote or a bracket"
    # The checks that a served translation must pass. They apply to one sentence with nothing hidden in it.
    sources = list(reader.sources(english, Glossary({})))
    if len(sources) == 1 and not sources[0].hidden and find_faults(sources[0], french):
        return "changed a number, or looped"
    return None


class HeldOut:
    """Every sentence in a folder of dev and test sets, whatever its case and punctuation."""

    def __init__(self, folder: Path) -> None:
        files = [file for file in folder.iterdir() if file.suffix != ".gold"]
        sentences = (text for file in files for text in re.split(r"[\n\t]| \|\|\| ", file.read_text()))
        self._marks = {mark for sentence in sentences for mark in _marks(sentence)}

    def absent(self, pairs: Iterable[Pair]) -> list[Pair]:
        """The pairs whose English is not held out."""
        return [pair for pair in pairs if self._marks.isdisjoint(_marks(pair[0]))]


def _marks(sentence: str) -> Iterator[tuple[str, ...]]:
    words = tuple(_WORD.findall(sentence.lower()))
    yield words
    yield from (words[start : start + _RUN] for start in range(len(words) - _RUN + 1))
