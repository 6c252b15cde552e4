"""The lab: train a network with attention and its twin without, on a generated corpus, and score them."""

import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vitrail.model.corpora.corpus import Corpus
from vitrail.model.errors import InputError
from vitrail.model.evaluation.scores import System, score
from vitrail.model.pipeline.translator import Translator
from vitrail.model.store.claim import draft_of
from vitrail.model.store.folder import CARD, STATE, Folder, Json
from vitrail.model.teaching.alignment import measure_alignment
from vitrail.model.teaching.corpus import LENGTHS, SAMPLES, dev_and_test_sentences, training_sentences
from vitrail.model.teaching.figures import FIGURES, draw_figures
from vitrail.model.teaching.grammar import Phrase
from vitrail.model.training.card import with_notes
from vitrail.model.training.run import Listener, Run
from vitrail.model.training.train import TWIN_SUFFIX, Training

MODEL = "lab"
TRAINING_FILE, DEV_FILE, TEST_FILE = "train.tsv", "dev.tsv", "test.tsv"
TRAINING_SENTENCES = 4000

# The paper's network, small enough for a laptop. It reads whole words, so that a cell of a heat map is a word's.
SETTINGS: Json = {
    "preset": "rnnsearch",
    "architecture": {
        "embedding_size": 32,
        "encoder_size": 48,
        "state_size": 96,
        "attention_size": 32,
        "readout_size": 48,
    },
    "text_form": "words",
    "twin": True,
    "epochs": 16,
    "batch_tokens": 600,
    "learning_rate": 0.006,
    "warmup_steps": 50,
    "decay_share": 0.5,
    "dropout": 0.1,
    "augment": 0,
    "patience": 0,
    "keep": "last",
    "snapshots": [0, 1, 2, 3, 4, 6, 10],
    "samples": SAMPLES,
    "storage": "float16",
    "device": "cpu",
    "arithmetic": "float32",
}


@dataclass(frozen=True)
class Findings:
    """Each list has the network with attention first."""

    histories: list[list[Json]]
    reports: list[Json]  # as `vitrail evaluate` gives them
    figures: list[Path]


class Lab:
    """Claims its two model folders at once, and replaces no file. A lab that was stopped there goes on."""

    def __init__(self, out: Path, *, seed: int = 1, epochs: int | None = None) -> None:
        self.out, main = out, Folder(out / MODEL)
        if os.path.lexists(out) and not out.is_dir():
            raise InputError(f"{out} is not a folder: choose another --out.")
        self.is_resumed = any(map(_holds_a_lab_run, (main, draft_of(main))))
        self._check_vacant(models=not self.is_resumed)
        settings = SETTINGS | {"seed": seed} | ({} if epochs is None else {"epochs": epochs})
        self._training = Training(main.path, settings, resume=self.is_resumed)
        with self._training.releasing_on_failure():
            self._taught = training_sentences(TRAINING_SENTENCES, seed)
            self._dev, self._test = dev_and_test_sentences()

    def prepare(self, listener: Listener) -> Run:
        corpus, dev = Corpus(TRAINING_FILE, _pairs(self._taught)), Corpus(DEV_FILE, _pairs(self._dev))
        run = self._training.prepare([corpus], dev, listener)
        run.measure = partial(measure_alignment, self._dev)
        return run

    def conclude(self) -> Findings:
        """After the run. The training state goes last, so that until then the same command can finish the job."""
        folders = self._training.folders
        translators = [Translator.load(folder.path) for folder in folders]
        reports = score([System.run(each, _pairs(self._test), beam=1, bare=True) for each in translators])
        for folder, report in zip(folders, reports, strict=True):
            folder.save_evaluation(f"{TEST_FILE}, bare", report)
            notes = _notes(translators[0].model.blueprint.source.tokens, folder.history())
            folder.update({CARD: with_notes(folder.card(), notes).encode()})
        corpus = {TRAINING_FILE: _tsv(self._taught), DEV_FILE: _tsv(self._dev), TEST_FILE: _tsv(self._test)}
        files = corpus | draw_figures(folders, reports)
        self._check_vacant(models=False)
        Folder(self.out).update(files)
        (folders[0].path / STATE).unlink()
        return Findings([folder.history() for folder in folders], reports, [self.out / name for name in FIGURES])

    def _check_vacant(self, *, models: bool) -> None:
        taken = [name for name in (MODEL, MODEL + TWIN_SUFFIX) if models and Folder(self.out / name).exists()]
        taken += [name for name in (TRAINING_FILE, DEV_FILE, TEST_FILE, *FIGURES) if os.path.lexists(self.out / name)]
        if taken:
            raise InputError(
                f"The lab replaces nothing, and {self.out} already has {', '.join(taken)}: "
                "make room, or choose another --out."
            )


def _holds_a_lab_run(folder: Folder) -> bool:
    """`vitrail train` also leaves a state, and that run is not the lab's to go on with."""
    return (folder.path / STATE).exists() and folder.training_state()[1]["recipe"]["samples"] == SAMPLES


def _pairs(sentences: list[Phrase]) -> list[tuple[str, str]]:
    return [each.pair for each in sentences]


def _tsv(sentences: list[Phrase]) -> bytes:
    return "".join(f"{english}\t{french}\n" for english, french in _pairs(sentences)).encode()


def _notes(tokens: list[str], history: list[Json]) -> str:
    paragraphs = [
        "This is a teaching model, made by `vitrail lab`. Its sentences were generated from a small, model-written "
        f"grammar, and have {LENGTHS[0]} to {LENGTHS[-1]} words. No dev or test sentence was trained on."
    ]
    if "alignment" in history[0]:
        paragraphs.append(
            f"On the dev set, the share of attention on the right English word is {history[0]['alignment']:.0%} "
            f"before training and {history[-1]['alignment']:.0%} after it."
        )
    paragraphs += [
        "It writes in lower case, and translates only sentences like these:",
        "\n".join(f"- {sample}" for sample in SAMPLES),
        f"It knows no English words but these: {', '.join(sorted(filter(str.isalpha, tokens)))}.",
    ]
    return "\n\n".join(paragraphs)
