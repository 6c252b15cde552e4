"""The application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any, override

import anyio
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.middleware.gzip import GZipMiddleware

from vitrail.app.errors import explain_errors
from vitrail.app.gate import Gate
from vitrail.app.routes import (
    explanation,
    files,
    inspection,
    libretranslate,
    memories,
    models,
    operations,
    pages,
    translation,
    units,
)
from vitrail.app.service import Service
from vitrail.app.settings import Settings
from vitrail.model.machine import keep_freed_memory

_DESCRIPTION = """A translator that you can see through.

Spans are `[start, end)` in code points, so JavaScript must index `[...text]`, not the string.
Indexes count from 0. An error is `{"error": "the cause"}`."""

_ROUTES = translation, files, inspection, explanation, units, models, memories, libretranslate, operations, pages


class _App(FastAPI):
    @override
    def openapi(self) -> dict[str, Any]:
        schema = super().openapi()
        if self.state.service.settings.api_key:
            schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
            schema["security"] = [{"key": []}]
        return schema


def create_app(settings: Settings | None = None) -> FastAPI:
    """Loads the default model, so a service that cannot translate never starts."""
    settings = settings or Settings()
    keep_freed_memory()
    service = Service(settings)
    model = service.catalogue.load(None).model
    model.engine(model.precision(None))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(service.downloads.tend)
            await anyio.lowlevel.checkpoint()
            yield
            tasks.cancel_scope.cancel()
        service.scheduler.close()

    app = _App(
        title="Vitrail",
        version=version("vitrail"),
        description=_DESCRIPTION,
        root_path=settings.root_path,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
    )
    app.state.service = service
    for routes in _ROUTES:
        app.include_router(routes.router)
    explain_errors(app)
    app.add_middleware(GZipMiddleware, minimum_size=16_000, compresslevel=1)
    app.add_middleware(Gate)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=["Retry-After", "Content-Disposition", "Vitrail-Left-Out", "Vitrail-Truncated"],
        )
    return app
