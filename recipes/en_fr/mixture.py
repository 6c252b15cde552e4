"""The training data: each corpus, cleaned, and how many times the run visits it."""

import random
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from recipes.en_fr import english
from recipes.en_fr.filters import HeldOut, failure, mended
from recipes.en_fr.interface import interface_pairs
from recipes.en_fr.variations import in_both_cases, with_placeholders
from vitrail.model.corpora.corpus import Corpus, Pair
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.text.segments import Reader

WRITTEN = Path(__file__).parent / "written"

_PLACEHOLDER_PAIRS = 4000
_READ_TWICE = ("wikinews", "one-stop", "gum")
_REPLAYED = {"tatoeba": 60_000, "europarl-0": 5000}  # pairs from the first stage, so that it is not forgotten


def read(corpus: str | Path) -> Iterable[Pair]:
    return open_corpus(corpus, ("en", "fr")).pairs


def write(file: Path, pairs: Iterable[Pair]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".part")
    draft.write_text("".join(f"{source}\t{target}\n" for source, target in pairs), encoding="utf-8")
    draft.replace(file)


def mixture(data: Path, work: Path, reader: Reader) -> list[Corpus]:
    rng = random.Random(0)

    def sound(name: str, pairs: Iterable[Pair]) -> list[Pair]:
        verdicts = {pair: failure(pair, reader) for pair in map(mended, pairs)}
        print(f"{name}: {len(verdicts):,} pairs, less {dict(Counter(filter(None, verdicts.values())))}")
        return [pair for pair, verdict in verdicts.items() if verdict is None]

    words, phrases = (list(read(WRITTEN / f"{name}.tsv")) for name in ("words", "phrases"))
    written = in_both_cases(words + phrases)
    settled = dict(written)
    interface = [pair for pair in interface_pairs()[0] if pair[0] not in settled]
    taught = {source: sound(source, _taught(source, work)) for source in english.SOURCES}
    replayed = {
        name: rng.sample(list(islice(read(data / f"train/{name}.tsv.xz"), 200_000)), count)
        for name, count in _REPLAYED.items()
    }
    plain = [pair for pairs in (*taught.values(), *replayed.values()) for pair in pairs if len(pair[0]) < 140]

    held_out = HeldOut(data / "test")
    hidden = with_placeholders(held_out.absent(rng.sample(plain, len(plain))), dict(words), rng)
    corpora = [
        Corpus("written", written, repeat=8),
        Corpus("interface", interface),
        Corpus("placeholders", list(islice(hidden, _PLACEHOLDER_PAIRS))),
        *(Corpus(name, pairs, repeat=2 if name in _READ_TWICE else 1) for name, pairs in taught.items()),
        *(Corpus(name, pairs) for name, pairs in replayed.items()),
    ]
    return [Corpus(corpus.name, held_out.absent(corpus.pairs), corpus.repeat) for corpus in corpora]


def _taught(source: str, work: Path) -> list[Pair]:
    """The teacher's work is kept, as it takes longest."""
    file = work / "taught" / f"{source}.tsv"
    if not file.exists():
        from recipes.en_fr.teacher import translate

        sentences = english.sample(source, work / "repositories")
        write(file, zip(sentences, translate(sentences, work / "teacher"), strict=True))
    return [(line[0], line[2]) for line in (text.partition("\t") for text in file.read_text("utf-8").splitlines())]
