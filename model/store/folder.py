"""The one reader and writer of model folders. Nothing here is ever unpickled.

config.json                  the format version, languages, text form and architecture
model.safetensors            the weights
pieces.model                 the vocabulary; or source.words and target.words; or, if imported, *.pieces.json
metrics.jsonl                one line for each epoch
README.md                    the model card
evaluation.json              saved scores, if any
aligner.json                 the word aligner's coefficients, if it has its own
snapshots/EPOCH.safetensors  earlier weights, if any
state.safetensors            what an unfinished training run needs to go on
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import safetensors
from pydantic import ValidationError

from vitrail.model.errors import ModelError, first_problem
from vitrail.model.network.design import Design
from vitrail.model.store.aligner import ALIGNER, BY_HEADS, Coefficients, read_coefficients
from vitrail.model.store.blueprint import CONFIG, VOCABULARY_FILES, Blueprint
from vitrail.model.store.config import FORMAT_VERSION, ModelConfig
from vitrail.model.store.weights import Tensors, Weights, read_tensors, tensors_file

WEIGHTS, STATE = "model.safetensors", "state.safetensors"
HISTORY, CARD, EVALUATION = "metrics.jsonl", "README.md", "evaluation.json"

SHIPPED = Path(str(resources.files("vitrail.artifacts")))
DEFAULT_MODEL = "en-fr"
Json = dict[str, Any]


def split_epoch(model: str) -> tuple[str, int | None]:
    """NAME@EPOCH as its two parts. Any other name has no epoch."""
    name, _, epoch = model.rpartition("@")
    return (name, int(epoch)) if name and epoch.isdecimal() and len(epoch) < 9 else (model, None)


@dataclass(frozen=True)
class Folder:
    """A model on disk, or one of its snapshots."""

    path: Path
    epoch: int | None = None

    @classmethod
    def find(cls, model: str | Path) -> Folder:
        """A folder's path or a shipped model's name, either with an optional @EPOCH."""
        name, snapshot = (str(model), None) if Path(model).is_dir() else split_epoch(str(model))
        path, shipped = Path(os.path.expanduser(name)), folders_in(SHIPPED)  # noqa: PTH111 (it never raises)
        if name in shipped and not (path / CONFIG).exists():
            return cls(shipped[name], snapshot)
        if not path.is_dir():
            raise ModelError(f"'{name}' is neither a folder nor a shipped model ({', '.join(shipped)}).")
        return cls(path.absolute(), snapshot)

    @property
    def name(self) -> str:
        return self.path.name if self.epoch is None else f"{self.path.name}@{self.epoch}"

    @property
    def weights_name(self) -> str:
        return WEIGHTS if self.epoch is None else snapshot_name(self.epoch)

    def exists(self) -> bool:
        """Whether it looks like a model, whole or not."""
        return any(os.path.lexists(f"{self.path}/{name}") for name in (CONFIG, WEIGHTS))

    def config(self) -> ModelConfig:
        with self._reading(CONFIG) as path:
            fields = json.loads(path.read_bytes())
            if isinstance(fields, dict) and fields.get("format_version") != FORMAT_VERSION:
                found = fields.get("format_version")
                raise ValueError(f"it has format version {found}, and this release reads {FORMAT_VERSION}")
            return ModelConfig.model_validate(fields)

    def blueprint(self) -> Blueprint:
        config, vocabularies = self.config(), []
        for name in config.form.files:
            with self._reading(name) as path:
                vocabularies.append(config.form.vocabulary_kind(path.read_bytes()))
        blueprint = Blueprint(config, vocabularies[0], vocabularies[-1])
        with self._reading(CONFIG):
            if any(token >= len(blueprint.source) for token in blueprint.design.prefix):
                raise ValueError("its prefix has a token that is not in the vocabulary")
        return blueprint

    def weights(self, blueprint: Blueprint) -> Weights:
        """Open the weights, and check that they belong with the config and the vocabulary."""
        if self.epoch is not None and self.epoch not in self.snapshots():
            kept = ", ".join(map(str, self.snapshots())) or "none"
            raise ModelError(f"Model '{self.path.name}' has no snapshot {self.epoch} (it has {kept}).")
        with self._reading(self.weights_name) as path:
            weights = Weights(path)
            if weights.vocabulary_digest != blueprint.vocabulary_digest:
                raise ValueError("it was trained with another vocabulary")
            expected = blueprint.design.shapes
            for name in sorted(expected.keys() | weights.shapes.keys()):
                if (found := weights.shapes.get(name, "absent")) != (wanted := expected.get(name, "absent")):
                    raise ValueError(f"{name} is {found} where {CONFIG} implies {wanted}")
            return weights

    def aligner(self, design: Design) -> Coefficients:
        """Its own, or else those that were fitted to the same kind of evidence."""
        default = BY_HEADS if design.cross_attention else SHIPPED / DEFAULT_MODEL
        folder = self if (self.path / ALIGNER).exists() else Folder(default)
        with folder._reading(ALIGNER) as path:
            return read_coefficients(path.read_bytes())

    def snapshots(self) -> list[int]:
        stems = (path.stem for path in self.path.glob("snapshots/*.safetensors"))
        return sorted(int(stem) for stem in stems if stem.isdecimal())

    def files(self) -> list[Path]:
        """The files here that are a model's. Those that make it look whole, and then resumable, come last."""
        snapshots = map(snapshot_name, self.snapshots())
        names = *snapshots, *VOCABULARY_FILES, HISTORY, CARD, EVALUATION, ALIGNER, WEIGHTS, CONFIG, STATE
        return [self.path / name for name in names if os.path.lexists(self.path / name)]

    def card(self) -> str:
        return self._optional_text(CARD)

    def history(self) -> list[Json]:
        with self._reading(HISTORY):
            return [json.loads(line) for line in self._optional_text(HISTORY).split("\n") if line.strip()]

    def evaluation(self, revision: str | None = None) -> Json:
        """Saved scores by name: those of one revision of the weights, or else all."""
        with self._reading(EVALUATION):
            saved = dict(json.loads(self._optional_text(EVALUATION) or "{}"))
            return {name: scores for name, scores in saved.items() if revision in (None, dict(scores).get("revision"))}

    def save_evaluation(self, name: str, scores: Json) -> str:
        """Return the name used: it gains the test set's digest if these weights have it for another set."""
        rival = self.evaluation(scores["revision"]).get(name)
        if rival and rival.get("test_set") != scores["test_set"]:
            name = f"{name} ({scores['test_set']})"
        merged = self.evaluation() | {name: scores}
        self.update({EVALUATION: json.dumps(merged, indent=2, ensure_ascii=False).encode() + b"\n"})
        return name

    def training_state(self) -> tuple[Tensors, Json]:
        with self._reading(STATE) as path:
            tensors, metadata = read_tensors(path.read_bytes())
            return tensors, json.loads(metadata.get("run", ""))

    def update(self, files: Mapping[str, bytes]) -> None:
        """Replace files in order, each all at once: a reader or a crash never meets half of one."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f".{path.name}.partial")
            try:
                with partial.open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def _optional_text(self, name: str) -> str:
        with self._reading(name) as path:
            return path.read_text(encoding="utf-8") if path.exists() else ""

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.path / name
        except FileNotFoundError:
            raise ModelError(f"Model '{self.name}' has no {name}.") from None
        except (OSError, ValueError, TypeError, RuntimeError, safetensors.SafetensorError) as error:
            cause = first_problem(error) if isinstance(error, ValidationError) else error
            cause = error.strerror or cause if isinstance(error, OSError) else cause
            raise ModelError(f"Model '{self.name}' has an unusable {name}: {cause}.") from error


def folders_in(parent: Path) -> dict[str, Path]:
    paths = sorted(parent.iterdir())
    return {path.name: path for path in paths if not path.name.startswith(".") and Folder(path).exists()}


def snapshot_name(epoch: int) -> str:
    return f"snapshots/{epoch}.safetensors"


def history_file(history: list[Json]) -> bytes:
    return "".join(json.dumps(epoch, ensure_ascii=False) + "\n" for epoch in history).encode()


def state_file(tensors: Tensors, run: Json) -> bytes:
    return tensors_file(tensors, {"run": json.dumps(run)})
