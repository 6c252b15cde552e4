"""The LibreTranslate protocol, for clients that take /libretranslate/ as their base URL."""

from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import quote

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, field_validator

from vitrail.app.errors import LIBRETRANSLATE, documented
from vitrail.app.limits import MAX_CHARACTERS, MAX_TEXTS
from vitrail.app.parsing import media_type, read_form, read_json, read_upload
from vitrail.app.routes.base import json_reply
from vitrail.app.routes.files import FILE_REPLY, FileFields, attachment, translate_upload, upload_body
from vitrail.app.routes.operations import health
from vitrail.app.routes.translation import translate_texts
from vitrail.app.service import Served, Service, bearer_key
from vitrail.model.checking import Items
from vitrail.model.errors import InputError, first_problem
from vitrail.model.formats.registry import SUFFIXES
from vitrail.model.pipeline.options import MAX_BEAM, Options
from vitrail.model.pipeline.results import Translation
from vitrail.model.text.detection import detect
from vitrail.model.text.languages.codes import language_name

_ERRORS = {400: "The request cannot be served.", 403: "The API key is wrong.", 503: "The service is busy."}
router = APIRouter(prefix=LIBRETRANSLATE, tags=["LibreTranslate"], responses=documented(_ERRORS))

_SURE = 90  # percent; with less, `auto` assumes a language that can be translated


class KeyFields(BaseModel):
    api_key: str | None = None


class PairFields(KeyFields):
    source: str = Field(min_length=1, max_length=20)
    target: str = Field(min_length=1, max_length=20)


class DetectFields(KeyFields):
    q: str | Annotated[Items[str], Field(max_length=MAX_TEXTS)]

    @field_validator("q", mode="wrap")
    @classmethod
    def _one_cause(cls, given: object, check: Callable[[object], str | list[str]]) -> str | list[str]:
        """Pydantic would name each side of the union."""
        with suppress(ValidationError):
            if q := check(given):
                return q
        raise ValueError(f"give a text, or a list of 1 to {MAX_TEXTS:,} texts")

    @property
    def texts(self) -> list[str]:
        return self.q if isinstance(self.q, list) else [self.q]


class TranslateFields(PairFields, DetectFields):
    format: Annotated[Literal["text", "html"], BeforeValidator(lambda value: value or "text")] = "text"
    alternatives: Annotated[int, BeforeValidator(lambda value: value or 0), Field(lt=MAX_BEAM)] = 0


def _body(fields: type[BaseModel], example: dict[str, str]) -> dict[str, Any]:
    return {
        "requestBody": {"content": {"application/json": {"schema": fields.model_json_schema(), "example": example}}}
    }


async def _read[Fields: KeyFields](kind: type[Fields], request: Request, service: Service) -> Fields:
    if media_type(request).endswith("json"):
        given = await read_json(request)
    else:  # the query wins over the form, and the first of a repeated key wins
        given = dict(reversed([*request.query_params.multi_items(), *await read_form(request)]))
    return _admit(kind, given, request, service)


def _admit[Fields: KeyFields](kind: type[Fields], given: object, request: Request, service: Service) -> Fields:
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
        if not (source == target and any(source in pair for pair in pairs)):
            _model_for(source, target, pairs)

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


def _model_for(source: str, target: str, pairs: dict[tuple[str, str], str]) -> str:
    if (source, target) not in pairs:
        served = ", ".join(f"{first} to {second}" for first, second in pairs)
        raise InputError(f"No model translates from '{source}' to '{target}'; this service has {served}.")
    return pairs[source, target]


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


@router.post("/translate_file", openapi_extra=upload_body(PairFields.model_json_schema()))
async def translate_file(request: Request, service: Served) -> dict[Literal["translatedFileUrl"], str]:
    """The translation waits for half an hour at an address that cannot be guessed."""
    upload = await read_upload(request)
    fields, pairs = (
        _admit(PairFields, upload.fields, request, service),
        await to_thread.run_sync(service.catalogue.pairs),
    )
    source, target = fields.source.lower(), fields.target.lower()
    if source == "auto":  # among those that can be translated, since a file's own syntax may look like English
        usable = [pair for pair in pairs if pair[1] == target] or list(pairs)
        sample = upload.content[:20_000].decode(errors="ignore")
        source = (await to_thread.run_sync(_detection, sample, {first for first, _ in usable}))[0]["language"]
    settings = FileFields(model=_model_for(source, target, pairs), memory=service.settings.libretranslate_memory)

    def keep(content: bytes, name: str, _: object) -> str:
        url = request.url_for("download_file", token=service.downloads.keep(content), name=quote(name, safe=""))
        return str(url.replace(scheme="https") if request.headers.get("x-forwarded-proto") == "https" else url)

    return {"translatedFileUrl": await translate_upload(request, upload, settings, keep)}


@router.get(
    "/download_file/{token}/{name}",
    response_class=Response,
    responses=FILE_REPLY | documented({404: "It has expired."}),
)
def download_file(token: str, name: str, service: Served) -> Response:
    """The address is the key, so it needs no other."""
    if (content := service.downloads.fetch(token)) is None:
        raise HTTPException(404, "There is no such file; it may have expired.")
    return attachment(content, name)


@router.get("/frontend/settings")
def frontend_settings(service: Served) -> dict[str, Any]:
    pair, has_key = (
        service.catalogue.entry(service.catalogue.default).config.languages,
        service.settings.api_key is not None,
    )
    source, target = ({"code": code, "name": language_name(code)} for code in pair)
    return {
        "charLimit": MAX_CHARACTERS,
        "frontendTimeout": 500,
        "apiKeys": has_key,
        "keyRequired": has_key,
        "suggestions": False,
        "filesTranslation": True,
        "supportedFilesFormat": list(SUFFIXES),
        "language": {"source": source, "target": target},
    }


@router.get("/spec")
def spec(request: Request) -> dict[str, Any]:
    """This protocol's part of /openapi.json. Clients know a LibreTranslate server by its title."""
    whole = request.app.openapi()
    paths = {
        path.removeprefix(LIBRETRANSLATE): each
        for path, each in whole["paths"].items()
        if path.startswith(f"{LIBRETRANSLATE}/")
    }
    info = whole["info"] | {"title": "LibreTranslate", "description": "The LibreTranslate protocol, served by Vitrail."}
    return {
        "openapi": whole["openapi"],
        "info": info,
        "servers": [{"url": "."}],
        "paths": paths,
        "components": whole["components"],
    }


router.get("/health", name="libretranslate_health")(health)
