"""Every failure as {"error": "one sentence that names the cause"}."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from vitrail.app.limits import RETRY_AFTER_SECONDS
from vitrail.model.errors import BusyError, ModelError, TooLargeError, UnknownMemoryError, VitrailError

LIBRETRANSLATE = "/libretranslate"
_STATUS = {TooLargeError: 413, ModelError: 404, UnknownMemoryError: 404, BusyError: 503}
_CLIENT_LEFT = 499


class Problem(BaseModel):
    error: str


def documented(meanings: Mapping[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": meaning} for status, meaning in meanings.items()}


ERRORS = documented(
    {
        401: "The API key is missing or wrong.",
        404: "The model is unknown, or its folder is unusable.",
        413: "The request or its reply is past a size limit.",
        422: "A field is invalid or unknown.",
        503: "The service is busy; see Retry-After.",
    }
)


def problem(path: str, status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    if status in (413, 422) and f"{LIBRETRANSLATE}/" in path:
        status = 400  # that protocol has one status for both
    retry = {"Retry-After": str(RETRY_AFTER_SECONDS)} if status == 503 else {}
    return JSONResponse({"error": message.encode(errors="replace").decode()}, status, {**retry, **(headers or {})})


async def _explain(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, HTTPException):
        return problem(path, error.status_code, error.detail, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        field = ".".join(str(part)[:60] for part in first["loc"][1:] if "[" not in str(part)) or "The request body"
        message = "this field is unknown" if first["type"] == "extra_forbidden" else first["msg"]
        status = 413 if first["type"] in ("too_long", "string_too_long") else 422
        return problem(path, status, f"{field}: {message.removeprefix('Value error, ')}.")
    if isinstance(error, ClientDisconnect):
        return Response(status_code=_CLIENT_LEFT)
    return problem(path, next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 422), str(error))


def explain_errors(app: FastAPI) -> None:
    for kind in (VitrailError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _explain)
