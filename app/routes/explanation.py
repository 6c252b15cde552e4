"""/attribute, /patch and /influence: why a translation is what it is."""

from collections.abc import Callable
from typing import Any

from fastapi import Request, Response
from pydantic import ConfigDict

from vitrail.app.routes.base import ModelName, api_router, json_reply
from vitrail.app.service import service_of
from vitrail.model.inspection.attribution import Attribution
from vitrail.model.inspection.influence import Influence
from vitrail.model.inspection.patching import Patching
from vitrail.model.pipeline.jobs import Job
from vitrail.model.pipeline.options import AttributionOptions, PatchingOptions, SubjectOptions
from vitrail.model.pipeline.translator import Translator

router = api_router("Explain")


class AttributionRequest(AttributionOptions):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "She is tall.", "step": 0, "rather_than": "Il"}]}
    )

    model: ModelName = None


class PatchingRequest(PatchingOptions):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": "I see a red car.", "other": "I see a red bus."}]}
    )

    model: ModelName = None


class InfluenceRequest(SubjectOptions):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "He has a red car."}]})

    model: ModelName = None


@router.post("/attribute", response_model=Attribution)
async def attribute(body: AttributionRequest, request: Request) -> Response:
    """How much each token that was read spoke for the token at a step, rather than for another."""
    return await _explain(request, body.model, Translator.start_attribution, body)


@router.post("/patch", response_model=Patching)
async def patch(body: PatchingRequest, request: Request) -> Response:
    """Where the difference between two sentences is carried, by layer and position."""
    return await _explain(request, body.model, Translator.start_patching, body)


@router.post("/influence", response_model=Influence)
async def influence(body: InfluenceRequest, request: Request) -> Response:
    """How far each prediction moves when one source token, or the whole source, is blanked."""
    return await _explain(request, body.model, Translator.start_influence, body)


async def _explain[Asked: SubjectOptions](
    request: Request, model: str | None, start: Callable[[Translator, Asked], Job[Any]], options: Asked
) -> Response:
    service = await service_of(request)
    translator = await service.translator(model, "float32")
    return await service.run(
        request, lambda: start(translator, options), json_reply, characters=len(options.text), heavy=True
    )
