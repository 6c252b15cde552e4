"""What every route needs: models by name, and jobs run without blocking the event loop."""

import asyncio
import secrets
from collections.abc import Callable
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

from vitrail.app import limits
from vitrail.app.catalogue import Catalogue
from vitrail.app.downloads import Downloads
from vitrail.app.memories import MemoryFolder
from vitrail.app.settings import Settings
from vitrail.app.surveys import Surveys
from vitrail.model.errors import TooLargeError
from vitrail.model.machine import cpu_count
from vitrail.model.pipeline.jobs import Job
from vitrail.model.pipeline.scheduler import Scheduler
from vitrail.model.pipeline.translator import Translator
from vitrail.model.store.config import Precision

_LIGHT = 1000  # characters: less than this is prepared faster than it could be handed to a thread


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.scheduler = Scheduler(max(1, cpu_count() // settings.workers), limits.MAX_WAITING_TOKENS)
        self.catalogue = Catalogue(settings.models, settings.default_model, self.scheduler, settings.device)
        self.memories = MemoryFolder(settings.memories)
        self.surveys = Surveys()
        self.downloads = Downloads(settings.downloads)
        self._heavy_work = CapacityLimiter(2)
        self._just_checked: dict[str | None, Translator] = {}

    def accepts(self, key: str | None) -> bool:
        wanted = self.settings.api_key
        offered = (key or "").encode(errors="replace")
        return wanted is None or secrets.compare_digest(offered, wanted.get_secret_value().encode())

    async def translator(self, name: str | None, precision: Precision | None) -> Translator:
        """With that engine built. The first time can take many seconds, which no other request should wait for."""
        translator = await self._current(name)
        if not translator.model.is_ready(precision):
            await to_thread.run_sync(translator.model.engine, translator.model.precision(precision))
        return translator

    async def _current(self, name: str | None) -> Translator:
        """One look at the disk serves a whole turn of the event loop, whose requests all arrived before it."""
        if translator := self._just_checked.get(name):
            return translator
        if translator := self.catalogue.ready(name):
            self._just_checked[name] = translator
            asyncio.get_running_loop().call_soon(self._just_checked.clear)
            return translator
        return await to_thread.run_sync(self.catalogue.load, name)

    async def run[Result, Reply](
        self,
        request: Request,
        start: Callable[[], Job[Result]],
        render: Callable[[Result], Reply],
        *,
        characters: int,
        heavy: bool = False,
    ) -> Reply:
        """Queue a job and render its result. If the client leaves meanwhile, the job is dropped."""
        if characters > limits.MAX_CHARACTERS:
            raise TooLargeError(f"The text has {characters:,} characters; the limit is {limits.MAX_CHARACTERS:,}.")

        def checked_start() -> Job[Result]:
            self.scheduler.check_room()
            return start()

        heavy = heavy or characters > _LIGHT
        job = await self._call(checked_start, heavy)
        finished = asyncio.wrap_future(job.future)
        watch = asyncio.create_task(_cancel_on_leaving(request, finished))
        try:
            await finished
        except asyncio.CancelledError:
            if watch.done():
                raise ClientDisconnect from None
            raise
        finally:
            watch.cancel()
        return await self._call(lambda: render(job.result()), heavy)

    async def _call[Result](self, function: Callable[[], Result], heavy: bool) -> Result:
        return await to_thread.run_sync(function, limiter=self._heavy_work) if heavy else function()


async def _cancel_on_leaving(request: Request, work: asyncio.Future[Any]) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
    work.cancel()


async def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(service_of)]


def bearer_key(request: Request) -> str | None:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None


def require_key(request: Request) -> None:
    if not request.app.state.service.accepts(bearer_key(request)):
        message = "This service needs its API key, as the header 'Authorization: Bearer KEY'."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
