"""Work that has been queued, and work that takes several turns in the queue."""

import weakref
from collections.abc import Callable, Generator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Job[Result]:
    """Await or cancel its future; `result` waits for it and builds the reply."""

    future: Future[list[Any]]
    build: Callable[[list[Any]], Result]

    @staticmethod
    def done[Later](result: Later) -> Job[Later]:
        future: Future[list[Any]] = Future()
        future.set_result([])
        return Job(future, lambda _: result)

    def result(self) -> Result:
        try:
            return self.build(self.future.result())
        finally:
            self.future.cancel()  # after Ctrl-C, the work stops

    def then[Later](self, finish: Callable[[Result], Later]) -> Job[Later]:
        return Job(self.future, lambda found: finish(self.build(found)))


type Stages[Result] = Generator[Job[Any], Any, Result]  # it yields jobs, and is sent each one's result


def in_stages[Result](stages: Stages[Result]) -> Job[Result]:
    """The first stage is queued at once, so it can refuse. Each later one is queued by whoever finished the last."""
    whole: Future[list[Any]] = Future()
    _follow(stages, whole, next(stages))
    return Job(whole, lambda found: found[0])


def _follow(stages: Stages[Any], whole: Future[list[Any]], job: Job[Any]) -> None:
    """No cycle of references may form, or a request's results would wait for the garbage collector."""
    stage, build = weakref.ref(job.future), job.build

    def stop(_: object) -> None:
        if future := stage():
            future.cancel()

    def go_on(future: Future[list[Any]]) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                if future.cancelled():
                    whole.cancel()
                else:
                    _follow(stages, whole, stages.send(build(future.result())))
            except StopIteration as end:
                whole.set_result([end.value])
            except Exception as error:
                whole.set_exception(error)

    whole.add_done_callback(stop)
    job.future.add_done_callback(go_on)
