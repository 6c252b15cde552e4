"""Work that has been queued, and work that takes several turns in the queue."""

from collections.abc import Callable, Generator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Result = TypeVar("Result")
Later = TypeVar("Later")


@dataclass(frozen=True)
class Job(Generic[Result]):
    """Await or cancel its future; `result` waits for it and builds the reply."""

    future: Future[list[Any]]
    build: Callable[[list[Any]], Result]

    @staticmethod
    def done(result: Later) -> "Job[Later]":
        future: Future[list[Any]] = Future()
        future.set_result([])
        return Job(future, lambda _: result)

    def result(self) -> Result:
        try:
            return self.build(self.future.result())
        finally:
            self.future.cancel()  # after Ctrl-C, the work stops

    def then(self, finish: Callable[[Result], Later]) -> "Job[Later]":
        return Job(self.future, lambda found: finish(self.build(found)))


Stages = Generator[Job[Any], Any, Result]  # it yields jobs, and is sent each one's result


def in_stages(stages: Stages[Result]) -> Job[Result]:
    """The first stage is queued at once, so it can refuse. Each later one is queued by whoever finished the last."""
    whole: Future[list[Any]] = Future()

    def follow(job: Job[Any]) -> None:
        whole.add_done_callback(lambda _: job.future.cancel())
        job.future.add_done_callback(lambda _: go_on(job))

    def go_on(job: Job[Any]) -> None:
        with suppress(InvalidStateError):  # cancelled meanwhile
            try:
                if job.future.cancelled():
                    whole.cancel()
                else:
                    follow(stages.send(job.result()))
            except StopIteration as end:
                whole.set_result([end.value])
            except Exception as error:
                whole.set_exception(error)

    follow(next(stages))
    return Job(whole, lambda found: found[0])
