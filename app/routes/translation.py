"""POST /translate and POST /translate/batch."""

from collections.abc import Callable
from dataclasses import dataclass

from anyio import to_thread
from fastapi import Request, Response
from pydantic import ConfigDict, Field

from vitrail.app.limits import MAX_SENTENCES, MAX_TEXTS
from vitrail.app.routes.base import MemoryName, ModelName, api_router, json_reply
from vitrail.app.service import service_of
from vitrail.model.checking import Items
from vitrail.model.pipeline.options import Options
from vitrail.model.pipeline.results import Translation

router = api_router("Translate")


class TranslateRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "I am cold."}]})

    text: str
    model: ModelName = None
    memory: MemoryName = None


class BatchRequest(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"texts": ["Good night!", "I am cold."], "include": []}]})

    texts: Items[str] = Field(max_length=MAX_TEXTS)
    model: ModelName = None
    memory: MemoryName = None


@dataclass
class BatchReply:
    results: list[Translation]


async def translate_texts[Reply](
    request: Request,
    model: str | None,
    memory: str | None,
    texts: list[str],
    options: Options,
    render: Callable[[list[Translation]], Reply],
) -> Reply:
    service = await service_of(request)  # directly, as solving a dependency is slow for this hot path
    translator = await service.translator(model, options.usable_precision)
    languages = translator.model.config.languages
    past = None if memory is None else await to_thread.run_sync(service.memories.open, memory, languages)
    return await service.run(
        request,
        lambda: translator.start(texts, options, MAX_SENTENCES, past),
        render,
        characters=sum(map(len, texts)),
        heavy=options.has_tensors or bool(options.examples) or len(texts) + len(options.glossary) > 100,
    )


@router.post("/translate", response_model=Translation)
async def translate(body: TranslateRequest, request: Request) -> Response:
    """Translate a text of any number of sentences and lines, keeping its layout."""
    return await translate_texts(
        request, body.model, body.memory, [body.text], body, lambda results: json_reply(results[0].fields())
    )


@router.post("/translate/batch", response_model=BatchReply)
async def translate_batch(body: BatchRequest, request: Request) -> Response:
    """Translate many texts. Each result is what `/translate` gives for that text alone."""

    def render(results: list[Translation]) -> Response:
        return json_reply({"results": [result.fields() for result in results]})

    return await translate_texts(request, body.model, body.memory, body.texts, body, render)
