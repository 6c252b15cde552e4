"""/health and /metrics."""

import os
from typing import Literal

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, REGISTRY, CollectorRegistry, generate_latest, multiprocess

from vitrail.app.errors import ERRORS
from vitrail.app.service import require_key

router = APIRouter(tags=["Operations"])


@router.get("/health")
async def health() -> dict[Literal["status"], Literal["ok"]]:
    """Answers once the default model is loaded. It needs no key."""
    return {"status": "ok"}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}, 401: ERRORS[401]})
def metrics(request: Request) -> Response:
    """Request counts and times, for Prometheus, summed over all workers."""
    require_key(request)
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)
