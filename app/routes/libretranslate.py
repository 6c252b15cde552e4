"""The LibreTranslate protocol, for clients that take /libretranslate/ as their base URL."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, TypeVar

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from vitrail.app.errors import LIBRETRANSLATE, documented
from vitrail.app.limits import MAX_TEXTS
from vitrail.app.parsing import media_type, read_form, read_json
from vitrail.app.routes.base import json_reply
from vitrail.app.routes.translation import translate_texts
from vitrail.app.service import Served, Service, bearer_key
from vitrail.model.checking import Items
from vitrail.model.errors import InputError, first_problem
from vitrail.model.pipeline.options import MAX_BEAM, Options
from vitrail.model.pipeline.results import Translation
from vitrail.model.text.detection import detect
from vitrail.model.text.languages.codes import language_name

_ERRORS = {400: "The request cannot be served.", 403: "The API key is wrong.", 503: "The service is busy."}
router = APIRouter(prefix=LIBRETRANSLATE, tags=["LibreTranslate"], responses=documented(_ERRORS))

Fields = TypeVar("Fields", bound="DetectFields")
_SURE = 90  # percent; with less, `auto` assumes a language that can be translated


class DetectFields(BaseModel):
    q: Annotated[str, Field(min_length=1)] | Annotated[Items[str], Field(min_length=1, max_length=MAX_TEXTS)]
    api_key: str | None = None

    @property
    def texts(self) -> list[str]:
        return self.q if isinstance(self.q, list) else [self.q]


class TranslateFields(DetectFields):
    source: str = Field(min_length=1, max_length=20)
    target: str = Field(min_length=1, max_length=20)
    format: Annotated[Literal["text", "html"], BeforeValidator(lambda value: value or "text")] = "text"
    alternatives: Annotated[int, BeforeValidator(lambda value: value or 0), Field(lt=MAX_BEAM)] = 0


def _body(fields: type[BaseModel], example: dict[str, str]) -> dict[str, Any]:
    return {
        "requestBody": {"content": {"application/json": {"schema": fields.model_json_schema(), "example": example}}}
    }


async def _read(kind: type[Fields], request: Request, service: Service) -> Fields:
    if media_type(request).endswith("json"):
        given = await read_json(request)
    else:  # the query wins over the form, and the first of a repeated key wins
        given = dict(reversed([*request.query_params.multi_items(), *await read_form(request)]))
    try:
        fields = kind.model_validate(given)
    except ValidationError as error:
        raise InputError(f"Invalid request: {first_problem(error)}.") from None
    key = fields.api_key or bearer_key(request)
    if not service.accepts(key):
        raise (
            HTTPException(403, "The API key is wrong.") if key else HTTPException(400, "This service needs an api_key.")
        )
    return fields


def _detection(text: str, languages: set[str]) -> list[dict[str, Any]]:
    return [{"confidence": percent, "language": code} for code, percent in detect(text, languages)]


def _sources(texts: list[str], target: str, pairs: Collection[tuple[str, str]]) -> list[dict[str, Any]]:
    """Each text's language. One that says too little takes the whole list's, if that is also its own best guess."""
    languages = {code for pair in pairs for code in pair}
    whole = _detection(" ".join(texts), languages)[0]

    def source(text: str) -> dict[str, Any]:
        ranking = _detection(text, languages)
        if whole["confidence"] >= _SURE > ranking[0]["confidence"] and whole["language"] == ranking[0]["language"]:
            return whole
        usable = (each for each in ranking if each["confidence"] >= _SURE or (each["language"], target) in pairs)
        return next(usable, ranking[0])

    return [source(text) for text in texts]


@router.post("/translate", openapi_extra=_body(TranslateFields, {"q": "I am cold.", "source": "en", "target": "fr"}))
async def translate(request: Request, service: Served) -> Response:
    """Fields come as JSON, as a form or in the query string."""
    fields, pairs = (await _read(TranslateFields, request, service), await to_thread.run_sync(service.catalogue.pairs))
    target, texts = fields.target.lower(), fields.texts
    columns: dict[str, list[Any]] = {"translatedText": list(texts)}
    sources = [fields.source.lower()] * len(texts)
    if sources[0] == "auto":
        columns["detectedLanguage"] = await to_thread.run_sync(_sources, texts, target, pairs)
        sources = [each["language"] for each in columns["detectedLanguage"]]
    for source in dict.fromkeys(sources):
        if (source, target) not in pairs and not (source == target and any(source in pair for pair in pairs)):
            served = ", ".join(f"{first} to {second}" for first, second in pairs)
            raise InputError(f"No model translates from '{source}' to '{target}'; this service has {served}.")

    wanted = max(0, fields.alternatives) if fields.format == "text" else 0
    options = Options(format=fields.format, alternatives=wanted, include=[])
    alternatives: list[list[str]] = [[] for _ in texts]
    for source in dict.fromkeys(each for each in sources if (each, target) in pairs):
        places = [place for place, each in enumerate(sources) if each == source]
        results = await translate_texts(
            request,
            pairs[source, target],
            service.settings.libretranslate_memory,
            [texts[place] for place in places],
            options,
            _render,
        )
        for place, result in zip(places, results, strict=True):
            columns["translatedText"][place], alternatives[place] = result
    if fields.alternatives > 0:
        columns["alternatives"] = alternatives
    return json_reply(columns if isinstance(fields.q, list) else {key: each[0] for key, each in columns.items()})


def _render(results: list[Translation]) -> list[tuple[str, list[str]]]:
    return [(each.translation, each.whole_alternatives()) for each in results]


@router.post("/detect", openapi_extra=_body(DetectFields, {"q": "Il fait froid."}))
async def detect_language(request: Request, service: Served) -> Response:
    """Which of the served languages a text is in, likeliest first."""
    fields, pairs = (await _read(DetectFields, request, service), await to_thread.run_sync(service.catalogue.pairs))
    ranking = await to_thread.run_sync(_detection, " ".join(fields.texts), {code for pair in pairs for code in pair})
    return json_reply([ranking[0], *(each for each in ranking[1:] if each["confidence"] >= 1)])


@router.get("/languages")
def list_languages(service: Served) -> list[dict[str, str | list[str]]]:
    pairs = service.catalogue.pairs()
    return [
        {
            "code": code,
            "name": language_name(code),
            "targets": sorted(second for first, second in pairs if first == code),
        }
        for code in sorted({code for pair in pairs for code in pair})
    ]
