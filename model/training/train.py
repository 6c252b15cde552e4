"""Set up a training run: new, fine-tuned or resumed."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from vitrail.model.corpora.corpus import Corpus
from vitrail.model.engines.reference import load_network
from vitrail.model.errors import InputError, TrainingError
from vitrail.model.network.architecture import Architecture
from vitrail.model.network.families import new_network
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.store.claim import Claim, draft_of
from vitrail.model.store.config import ModelConfig
from vitrail.model.store.folder import STATE, Folder, Json
from vitrail.model.store.inputs import protect
from vitrail.model.store.weights import Tensors
from vitrail.model.text.vocabulary import Vocabulary
from vitrail.model.training.augment import shared_spans
from vitrail.model.training.batches import Batches
from vitrail.model.training.data import Examples, Text, clean
from vitrail.model.training.hardware import Hardware
from vitrail.model.training.learner import Learner
from vitrail.model.training.recipe import Recipe, resolve
from vitrail.model.training.run import Listener, Run
from vitrail.model.training.student import Student
from vitrail.model.training.validation import Validation

TWIN_SUFFIX = "-fixed"

_FREE_ON_RESUME = {
    "epochs",
    "steps",
    "patience",
    "snapshots",
    "checkpoint_seconds",
    "device",
    "arithmetic",
    "sampled_gradient",
}
_PLACEHOLDER_LESSONS = 2000  # a network that met fewer placeholders in training is not trusted with any


class Training:
    """Checks the settings and claims the output folder at once, before any corpus is read."""

    def __init__(
        self,
        out: Path,
        settings: Mapping[str, Any],
        *,
        init: str | Path | None = None,
        resume: bool = False,
        overwrite: bool = False,
    ) -> None:
        self._settings = dict(settings)
        self._init = None if init is None or resume else Folder.find(init)
        self._claims: dict[Folder, Claim] = {}
        self.folders: list[Folder] = []
        with self.releasing_on_failure():
            main = self._claim(out)
            is_draft = resume and (draft_of(main).path / STATE).exists()
            self._saved = _saved_state(draft_of(main) if is_draft else main) if resume else None
            if self._saved:
                self._settings = _resumed_settings(self._saved[1]["recipe"], self._settings)
            elif self._init:
                self._settings = _fine_tuning_settings(self._init, self._settings)
            self.recipe = resolve(self._settings, fine_tuning=self._init is not None)
            if self.recipe.blend < 1 and not (self._init or resume):
                raise InputError("The blend setting is for fine-tuning: add --init, or leave it out.")
            if self.recipe.twin:
                self._claim(main.path.with_name(main.name + TWIN_SUFFIX))

            if resume:
                self._origins = self._resumed_from(is_draft=is_draft)
            else:
                self._origins = self._fine_tuned_from()
                vacant = [claim.check_vacant(overwrite=overwrite) for claim in self._claims.values()]
                for claim in self._claims.values():
                    claim.drafting = not all(vacant)  # a model and its twin are replaced together
            self.hardware = Hardware.choose(self.recipe)

    def prepare(self, corpora: Sequence[Corpus], dev: Corpus | None, listener: Listener) -> Run:
        """The run takes over the claims, and releases them when it ends."""
        with self.releasing_on_failure():
            inputs = [path for corpus in (*corpora, dev) if corpus for path in corpus.paths]
            protect(inputs, outputs=(path for claim in self._claims.values() for path in claim.files()))
            return self._run(corpora, dev, listener)

    def _claim(self, path: Path) -> Folder:
        folder = Folder(path.resolve())
        self.folders.append(folder)
        # Under torchrun only the first process writes. It claims before the others meet it, and so before they train.
        if os.environ.get("WORLD_SIZE", "1") == "1" or os.environ.get("RANK") == "0":
            self._claims[folder] = Claim(folder)
        return folder

    @contextmanager
    def releasing_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            for claim in reversed(self._claims.values()):
                claim.release()
            raise

    def _run(self, corpora: Sequence[Corpus], dev: Corpus | None, listener: Listener) -> Run:
        text = clean(corpora, dev, self.recipe)
        recipe = resolve(self._settings, words=text.target_words, fine_tuning=self._init is not None)
        blueprints = [_open_to_new_words(origin.blueprint()) for origin in self._origins]
        source, target = (
            (blueprints[0].source, blueprints[0].target)
            if blueprints
            else recipe.form.learn_vocabularies(text.pairs, recipe.vocabulary_size, recipe.seed)
        )
        examples = Examples(text, source, target, recipe.max_length)
        if not blueprints:
            blueprints = _new_blueprints(text, examples, source, target, recipe)
        if any(other.vocabulary_digest != blueprints[0].vocabulary_digest for other in blueprints):
            raise InputError("The model and its twin have different vocabularies, so they cannot share batches.")

        data = {
            "init": self._init.name if self._init else None,
            "read": text.read,
            "dropped": dict(text.dropped + Counter(overlong=examples.overlong)),
            "trained_on": examples.count,
            "dev": len(text.dev),
            "fingerprint": examples.fingerprint(),
        }
        students = [self._student(index, blueprint, recipe) for index, blueprint in enumerate(blueprints)]
        batches = Batches(examples, blueprints[0], recipe)
        validation = Validation(text.dev, recipe.samples, blueprints[0])
        run = Run(students, recipe, self.hardware, batches, validation, data, listener)
        if self._saved:
            tensors, saved = self._saved
            if saved["data"]["fingerprint"] != data["fingerprint"]:
                raise TrainingError("This is not the data that the run began with: give the same corpora and --dev.")
            run.data, self._saved = saved["data"], None
            run.restore(tensors, saved)
        return run

    def _student(self, index: int, blueprint: Blueprint, recipe: Recipe) -> Student:
        torch.manual_seed(recipe.seed)
        stored = self._origins[index].weights(blueprint).tensors if self._init else {}
        start = {name: tensor.astype("float32") for name, tensor in stored.items()}
        design = blueprint.design
        network = load_network(design, start, recipe.dropout) if start else new_network(design, recipe.dropout)
        folder = self.folders[index]
        return Student(folder, blueprint, Learner(network, recipe, self.hardware), self._claims.get(folder), start)

    def _fine_tuned_from(self) -> list[Folder]:
        if self._init is None:
            return []
        twin = self._init.path.with_name(self._init.path.name + TWIN_SUFFIX)
        if self.recipe.twin and not twin.is_dir():
            raise InputError(f"--twin with --init needs the twin to start from, and there is no {twin}.")
        return [self._init, replace(self._init, path=twin)][: len(self.folders)]

    def _resumed_from(self, *, is_draft: bool) -> list[Folder]:
        origins = []
        for folder in self.folders:
            drafting = is_draft and draft_of(folder).exists()  # a twin is published first, and may be already
            origins.append(draft_of(folder) if drafting else folder)
            if claim := self._claims.get(folder):
                claim.drafting = drafting
        if self.recipe.twin and (origins[1].path / STATE).exists():  # a twin's state is kept with the main model
            raise TrainingError(f"{origins[1].path} now holds another run, and not this run's twin.")
        return origins


def _saved_state(folder: Folder) -> tuple[Tensors, Json]:
    if not (folder.path / STATE).exists():
        raise TrainingError(f"There is no run to resume: {folder.path} has no {STATE}.")
    return folder.training_state()


def _resumed_settings(saved: Json, asked: Json) -> Json:
    old = resolve(saved)
    new = resolve(saved | asked | {"architecture": old.architecture | asked.get("architecture", {})})
    for name in sorted(Recipe.model_fields.keys() - _FREE_ON_RESUME):
        if getattr(old, name) != getattr(new, name):
            raise InputError(f"The run began with {name} = {getattr(old, name)}, and cannot resume with another.")
    length = {"steps": None} if "epochs" in asked else {"epochs": new.steps} if "steps" in asked else {}
    return new.model_dump(mode="json") | {name: value for name, value in length.items() if name not in asked}


def _fine_tuning_settings(origin: Folder, asked: Json) -> Json:
    config = origin.config()
    fixed = {
        "preset": config.preset,
        "text_form": config.text_form,
        "languages": list(config.languages),
        "architecture": config.architecture.model_dump(mode="json"),
    }
    for name in (*fixed, "vocabulary_size"):
        if name in asked and asked[name] != fixed.get(name):
            raise InputError(f"--init keeps the {name} of '{origin.name}', so it cannot be set.")
    return asked | fixed


def _new_blueprints(
    text: Text, examples: Examples, source: Vocabulary, target: Vocabulary, recipe: Recipe
) -> list[Blueprint]:
    sample = list(islice(text.pairs, 0, None, max(1, len(text.pairs) // 2000)))
    spans_per_pair = sum(len(shared_spans(pair)) for pair in sample) / len(sample)
    pairs_per_step = recipe.batch_tokens / (examples.targets.lengths().mean() + 1)
    pairs_seen = min(len(examples.epoch) * recipe.epochs, (recipe.steps or float("inf")) * pairs_per_step)
    lessons = pairs_seen * recipe.augment * 0.3 * spans_per_pair
    architecture = recipe.full_architecture()
    config = ModelConfig(
        preset=recipe.preset,
        languages=recipe.languages,
        text_form=recipe.form.name,
        placeholders=recipe.form.spells_anything and bool(lessons >= _PLACEHOLDER_LESSONS),
        longest_source=int(examples.sources.lengths().max()),
        longest_target=int(examples.targets.lengths().max()),
        architecture=architecture,
    )
    configs = [config]
    if recipe.twin and isinstance(architecture, Architecture):
        configs.append(config.model_copy(update={"architecture": architecture.without_attention()}))
    return [Blueprint(each, source, target) for each in configs]


def _open_to_new_words(blueprint: Blueprint) -> Blueprint:
    return replace(blueprint, config=blueprint.config.model_copy(update={"within_lexicon": False}))
