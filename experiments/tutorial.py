"""The tutorial recipe as written, then on equal, leak-free samples over three seeds."""

import random
from pathlib import Path

from experiments.runs import train
from vitrail.model.checkpoint import Folder
from vitrail.model.corpora.corpus import Corpus, Pair
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.text.normalise import normal_form

SAMPLE_SIZES = {"tutorial-plain": 3000, "tutorial-attention": 2000}
EQUAL_SIZE = 3000
SEEDS = (1, 2, 3)
SENTENCES = ["I am cold.", "He is my friend.", "We lost.", "Are you ready?", "She likes dogs."]

Split = tuple[list[Pair], list[Pair]]


def source_of(pair: Pair) -> str:
    return normal_form(pair[0], "words", "en")


def split_as_written(pairs: list[Pair], size: int) -> Split:
    sample = random.Random(1).sample(pairs, size)
    return sample[: size * 4 // 5], sample[size * 4 // 5 :]


def split_by_source(pairs: list[Pair], seed: int) -> Split:
    """80/20 again, but all the translations of a source fall on one side."""
    rng = random.Random(seed)
    sample = rng.sample(pairs, EQUAL_SIZE)
    sources = sorted({source_of(pair) for pair in sample})
    held = set(rng.sample(sources, len(sources) // 5))
    return [p for p in sample if source_of(p) not in held], [p for p in sample if source_of(p) in held]


def run(out: Path, preset: str, split: Split, seed: int) -> Folder:
    """The test part is only watched: the last epoch is kept, whatever it scores."""
    settings = {
        "preset": preset,
        "seed": seed,
        "deduplicate": False,
        "snapshots": [1, 10, 30],
        "samples": SENTENCES,
        "storage": "float16",
    }
    return train(out, [Corpus("fra.txt (sample)", split[0])], Corpus("test part", split[1]), settings)
