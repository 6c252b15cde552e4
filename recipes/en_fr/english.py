"""Openly licensed English for the teacher to translate. The model card credits each source."""

import csv
import io
import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from recipes.en_fr.repository import Repository
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.sentences import sentences

WORDNET = Path("/usr/share/wordnet")  # Debian's wordnet-base

_WIKINEWS = Repository("https://github.com/vanatteveldt/wikinews", "347254178bf343f3801aac1d03c41cc09c35decb")
_ONE_STOP = Repository(
    "https://github.com/nishkalavallabhi/OneStopEnglishCorpus", "37f8db3945cd2f3cc0caafe45674147b224349be"
)
_GAP = Repository(
    "https://github.com/google-research-datasets/gap-coreference", "83135f26025cdd705c04f77e940d0c9201116b80"
)
_GUM = Repository("https://github.com/amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316")
_OPEN_GENRES = ("academic", "bio", "interview", "news", "voyage")  # some others forbid commercial use

_LONGEST = 45  # words
_DEBRIS = re.compile(r"[*\[\]{}<>|=_^~\\@#]|https?:|www\.|[^ -ſ€–—]")


def wikinews(clones: Path) -> Iterator[str]:
    csv.field_size_limit(1 << 24)
    for table in _WIKINEWS.texts("data/*.csv", clones):
        for article in csv.DictReader(io.StringIO(table)):
            yield article["title"]
            yield from article["text"].split("\n")


def one_stop(clones: Path) -> Iterator[str]:
    """Each article as first published, and as rewritten for beginners."""
    for text in _ONE_STOP.texts("Texts-SeparatedByReadingLevel/[AE]*.txt", clones):
        yield from text.split("\n")


def wikipedia(clones: Path) -> Iterator[str]:
    for table in _GAP.texts("gap-*.tsv", clones):
        for row in csv.DictReader(io.StringIO(table), delimiter="\t", quoting=csv.QUOTE_NONE):
            yield re.sub("``|''", '"', row["Text"]).replace("--", "–")


def gum(clones: Path) -> Iterator[str]:
    for genre in _OPEN_GENRES:
        for text in _GUM.texts(f"dep/GUM_{genre}_*.conllu", clones):
            yield from re.findall(r"^# text = (.+)", text, re.MULTILINE)


def wordnet(_: Path) -> Iterator[str]:
    """The examples of use. Most of the longer ones get a capital and a stop; the rest stay fragments."""
    rng = random.Random(0)
    for part in ("noun", "verb", "adj", "adv"):
        for example in re.findall(r'"([^"\n;`]+)"', (WORDNET / f"data.{part}").read_text()):
            is_sentence = example[0].isupper() or (example.count(" ") > 3 and rng.random() < 0.8)
            stop = "" if example[-1] in ".!?" else "."
            yield example[0].upper() + example[1:] + stop if is_sentence else example


# Each source, and the most sentences to take from it.
SOURCES: dict[str, tuple[Callable[[Path], Iterable[str]], int]] = {
    "wikinews": (wikinews, 10_000),
    "one-stop": (one_stop, 14_000),
    "wordnet": (wordnet, 30_000),
    "gum": (gum, 5_000),
    "wikipedia": (wikipedia, 9_000),
}


def sample(source: str, clones: Path) -> list[str]:
    read, most = SOURCES[source]
    lines = (normal_form(line, "pieces", "en") for line in read(clones))
    found = {line[start:end].strip() for line in lines for start, end in sentences(line, "en")}
    usable = sorted(text for text in found if 0 < text.count(" ") < _LONGEST and not _DEBRIS.search(text))
    return random.Random(0).sample(usable, min(most, len(usable)))
