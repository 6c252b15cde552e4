"""What the routes of Vitrail's own API share: the key, JSON in and JSON out."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, override

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import Field

from vitrail.app.errors import ERRORS
from vitrail.app.parsing import read_json
from vitrail.app.service import require_key
from vitrail.model.pipeline.results import to_json

ModelName = Annotated[str | None, Field(max_length=300, description="A name from /models, or NAME@EPOCH.")]
MemoryName = Annotated[str | None, Field(max_length=300, description="A name from /memories.")]


def json_reply(value: object) -> Response:
    """Replies are built from typed results, so they skip FastAPI's slow second validation."""
    return Response(to_json(value), media_type="application/json")


class _JsonRequest(Request):
    @override
    async def json(self) -> Any:
        return await read_json(self)


class _KeyedJsonRoute(APIRoute):
    @override
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def checked(request: Request) -> Response:
            require_key(request)
            # Every body here is JSON, whatever it is labelled: `curl -d` labels it a form.
            headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
            request.scope["headers"] = [*headers, (b"content-type", b"application/json")]
            return await handle(_JsonRequest(request.scope, request.receive))

        return checked


def api_router(tag: str) -> APIRouter:
    return APIRouter(tags=[tag], route_class=_KeyedJsonRoute, responses=ERRORS)
