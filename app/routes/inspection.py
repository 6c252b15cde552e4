"""/trace and /align."""

from typing import Annotated, Any, Literal, Self

from fastapi import Query, Request, Response
from pydantic import ConfigDict, Field, model_validator

from vitrail.app.limits import MAX_TEXTS
from vitrail.app.routes.base import MemoryName, ModelName, api_router, json_reply
from vitrail.app.routes.translation import BatchReply, translate_texts
from vitrail.app.service import Served
from vitrail.model.checking import Checked, Items, checked
from vitrail.model.network.points import Point
from vitrail.model.pipeline.options import Beam, EachOptions, Sentence, Steps, TokenIds, Top, TraceOptions
from vitrail.model.pipeline.results import Translation, WordAlignment, to_npz
from vitrail.model.pipeline.streaming import rows_of
from vitrail.model.store.config import Precision

router = api_router("Inspect")

_NPZ = "application/x-npz"
_OR_NPZ: dict[int | str, dict[str, Any]] = {200: {"content": {_NPZ: {}}}}


class TraceQuery(Checked):
    text: str = Field(examples=["I am cold."])
    model: ModelName = None
    memory: MemoryName = None
    precision: Precision | None = None
    beam: Beam = 1
    target: Sentence | None = None
    points: str | None = Field(None, description="Names or globs, with commas between them.")
    steps: Steps | None = None
    top: Top = 5
    output: Literal["json", "npz"] = "json"


class TraceRequest(TraceOptions):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"text": "He has a red car.", "edits": [{"point": "attention.weights", "op": "mask", "positions": [3]}]}
            ]
        }
    )

    text: str = ""
    model: ModelName = None
    memory: MemoryName = None

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if "text" not in self.model_fields_set and not self.source_ids:
            raise ValueError("text: give it, or source_ids")
        return self


class TraceBatchRequest(EachOptions):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"texts": ["Good night!", "I am cold."], "pool": "mean"}]}
    )

    texts: Items[Sentence] | None = Field(None, max_length=MAX_TEXTS)
    source_ids: Items[TokenIds] | None = Field(None, max_length=MAX_TEXTS)
    targets: Items[Sentence] | None = Field(None, max_length=MAX_TEXTS, description="One to force for each text.")
    model: ModelName = None
    output: Literal["json", "npz"] = "json"


class AlignRequest(Checked):
    model_config = ConfigDict(json_schema_extra={"examples": [{"source": "a red car", "target": "une voiture rouge"}]})

    source: Sentence
    target: Sentence
    model: ModelName = None
    precision: Precision | None = None


@router.get("/trace", response_model=Translation, responses=_OR_NPZ)
async def trace_by_query(query: Annotated[TraceQuery, Query()], request: Request) -> Response:
    """A translation with its hidden states, its best candidates and any other trace point."""
    points = None if query.points is None else [name.strip() for name in query.points.split(",") if name.strip()]
    return await trace(checked(TraceRequest, query.model_dump() | {"points": points}), request)


@router.post("/trace", response_model=Translation, responses=_OR_NPZ)
async def trace(body: TraceRequest, request: Request) -> Response:
    """The same, and also with forced tokens or edited values."""

    def render(results: list[Translation]) -> Response:
        return json_reply(results[0].fields()) if body.output == "json" else _npz_reply(results[0].to_npz())

    return await translate_texts(request, body.model, body.memory, [body.text], body, render)


@router.post("/trace/batch", response_model=BatchReply, responses=_OR_NPZ)
async def trace_batch(body: TraceBatchRequest, request: Request, service: Served) -> Response:
    """Exactly one trace, of one sentence, for each text."""
    options = body.as_trace(body.output)
    translator = await service.translator(body.model, options.usable_precision)

    def render(results: list[Translation]) -> Response:
        replies = [result.fields() for result in results]
        return (
            json_reply({"results": replies})
            if body.output == "json"
            else _npz_reply(to_npz({"results": replies}, replies))
        )

    return await service.run(
        request,
        lambda: translator.start_rows(list(rows_of(body.texts, body.source_ids, body.targets, body.edits)), options),
        render,
        characters=sum(map(len, [*(body.texts or ()), *(body.targets or ()), *(body.source_ids or ())])),
        heavy=True,
    )


def _npz_reply(content: bytes) -> Response:
    return Response(content, 200, {"Content-Disposition": 'attachment; filename="trace.npz"'}, _NPZ)


@router.get("/trace/points", response_model=list[Point])
def trace_points(service: Served, model: str | None = None, with_memory: bool = False) -> Response:
    """Every value that can be traced or edited, in the order in which they are made. A memory's cannot be edited."""
    loaded = service.catalogue.load(model).model
    return json_reply(list((loaded.points_with_memory if with_memory else loaded.points).values()))


@router.post("/align", response_model=WordAlignment)
async def align(body: AlignRequest, request: Request, service: Served) -> Response:
    """Link the words of a sentence and of its translation. This is more accurate than raw attention."""
    translator = await service.translator(body.model, body.precision)
    return await service.run(
        request,
        lambda: translator.start_aligning([(body.source, body.target)], body.precision),
        lambda results: json_reply(results[0]),
        characters=len(body.source) + len(body.target),
    )
