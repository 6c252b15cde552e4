"""A model, and the workers that run it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from vitrail.model.engines.engine import Pause
from vitrail.model.inspection.study import Study, Task
from vitrail.model.pipeline.assembly import assemble
from vitrail.model.pipeline.batch import translate_sentences
from vitrail.model.pipeline.jobs import Job, Stages
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.planning import Plan, PlannedSentence, Settings
from vitrail.model.pipeline.repairing import Finished
from vitrail.model.pipeline.results import Translation
from vitrail.model.pipeline.scheduler import Scheduler, Work, shared_scheduler

Result = TypeVar("Result")


class Runner:
    def __init__(self, model: Model, scheduler: Scheduler | None = None) -> None:
        self.model = model
        self.name = model.folder.name
        self._own_scheduler = scheduler

    def _start(self, plan: Plan, advance: Callable[[int, int], None] | None = None) -> Job[list[Translation]]:
        def reporting(settings: Settings, sentences: list[PlannedSentence], pause: Pause) -> list[list[Finished]]:
            results = translate_sentences(settings, sentences, pause)
            if advance:
                advance(len(sentences), len(plan.sentences))
            return results

        work = reporting if advance else translate_sentences  # only jobs with the same work can share a batch
        return Job(self._submit(work, plan.settings, plan.sentences, plan.costs()), partial(assemble, plan))

    def _carry_out(self, study: Study[Result]) -> Stages[Result]:
        def work(_: Settings, tasks: list[Task], pause: Pause) -> list[Any]:
            return [task.run(pause) for task in tasks]

        try:
            tasks = next(study)
            while True:
                future = self._submit(work, Settings(self.model, "float32"), tasks, [task.cost for task in tasks])
                tasks = study.send((yield Job(future, list)))
        except StopIteration as end:
            result: Result = end.value
            return result

    def _submit(
        self, work: Work[Settings, Any, Any], settings: Settings, items: Sequence[Any], costs: Sequence[int]
    ) -> Future[list[Any]]:
        self.model.engine(settings.precision)  # its first use is slow, and must not hold up a worker
        return (self._own_scheduler or shared_scheduler()).submit(work, settings, items, costs)
