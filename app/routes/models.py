"""/models: what is served, how it was trained, and its weights."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import HTTPException, Query, Response

from vitrail.app.catalogue import Entry
from vitrail.app.routes.base import api_router, json_reply
from vitrail.app.service import Served
from vitrail.model.errors import ModelError
from vitrail.model.pipeline.options import Steps
from vitrail.model.pipeline.results import WeightRows
from vitrail.model.store.config import ModelConfig, Precision
from vitrail.model.store.folder import CARD, EVALUATION, HISTORY, Folder, Json

router = api_router("Models")


_KEPT_EPOCH = re.compile(r"The weights are from epoch (\d{1,9})\b")  # only the card that training writes records it


@dataclass
class ModelSummary:
    """`vocabulary` counts source tokens. `updated` is when the card, the history or the scores last changed."""

    name: str
    revision: str
    preset: str
    family: Literal["recurrent", "transformer"]
    languages: tuple[str, str]
    attention: bool
    parameters: int
    default_precision: Precision
    snapshots: list[int]
    vocabulary: int
    longest_source: int
    samples: list[str]
    updated: float


@dataclass
class ModelList:
    default: str
    models: list[ModelSummary]
    broken: dict[str, str]


@dataclass
class ModelDetail(ModelSummary):
    """`outdated` names saved scores of other weights. A part that cannot be read is empty, and `problems` says why."""

    card: str
    config: ModelConfig
    prefix: list[str]
    history: list[dict[str, Any]]
    kept_epoch: int | None
    evaluation: dict[str, Any]
    outdated: list[str]
    tensors: dict[str, list[int]]
    problems: dict[str, str]


def _summary(entry: Entry) -> ModelSummary:
    config = entry.config
    return ModelSummary(
        name=entry.folder.name,
        revision=entry.revision,
        preset=config.preset,
        family=config.architecture.family,
        languages=config.languages,
        attention=config.architecture.has_attention,
        parameters=sum(math.prod(shape) for shape in entry.shapes.values()),
        default_precision=config.default_precision,
        snapshots=entry.folder.snapshots(),
        vocabulary=entry.vocabulary,
        longest_source=config.longest_source,
        samples=entry.samples,
        updated=_updated(entry.folder),
    )


def _updated(folder: Folder) -> float:
    times = [0.0]
    for name in (CARD, HISTORY, EVALUATION):
        with suppress(OSError):
            times.append((folder.path / name).stat().st_mtime)
    return max(times)


def _history(folder: Folder) -> list[Json]:
    history = folder.history()
    if not all(isinstance(record, dict) and "epoch" in record for record in history):
        raise ModelError(f"Model '{folder.name}' has an unusable {HISTORY}: each line must be one epoch's record.")
    return history


@router.get("/models")
def list_models(service: Served) -> ModelList:
    """The served models, and the cause for each folder that cannot be served."""
    sound, broken = service.catalogue.survey()
    return ModelList(service.catalogue.default, [_summary(entry) for entry in sound], broken)


@router.get("/models/{name}")
def describe_model(name: str, service: Served) -> ModelDetail:
    """A model's card, config, training history, saved scores and the shapes of its weights."""
    entry = service.catalogue.entry(name)
    folder, problems = entry.folder, {}

    def part[Part](field: str, read: Callable[[], Part], otherwise: Part) -> Part:
        try:
            return read()
        except ModelError as error:
            problems[field] = str(error)
            return otherwise

    card = part("card", folder.card, "")
    kept = _KEPT_EPOCH.search(card)
    scores: Json = part("evaluation", lambda: folder.evaluation(entry.revision), {})
    of_any_weights: Json = part("evaluation", folder.evaluation, {})
    return ModelDetail(
        **vars(_summary(entry)),
        card=card,
        config=entry.config,
        prefix=entry.prefix,
        history=part("history", lambda: _history(folder), []),
        kept_epoch=int(kept[1]) if kept else None,
        evaluation=scores,
        outdated=[name for name in of_any_weights if name not in scores],
        tensors=entry.shapes,
        problems=problems,
    )


@router.get("/models/{name}/weights/{tensor}", response_model=WeightRows)
def read_weights(name: str, tensor: str, service: Served, rows: Annotated[Steps | None, Query()] = None) -> Response:
    """Rows of a weight tensor, as float32 computes with them."""
    translator = service.catalogue.load(name)
    if tensor not in translator.model.weights.shapes:
        raise HTTPException(404, f"Model '{name}' has no such tensor; /models/{name} lists them.")
    return json_reply(translator.weights(tensor, rows))
