"""POST /translate/file."""

from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import quote

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import Field, Json

from vitrail.app import limits
from vitrail.app.errors import ERRORS
from vitrail.app.parsing import Upload, read_upload
from vitrail.app.routes.base import MemoryName, ModelName
from vitrail.app.service import require_key, service_of
from vitrail.model.checking import Checked, checked
from vitrail.model.errors import TooLargeError
from vitrail.model.formats.registry import Format, format_of, read_document, read_text, with_mark_of
from vitrail.model.pipeline.documents import TranslatedFile
from vitrail.model.pipeline.jobs import Job
from vitrail.model.pipeline.options import Beam, Options
from vitrail.model.store.config import Precision

router = APIRouter(tags=["Translate"], responses=ERRORS)

FILE_REPLY: dict[int | str, dict[str, Any]] = {200: {"content": {"application/octet-stream": {}}}}


class FileFields(Checked):
    format: Format | None = Field(None, description="By default, the suffix of the file's name says.")
    model: ModelName = None
    memory: MemoryName = None
    beam: Beam = 1
    precision: Precision | None = None
    glossary: Annotated[Json[Any], Field(description="As in /translate, in JSON.")] = None
    examples: Annotated[Json[Any], Field(description="As in /translate, in JSON.")] = None


def upload_body(fields: dict[str, Any]) -> dict[str, Any]:
    """For OpenAPI, given the schema of the fields beside the file."""
    file = {"file": {"type": "string", "format": "binary"}}
    schema = fields | {"properties": file | fields["properties"], "required": ["file", *fields.get("required", ())]}
    return {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}}


async def translate_upload[Reply](
    request: Request, upload: Upload, fields: FileFields, render: Callable[[bytes, str, TranslatedFile], Reply]
) -> Reply:
    """`render` is given the translated file's bytes and a name for it."""
    service, format = await service_of(request), fields.format or format_of(upload.name)
    given = {name: getattr(fields, name) for name in ("beam", "precision", "glossary", "examples")}
    options = checked(Options, {name: value for name, value in given.items() if value is not None} | {"include": []})
    translator = await service.translator(fields.model, options.precision)
    languages = translator.model.config.languages
    memory = (
        None if fields.memory is None else await to_thread.run_sync(service.memories.open, fields.memory, languages)
    )

    def start() -> Job[TranslatedFile]:
        text = read_text(upload.content, upload.name)
        # Most of a catalogue is comments and finished entries, which cost little.
        _check_length(len(text) * (format not in ("po", "xliff")))
        document = read_document(text, upload.name, format, languages)
        _check_length(sum(len(passage.marked.original) for passage in document.passages) * (format != "html"))
        return translator.start_document(document, options, limits.MAX_SENTENCES, memory)

    def finish(result: TranslatedFile) -> Reply:
        path = PurePosixPath(upload.name)
        name = f"{path.stem}.{languages[1]}{'.po' if path.suffix.lower() == '.pot' else path.suffix}"
        return render(with_mark_of(upload.content, result.text), name, result)

    return await service.run(request, start, finish, characters=0, heavy=True)


def attachment(content: bytes, name: str) -> Response:
    """A browser must save it, and never show it: it may be a user's HTML."""
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "X-Content-Type-Options": "nosniff",
    }
    return Response(content, 200, headers, "application/octet-stream")


def _check_length(characters: int) -> None:
    if characters > limits.MAX_CHARACTERS:
        raise TooLargeError(
            f"The file has {characters:,} characters to translate; the limit is {limits.MAX_CHARACTERS:,}."
        )


@router.post(
    "/translate/file",
    response_class=Response,
    responses=FILE_REPLY,
    openapi_extra=upload_body(FileFields.model_json_schema()),
)
async def translate_file(request: Request) -> Response:
    """Translate a file, and get the file back. `Vitrail-Left-Out` lists the lines of any passages left as they were."""
    require_key(request)
    upload = await read_upload(request)

    def render(content: bytes, name: str, result: TranslatedFile) -> Response:
        reply = attachment(content, name)
        reply.headers["Vitrail-Left-Out"] = ",".join(map(str, result.left_out[:100]))
        reply.headers["Vitrail-Truncated"] = str(result.truncated).lower()
        return reply

    return await translate_upload(request, upload, checked(FileFields, upload.fields), render)
