"""Bodies into fields. A parser holds every thread while it runs, so whatever would make it slow is counted first."""

import binascii
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import orjson
from anyio import to_thread
from fastapi import HTTPException, Request
from starlette.datastructures import UploadFile

from vitrail.app import limits

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[{:,'))
_BARE_PERCENT = re.compile(rb"%(?![0-9A-Fa-f]{2})")


async def read_json(request: Request) -> Any:
    return await _parse(_json, await request.body())


async def read_form(request: Request) -> list[tuple[str, Any]]:
    if media_type(request) == "application/x-www-form-urlencoded":
        return await _parse(_urlencoded, await request.body())
    async with request.form(max_files=0, max_fields=limits.MAX_FIELDS, max_part_size=limits.MAX_BODY_BYTES) as form:
        return form.multi_items()


@dataclass(frozen=True)
class Upload:
    name: str  # without any folder, and fit to print
    content: bytes
    fields: dict[str, str]  # the others; the query wins over the form


async def read_upload(request: Request) -> Upload:
    async with request.form(max_files=1, max_fields=limits.MAX_FIELDS, max_part_size=limits.MAX_BODY_BYTES) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise HTTPException(422, "Send the file as the field 'file' of a multipart form.")
        name = "".join(filter(str.isprintable, re.split(r"[/\\]", file.filename or "")[-1]))[-200:]
        fields = {key: value for key, value in (*form.items(), *request.query_params.items()) if isinstance(value, str)}
        return Upload(name or "file", await file.read(), fields)


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


async def _parse[Parsed](parser: Callable[[bytes], Parsed], body: bytes) -> Parsed:
    return parser(body) if len(body) <= limits.SMALL_BODY_BYTES else await to_thread.run_sync(parser, body)


def _json(body: bytes) -> Any:
    """Unlike the standard library, orjson refuses lone surrogates, NaN and bottomless nesting."""
    if len(body) > limits.MAX_JSON_PARTS:
        _count_parts(body)
    try:
        return orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise HTTPException(422, f"The body is not valid JSON: {error}.") from None


def _count_parts(body: bytes) -> None:
    """Three bytes of JSON, `[],`, become eighty of Python."""
    marks = body.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
    if marks.count(b'"') > 2 * limits.MAX_JSON_PARTS:
        raise HTTPException(413, f"The body has more than {limits.MAX_JSON_PARTS:,} strings.")
    outside_strings = b"".join(marks.split(b'"')[::2])
    commas = outside_strings.count(b",")
    if commas >= limits.MAX_JSON_VALUES:
        raise HTTPException(413, f"The body has more than {limits.MAX_JSON_VALUES:,} values.")
    if len(outside_strings) - commas > limits.MAX_JSON_PARTS:
        raise HTTPException(413, f"The body has more than {limits.MAX_JSON_PARTS:,} lists, objects and keys.")


def _urlencoded(body: bytes) -> list[tuple[str, str]]:
    """What `urllib.parse.parse_qsl` gives, which makes several Python objects of each escape."""
    if body.count(b"&") >= limits.MAX_FIELDS:
        raise HTTPException(413, f"The form has more than {limits.MAX_FIELDS:,} fields.")
    body, bare = _BARE_PERCENT.subn(b"%25", body, limits.MAX_CHARACTERS + 1)
    if bare > limits.MAX_CHARACTERS:
        raise HTTPException(413, f"The form has more than {limits.MAX_CHARACTERS:,} characters.")
    fields = (field.partition(b"=") for field in body.split(b"&") if field)
    return [(_unescape(name), _unescape(value)) for name, _, value in fields]


def _unescape(text: bytes) -> str:
    """Quoted-printable is the same code with = for %, and its decoder is in C."""
    printable = text.replace(b"+", b" ").replace(b"=", b"=3D").replace(b"%", b"=")
    return binascii.a2b_qp(printable).decode(errors="replace")
