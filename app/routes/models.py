"""/models: what is served, how it was trained, and its weights."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from fastapi import HTTPException, Query, Response

from vitrail.app.catalogue import Entry
from vitrail.app.routes.base import api_router, json_reply
from vitrail.app.service import Served
from vitrail.model.pipeline.options import Steps
from vitrail.model.pipeline.results import WeightRows
from vitrail.model.store.config import ModelConfig, Precision

router = api_router("Models")


@dataclass
class ModelSummary:
    name: str
    revision: str
    preset: str
    family: Literal["recurrent", "transformer"]
    languages: tuple[str, str]
    attention: bool
    parameters: int
    default_precision: Precision
    snapshots: list[int]


@dataclass
class ModelList:
    default: str
    models: list[ModelSummary]
    broken: dict[str, str]


@dataclass
class ModelDetail(ModelSummary):
    card: str
    config: ModelConfig
    prefix: list[str]
    history: list[dict[str, Any]]
    evaluation: dict[str, Any]
    tensors: dict[str, list[int]]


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
    )


@router.get("/models")
def list_models(service: Served) -> ModelList:
    """The served models, and the cause for each folder that cannot be served."""
    sound, broken = service.catalogue.survey()
    return ModelList(service.catalogue.default, [_summary(entry) for entry in sound], broken)


@router.get("/models/{name}")
def describe_model(name: str, service: Served) -> ModelDetail:
    """A model's card, config, training history, saved scores and the shapes of its weights."""
    entry = service.catalogue.entry(name)
    folder = entry.folder
    return ModelDetail(
        **vars(_summary(entry)),
        card=folder.card(),
        config=entry.config,
        prefix=entry.prefix,
        history=folder.history(),
        evaluation=folder.evaluation(entry.revision),
        tensors=entry.shapes,
    )


@router.get("/models/{name}/weights/{tensor}", response_model=WeightRows)
def read_weights(name: str, tensor: str, service: Served, rows: Annotated[Steps | None, Query()] = None) -> Response:
    """Rows of a weight tensor, as float32 computes with them."""
    translator = service.catalogue.load(name)
    if tensor not in translator.model.weights.shapes:
        raise HTTPException(404, f"Model '{name}' has no such tensor; /models/{name} lists them.")
    return json_reply(translator.weights(tensor, rows))
