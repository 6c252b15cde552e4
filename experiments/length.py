"""BLEU by sentence length, with and without attention: the paper's second figure."""

from itertools import islice
from pathlib import Path

from experiments.runs import train
from vitrail.model.checkpoint import Folder
from vitrail.model.corpora.corpus import Corpus
from vitrail.model.corpora.reading import open_corpus

LANGUAGES = ("en", "fr")
SMALL = {
    "architecture": {
        "embedding_size": 160,
        "encoder_size": 256,
        "state_size": 256,
        "attention_size": 160,
        "readout_size": 128,
    },
    "vocabulary_size": 4096,
    "max_length": 50,
    "epochs": 3,
    "batch_tokens": 1200,
    "learning_rate": 0.003,
    "dropout": 0.0,
    "keep": "last",
    "storage": "float16",
    "samples": [
        "I am cold.",
        "My sister never drinks coffee after dinner.",
        "We must find a solution before the end of the year.",
    ],
}


def train_small(preset: str, data: Path, runs: Path) -> Folder:
    europarl = open_corpus(data / "train/europarl-0.tsv.xz", LANGUAGES)
    corpora = [
        Corpus(f"{europarl.name} (its start)", islice(europarl.pairs, 60_000)),
        open_corpus(data / "train/tatoeba.tsv.xz", LANGUAGES),
    ]
    dev = open_corpus(data / "test/tatoeba-dev.tsv", LANGUAGES)
    return train(runs / preset, corpora, dev, {"preset": preset, **SMALL})
