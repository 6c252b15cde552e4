"""Worker threads, one for each CPU, that every caller shares.

Each worker computes on its own thread alone: that is faster than splitting small products, and it makes results
repeatable. A free worker takes what is waiting, so a lone request waits for no batch to fill. Between its steps, long
work lets much shorter work go first, and stops if nobody wants it any more.
"""

import atexit
import functools
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vitrail.model.engines.engine import Pause
from vitrail.model.errors import BusyError
from vitrail.model.machine import cpu_count

type Work[Shared, Item, Result] = Callable[[Shared, list[Item], Pause], Sequence[Result]]

BATCH_COST = 1400  # about as many source tokens, decoded greedily
_LONG = 150  # a job that costs more is spread over the workers, and gives way to shorter ones
_SHORTER = 4  # by this factor
_SLICE = 0.05  # seconds for which a long job runs before it gives way again
_WAIT_FOR_EACH, _LONGEST_WAIT = 0.003, 0.06  # seconds


@dataclass(eq=False)
class _Job:
    kind: tuple[Work[Any, Any, Any], Any]  # the work, and what its items share
    costs: Sequence[int]
    total: int
    waiting: deque[tuple[int, Any]]  # place, item; the dearest first
    cost: int  # of what is waiting
    turn: int  # the most that it takes at once
    results: list[Any]
    unfinished: int
    future: Future[list[Any]]


type Batch = list[tuple[_Job, int, Any]]  # each item, with its job and its place there


class Scheduler:
    def __init__(self, workers: int | None = None, most_waiting: float = math.inf) -> None:
        self._most_waiting = most_waiting
        self._jobs: deque[_Job] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._running = 0  # jobs with items in a worker's hands
        self._workers = [threading.Thread(target=self._serve, daemon=True) for _ in range(workers or cpu_count())]
        for worker in self._workers:
            worker.start()
        atexit.register(self.close)

    def check_room(self) -> None:
        """No job counts for more than a quarter of the limit, or one alone could shut the others out."""
        most = self._most_waiting
        with self._changed:
            if self._waiting() < most:
                return
            if sum(min(job.cost, most / 4) for job in self._jobs if not job.future.done()) >= most:
                raise BusyError("Too much work is waiting; try again shortly.")

    def submit[Shared, Item, Result](
        self,
        work: Work[Shared, Item, Result],
        shared: Shared,
        items: Sequence[Item],
        costs: Sequence[int],
        *,
        has_begun: bool = False,
    ) -> Future[list[Result]]:
        """Have `work` done on batches of the items. Jobs whose `work` and `shared` are equal may share a batch.

        Cancelling the future drops whatever has not begun, and stops the rest when it next pauses. The next
        stage of a request that `has_begun` is never refused.
        """
        future: Future[list[Result]] = Future()
        if not items:
            future.set_result([])
            return future
        total = sum(costs)
        turns = -(-total // (BATCH_COST * len(self._workers))) * len(self._workers)
        waiting = deque(sorted(enumerate(items), key=lambda entry: -costs[entry[0]]))
        turn = max(_LONG, total // turns)
        job = _Job((work, shared), costs, total, waiting, total, turn, [None] * len(items), len(items), future)
        with self._changed:
            if not has_begun:
                self.check_room()
            self._jobs.append(job)
            self._changed.notify_all()
        return future

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in self._jobs:
                job.future.cancel()
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _serve(self) -> None:
        answered = 0
        while batch := self._take(answered):
            answered = self._run(batch)
            del batch  # or an idle worker would keep a whole request alive

    def _take(self, answered: int) -> Batch:
        """Wait for work. An empty batch means that the scheduler has closed."""
        with self._changed:
            share = self._share()
            self._running -= answered
            if answered > 1:
                # Callers who were answered together tend to come back together. Without a moment's wait,
                # the first of them would get a batch to itself, and a whole worker.
                self._changed.wait_for(
                    lambda: self._closed or len(self._jobs) >= share or self._waiting() >= BATCH_COST,
                    min(_LONGEST_WAIT, _WAIT_FOR_EACH * answered),
                )
            while not self._closed:
                if not self._jobs:
                    self._changed.wait()
                elif self._jobs[0].future.done():
                    self._jobs.popleft()
                else:
                    return self._fill(self._jobs[0], room=max(share, self._share()))
            return []

    def _waiting(self) -> int:
        return sum(job.cost for job in self._jobs)

    def _share(self) -> int:
        """Of the jobs in hand, for one worker."""
        return -(-(len(self._jobs) + self._running) // len(self._workers))

    def _fill(self, first: _Job, room: int, budget: int = BATCH_COST) -> Batch:
        """A job's turn, topped up with whole jobs of the same kind, to at most `room` jobs."""
        self._jobs.remove(first)
        self._running += 1
        batch, spent = _draw(first, first.turn)
        if first.waiting:
            self._jobs.append(first)
            return batch
        for job in list(self._jobs):
            if room > 1 and job.kind == first.kind and spent + job.cost <= budget and not job.future.done():
                room, self._running = room - 1, self._running + 1
                self._jobs.remove(job)
                more, cost = _draw(job, job.cost)
                batch, spent = batch + more, spent + cost
        return batch

    def _run(self, batch: Batch) -> int:
        """Returns how many jobs shared the batch."""
        jobs = list(dict.fromkeys(job for job, _, _ in batch))
        work, shared = jobs[0].kind
        try:
            results = work(shared, [item for _, _, item in batch], self._pause_for(jobs))
        except CancelledError:
            for job in jobs:
                job.future.cancel()
        except Exception as error:
            if len(jobs) > 1:  # one caller's fault must not fail the others
                for job in jobs:
                    self._run([entry for entry in batch if entry[0] is job])
            else:
                with suppress(InvalidStateError):
                    jobs[0].future.set_exception(error)
        else:
            with self._changed:
                for (job, place, _), result in zip(batch, results, strict=True):
                    job.results[place] = result
                    job.unfinished -= 1
                finished = [job for job in jobs if not job.unfinished]
            for job in finished:
                with suppress(InvalidStateError):  # cancelled meanwhile
                    job.future.set_result(job.results)
        return len(jobs)

    def _pause_for(self, jobs: list[_Job]) -> Pause:
        longest, due = max(job.total for job in jobs), time.monotonic() + _SLICE

        def pause() -> None:
            nonlocal due
            if time.monotonic() < due:
                return
            if self._closed or all(job.future.done() for job in jobs):
                raise CancelledError
            if longest > _LONG:
                self._give_way(min(longest, BATCH_COST) // _SHORTER)
            due = time.monotonic() + _SLICE

        return pause

    def _give_way(self, most: int) -> None:
        """Run one batch of the cheapest jobs, here and now. Each level of this has cheaper jobs, so it ends."""
        with self._changed:
            first = min((job for job in self._jobs if not job.future.done()), key=lambda job: job.total, default=None)
            if first is None or first.total > most:
                return
            batch = self._fill(first, len(self._jobs), most)
        answered = self._run(batch)
        with self._changed:
            self._running -= answered


def _draw(job: _Job, budget: int) -> tuple[Batch, int]:
    drawn, spent = [], 0
    while job.waiting and spent < budget:
        place, item = job.waiting.popleft()
        drawn.append((job, place, item))
        spent += job.costs[place]
    job.cost -= spent
    return drawn, spent


@functools.cache
def shared_scheduler() -> Scheduler:
    return Scheduler()


if hasattr(os, "register_at_fork"):  # a forked child inherits the scheduler but not its threads
    os.register_at_fork(after_in_child=shared_scheduler.cache_clear)
