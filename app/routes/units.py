"""/units: one trace point over a served memory, or over some texts."""

from collections.abc import Callable
from typing import Self

from anyio import to_thread
from fastapi import Request, Response
from pydantic import ConfigDict, Field, JsonValue, model_validator

from vitrail.app.limits import MAX_TEXTS
from vitrail.app.routes.base import MemoryName, ModelName, api_router, json_reply
from vitrail.app.service import service_of
from vitrail.model.checking import Checked, Items
from vitrail.model.inspection.edits import Value
from vitrail.model.inspection.units import MAX_COUNT, Neighbours, Survey, TellingUnits, TopWords
from vitrail.model.pipeline.options import Sentence, Term

router = api_router("Units")

_TEXTS: JsonValue = ["She was happy.", "He is tired.", "They were late.", "We are here."]


class CorpusRequest(Checked):
    model: ModelName = None
    memory: MemoryName = None
    texts: Items[Sentence] | None = Field(None, max_length=MAX_TEXTS, description="In place of a memory.")
    point: str = Field("encoder.annotations", max_length=100)
    count: int = Field(10, ge=1, le=MAX_COUNT)

    @model_validator(mode="after")
    def _one_corpus(self) -> Self:
        if (self.memory is None) == (self.texts is None):
            raise ValueError("give either memory or texts")
        return self


class TopWordsRequest(CorpusRequest):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": _TEXTS, "unit": 7}]})

    unit: int = Field(ge=0)


class TellingRequest(CorpusRequest):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"texts": _TEXTS, "first": ["was", "were"], "second": ["is", "are"]}]}
    )

    first: Items[Term] = Field(max_length=10_000)
    second: Items[Term] = Field(max_length=10_000)


class NearestRequest(CorpusRequest):
    state: Items[Value] = Field(max_length=100_000, description="A row of the point, from a trace.")
    distinct: bool = Field(False, description="Let each word stand once.")


@router.post("/units/top-words", response_model=TopWords)
async def top_words(body: TopWordsRequest, request: Request) -> Response:
    """The words that give a unit its highest values, and its lowest."""
    return await _ask(request, body, lambda survey: survey.top_words(body.unit, body.count))


@router.post("/units/telling", response_model=TellingUnits)
async def telling_units(body: TellingRequest, request: Request) -> Response:
    """The units that best tell two sets of words apart."""
    return await _ask(request, body, lambda survey: survey.telling_units(body.first, body.second, body.count))


@router.post("/units/nearest", response_model=Neighbours)
async def nearest(body: NearestRequest, request: Request) -> Response:
    """The words whose states are most like a given one."""
    return await _ask(request, body, lambda survey: survey.nearest(body.state, body.count, distinct=body.distinct))


async def _ask(request: Request, body: CorpusRequest, question: Callable[[Survey], object]) -> Response:
    service = await service_of(request)
    translator = await service.translator(body.model, None)
    point, languages = translator.surveyed_point(body.point), translator.model.config.languages
    corpus = (
        body.texts or []
        if body.memory is None
        else await to_thread.run_sync(service.memories.open, body.memory, languages)
    )
    return await service.run(
        request,
        lambda: service.surveys.start(translator, corpus, point),
        lambda survey: json_reply(question(survey)),
        characters=sum(map(len, body.texts or ())),
        heavy=True,
    )
