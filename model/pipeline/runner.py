"""A model, and the workers that run it."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from vitrail.model.engines.engine import Pause
from vitrail.model.inspection.study import Study, Task
from vitrail.model.pipeline.assembly import assemble
from vitrail.model.pipeline.batch import Faulty, retry_sentences, translate_sentences
from vitrail.model.pipeline.jobs import Job, Stages, in_stages
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.planning import Plan, Settings
from vitrail.model.pipeline.repairing import Finished
from vitrail.model.pipeline.results import Translation
from vitrail.model.pipeline.scheduler import Scheduler, Work, shared_scheduler


class Runner:
    def __init__(self, model: Model, scheduler: Scheduler | None = None) -> None:
        self.model = model
        self.name = model.folder.name
        self._own_scheduler = scheduler

    def _start(self, plan: Plan, advance: Callable[[int, int], None] | None = None) -> Job[list[Translation]]:
        def run(work: Work[Settings, Any, Any], items: Sequence[Any], costs: Sequence[int]) -> Job[list[Any]]:
            def reporting(settings: Settings, batch: list[Any], pause: Pause) -> Sequence[Any]:
                outcomes = work(settings, batch, pause)
                if advance:
                    advance(sum(not isinstance(each, Faulty) for each in outcomes), len(plan.sentences))
                return outcomes

            chosen = reporting if advance else work  # only jobs with the same work can share a batch
            return Job(self._submit(chosen, plan.settings, items, costs, has_begun=work is retry_sentences), list)

        def stages() -> Stages[list[list[Finished]]]:
            outcomes = yield run(translate_sentences, plan.sentences, costs := plan.costs())
            if faulty := {place: each for place, each in enumerate(outcomes) if isinstance(each, Faulty)}:
                retried = yield run(retry_sentences, [*faulty.values()], [costs[place] for place in faulty])
                for place, results in zip(faulty, retried, strict=True):
                    outcomes[place] = results
            return list(outcomes)

        return in_stages(stages()).then(partial(assemble, plan))

    def _carry_out[Result](self, study: Study[Result]) -> Stages[Result]:
        def work(_: Settings, tasks: list[Task], pause: Pause) -> list[Any]:
            return [task.run(pause) for task in tasks]

        try:
            tasks = next(study)
            while True:
                settings, costs = Settings(self.model, "float32"), [task.cost for task in tasks]
                future = self._submit(work, settings, tasks, costs, has_begun=True)
                tasks = study.send((yield Job(future, list)))
        except StopIteration as end:
            result: Result = end.value
            return result

    def _submit(
        self,
        work: Work[Settings, Any, Any],
        settings: Settings,
        items: Sequence[Any],
        costs: Sequence[int],
        *,
        has_begun: bool = False,
    ) -> Future[list[Any]]:
        self.model.engine(settings.precision)  # its first use is slow, and must not hold up a worker
        return (self._own_scheduler or shared_scheduler()).submit(work, settings, items, costs, has_begun=has_begun)
