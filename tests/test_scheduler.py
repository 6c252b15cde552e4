import gc
import threading
import time
import weakref
from concurrent.futures import Future

import pytest

from vitrail.model.errors import BusyError
from vitrail.model.pipeline.jobs import Job, in_stages
from vitrail.model.pipeline.scheduler import Scheduler


class Work:
    """Doubles numbers, and holds its first batch until it is released."""

    def __init__(self):
        self.batches, self.started, self.released = [], threading.Event(), threading.Event()

    def __call__(self, shared, items, pause):
        self.batches.append(items)
        self.started.set()
        assert self.released.wait(30)
        return [2 * item + 0 // item for item in items]


@pytest.fixture
def held():
    scheduler, work = Scheduler(workers=1, most_waiting=1_000_000), Work()
    scheduler.submit(work, None, [99], [1])
    work.started.wait(30)
    yield scheduler, work
    work.released.set()
    scheduler.close()


def test_waiting_requests_share_a_batch_and_keep_their_order(held):
    scheduler, work = held
    futures = [scheduler.submit(work, None, [1, 2], [5, 9]), scheduler.submit(work, None, [3], [5])]
    work.released.set()
    assert [future.result() for future in futures] == [[2, 4], [6]]
    assert sorted(work.batches[1]) == [1, 2, 3]


def test_a_short_request_waits_for_one_turn_of_a_long_one(held):
    scheduler, work = held
    long, short = scheduler.submit(work, None, [1] * 1000, [30] * 1000), scheduler.submit(work, None, [7], [30])
    work.released.set()
    assert (long.result(), short.result()) == ([2] * 1000, [14])
    assert work.batches[2] == [7]


def test_cancelled_work_is_dropped(held):
    scheduler, work = held
    scheduler.submit(work, None, [1] * 50, [30] * 50).cancel()
    last = scheduler.submit(work, None, [7], [30])
    work.released.set()
    assert last.result() == [14]
    assert work.batches == [[99], [7]]


def test_one_requests_failure_spares_the_others_in_its_batch(held):
    scheduler, work = held
    bad, good = scheduler.submit(work, None, [0], [1]), scheduler.submit(work, None, [4], [1])
    work.released.set()
    assert good.result() == [8]
    assert isinstance(bad.exception(), ZeroDivisionError)


class Endless:
    """Pauses again and again, and ends only when it is told to."""

    def __init__(self):
        self.started, self.enough, self.ended = threading.Event(), threading.Event(), threading.Event()

    def __call__(self, shared, items, pause):
        self.started.set()
        try:
            while not self.enough.is_set():
                pause()
                time.sleep(0.001)
            return items
        finally:
            self.ended.set()


def negate(shared, items, pause):
    return [-item for item in items]


@pytest.fixture
def busy():
    scheduler, work = Scheduler(workers=1), Endless()
    long = scheduler.submit(work, None, [1], [40_000])
    work.started.wait(30)
    yield scheduler, work, long
    scheduler.close()


def test_short_work_is_done_in_the_pauses_of_long_work_and_other_long_work_waits(busy):
    scheduler, work, long = busy
    other = scheduler.submit(negate, None, [5], [40_000])
    assert [scheduler.submit(negate, None, [item], [20]).result(30) for item in (2, 3)] == [[-2], [-3]]
    assert not long.done() and not other.done()
    work.enough.set()
    assert (long.result(30), other.result(30)) == ([1], [-5])


def test_work_that_went_first_gives_way_in_its_turn(busy):
    scheduler, *_ = busy
    middling = Endless()
    scheduler.submit(middling, None, [1], [300])
    assert middling.started.wait(30)
    assert scheduler.submit(negate, None, [2], [20]).result(30) == [-2]


def test_work_that_has_begun_stops_when_it_is_cancelled(busy):
    scheduler, work, long = busy
    assert long.cancel() and work.ended.wait(30)
    assert scheduler.submit(negate, None, [5], [40_000]).result(30) == [-5]


def test_a_full_queue_refuses_but_one_huge_job_does_not_fill_it(held):
    scheduler, work = held
    for _ in range(4):
        scheduler.submit(work, None, [1], [10_000_000])
    with pytest.raises(BusyError):
        scheduler.submit(work, None, [1], [1])
    next_stage = scheduler.submit(negate, None, [1], [1], has_begun=True)
    work.released.set()
    assert next_stage.result(30) == [-1]


def test_work_in_stages_is_freed_without_the_garbage_collector():
    class Outcome:
        pass

    def stages():
        yield Job.done(1)
        return (yield Job.done(Outcome()))

    gc.disable()
    try:
        outcome = weakref.ref(in_stages(stages()).result())
        assert outcome() is None
    finally:
        gc.enable()


def test_cancelling_work_in_stages_cancels_the_stage_that_it_has_reached():
    first, second = Future(), Future()

    def stages():
        yield Job(first, list)
        yield Job(second, list)

    job = in_stages(stages())
    first.set_result([])
    job.future.cancel()
    assert second.cancelled()
