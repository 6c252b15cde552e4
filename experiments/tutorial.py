"""The tutorial recipe as written, then on equal, leak-free samples over three seeds."""

import random
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from experiments.runs import FIGURES, TATOEBA_CREDIT, options, ship, train
from vitrail.model import Translator
from vitrail.model.corpora.corpus import Corpus, Pair
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.evaluation.plots import COLOURS, figure
from vitrail.model.store.folder import Folder
from vitrail.model.text.normalise import normal_form

SAMPLE_SIZES = {"tutorial-plain": 3000, "tutorial-attention": 2000}
EQUAL_SIZE = 3000
SENTENCES = ["I am cold.", "He is my friend.", "We lost.", "Are you ready?", "She likes dogs."]
SUITED = ["I am cold.", "Are you ready?", "Help me.", "Come here."]

type Split = tuple[list[Pair], list[Pair]]


class Form(NamedTuple):
    epochs: tuple[int, ...]  # those that are reported; training ends with the last
    seeds: tuple[int, ...]  # of the equal samples
    minutes: int  # an estimate


FULL, QUICK = Form((100, 200, 300), (1, 2, 3), 50), Form((10, 30, 100), (), 4)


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


def run(out: Path, preset: str, split: Split, seed: int, form: Form) -> Folder:
    """The test part is only watched: the last epoch is kept, whatever it scores."""
    settings = {
        "preset": preset,
        "seed": seed,
        "epochs": form.epochs[-1],
        "deduplicate": False,
        "snapshots": [1, 10, 30],
        "samples": SENTENCES,
        "storage": "float16",
    }
    return train(out, [Corpus("fra.txt (sample)", split[0])], Corpus("test part", split[1]), settings)


def draw(path: Path, runs: dict[str, list[Folder]]) -> None:
    with figure(path, panels=2) as (loss, bleu):
        for (preset, folders), colour in zip(runs.items(), COLOURS[1::-1], strict=True):
            for place, folder in enumerate(folders):
                history = folder.history()
                epochs = [record["epoch"] for record in history]
                for panel, field, style in ((loss, "loss", ":"), (loss, "dev_loss", "-"), (bleu, "bleu", "-")):
                    label = None if place else preset + ", training" * (field == "loss")
                    panel.plot(epochs, [record[field] for record in history], style, color=colour, lw=1, label=label)
        loss.set(xlabel="Epoch", ylabel="Loss")
        bleu.set(xlabel="Epoch", ylabel="BLEU on the test part")


def report(folder: Folder, epochs: Sequence[int]) -> None:
    history = folder.history()
    shown = [history[epoch - 1] for epoch in epochs]
    scores = ", ".join(f"{record['bleu']} at {record['epoch']}" for record in shown)
    lowest = min(history, key=lambda record: record["dev_loss"])
    print(
        f"{folder.name}: BLEU {scores}; chrF {shown[-1]['chrf']}; "
        f"lowest test loss {lowest['dev_loss']} at {lowest['epoch']}"
    )


def leak(split: Split) -> str:
    trained_on = set(map(source_of, split[0]))
    leaked = sum(source_of(pair) in trained_on for pair in split[1])
    return f"{leaked} of the {len(split[1])} test pairs have a source that was trained on"


def attention_at_the_end(model: str, pairs: list[Pair]) -> float:
    """The share that is on the last two tokens: the final punctuation mark and the end token."""
    results = Translator.load(model).translate_batch([source for source, _ in pairs], bare=True)
    matrices = (sentence.attention for result in results for sentence in result.sentences or [])
    return fmean(matrix[:, -2:].sum(1).mean() for matrix in matrices if matrix is not None)


def notes(folder: Folder, split: Split) -> str:
    lengths = [len(source.split()) for source, _ in split[0]]
    paragraphs = [
        f"The pairs are by {TATOEBA_CREDIT}: a sample of {sum(map(len, split)):,} from the file's first 10,000 lines, "
        f"split 80/20 as the tutorial recipe has it. {leak(split)}.",
        "This is a teaching model. It knows about a thousand English words, and its sentences had "
        f"{fmean(lengths):.1f} words on average and {max(lengths)} at most. It mostly learnt them by heart, so even a "
        "short new sentence often comes out wrong. These suit it:",
        "\n".join(f"- {sentence}" for sentence in SUITED),
    ]
    if folder.config().architecture.has_attention:
        first, last = (attention_at_the_end(f"{folder.path}{epoch}", split[1]) for epoch in ("@1", ""))
        paragraphs.append(
            f"Its attention does not align. On the test pairs, {first:.0%} of it is on the final punctuation mark and "
            f"the end token after one epoch, and {last:.0%} after the last. The encoder reads left to right only, so "
            "its last states have seen the whole sentence, and a sentence this short fits in one state. The decoder "
            "finds all that it needs there, and has little to gain by looking at each word."
        )
    paragraphs.append("To watch attention learn to align, and a fixed vector fail, use `lab` and `lab-fixed`.")
    return "\n\n".join(paragraphs)


def main() -> None:
    quick = f"only the recipe as written, for {QUICK.epochs[-1]} epochs: {QUICK.minutes} minutes, not {FULL.minutes}"
    arguments = options(__doc__, quick=quick)
    form = QUICK if arguments.quick else FULL
    runs = arguments.runs / "quick" if arguments.quick else arguments.runs
    figures = runs if arguments.quick else FIGURES  # those of the docs are the full form's
    pairs = list(islice(open_corpus(arguments.data / "train/tutorial-fra.txt", ("en", "fr")).pairs, 10_000))
    print(f"From the start, this takes about {form.minutes} minutes on one core.", flush=True)

    splits = {preset: split_as_written(pairs, size) for preset, size in SAMPLE_SIZES.items()}
    as_written = {preset: [run(runs / preset, preset, split, 1, form)] for preset, split in splits.items()}
    equal = {
        preset: [
            run(runs / f"{preset}-equal-{seed}", preset, split_by_source(pairs, seed), seed, form)
            for seed in form.seeds
        ]
        for preset in SAMPLE_SIZES
    }

    for preset, [folder] in as_written.items():
        print(leak(splits[preset]))
        report(folder, form.epochs)
        shown = [folder.history()[epoch - 1]["samples"] for epoch in form.epochs]
        for place, sentence in enumerate(SENTENCES):
            print(" ", sentence, [samples[place]["translation"] for samples in shown])
        if arguments.ship:
            ship(folder, notes(folder, splits[preset]))
    for folder in chain(*equal.values()):
        report(folder, form.epochs)
    for name, folders in (("as-written", as_written), ("equal", equal)):
        if any(folders.values()):
            draw(path := figures / f"tutorial-{name}.png", folders)
            print(f"Drew {path}")


if __name__ == "__main__":
    main()
