"""vitrail serve"""

import os
import socket
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from vitrail.model.errors import InputError, first_problem
from vitrail.model.machine import loading_for_good

if TYPE_CHECKING:
    from fastapi import FastAPI

    from vitrail.app.settings import Settings


def serve(
    host: Annotated[str | None, Option(help="By default 127.0.0.1, so only this machine can connect.")] = None,
    port: Annotated[int | None, Option(help="By default 8000.")] = None,
    models: Annotated[Path | None, Option(metavar="DIR", help="Also serve each model folder in DIR.")] = None,
    memories: Annotated[Path | None, Option(metavar="DIR", help="Serve each file in DIR as a memory.")] = None,
    libretranslate_memory: Annotated[
        str | None, Option(metavar="NAME", help="The memory for LibreTranslate clients.")
    ] = None,
    downloads: Annotated[
        Path | None, Option(metavar="DIR", help="Where LibreTranslate clients' files wait; replicas must share it.")
    ] = None,
    default_model: Annotated[str | None, Option(metavar="NAME", help="By default en-fr.")] = None,
    device: Annotated[Literal["cpu", "cuda"] | None, Option(help="By default cpu. CUDA computes in float32.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Processes; they share out the CPUs.")] = None,
    root_path: Annotated[str | None, Option(help="The prefix under which a proxy serves it.")] = None,
    cors_origins: Annotated[str | None, Option(help="Web origins that may call it, with commas between.")] = None,
) -> None:
    """Serve the API and the inspection page.

    Each option is also a variable, such as VITRAIL_DEFAULT_MODEL. Set VITRAIL_API_KEY to require a key.
    """
    given: dict[str, Any] = {name: value for name, value in locals().items() if value is not None}

    import uvicorn
    from pydantic import ValidationError

    from vitrail.app.memories import MemoryFolder
    from vitrail.app.protocol import LimitedHead
    from vitrail.app.settings import Settings

    try:
        settings = Settings(**given)
    except ValidationError as error:
        raise InputError(f"Invalid setting: {first_problem(error)}.") from None
    _check_address(settings.host, settings.port)
    if settings.libretranslate_memory:
        MemoryFolder(settings.memories).find(settings.libretranslate_memory)
    # Uvicorn's access log would hold query strings. Idle connections outlast a proxy's, so that it closes first.
    server: dict[str, Any] = {"host": settings.host, "port": settings.port, "access_log": False, "ws": "none"}
    server |= {"timeout_keep_alive": 75, "http": LimitedHead, "proxy_headers": False}

    if settings.workers == 1:
        return uvicorn.run(load_app(settings), **server)

    from vitrail.app.catalogue import Catalogue

    # Fail once, not in each worker.
    Catalogue(settings.models, settings.default_model, device=settings.device).entry(settings.default_model)
    with (
        tempfile.TemporaryDirectory(prefix="vitrail-metrics-") as metrics,
        tempfile.TemporaryDirectory(prefix="vitrail-downloads-") as shared,
    ):
        given["downloads"] = settings.downloads or shared
        os.environ.update({f"VITRAIL_{name.upper()}": str(value) for name, value in given.items()})
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics
        return uvicorn.run(
            f"{__name__}:load_app",
            factory=True,
            workers=settings.workers,
            timeout_worker_healthcheck=60,
            **server,
        )


def load_app(settings: Settings | None = None) -> FastAPI:
    with loading_for_good():
        from vitrail.app.main import create_app

        return create_app(settings)


def _check_address(host: str, port: int) -> None:
    try:
        family, *_ = socket.getaddrinfo(host, port)[0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
