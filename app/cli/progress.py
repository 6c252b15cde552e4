"""A training run on stderr: a bar on a terminal, and plain lines in a log."""

import shlex
import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from vitrail.model.store.folder import Json
from vitrail.model.training.run import Listener, Run

_SECONDS_BETWEEN_LINES = 30


class TrainingDisplay(Listener):
    def __init__(self, *, quiet: bool) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False, soft_wrap=True)
        columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}"), TimeRemainingColumn()
        self._bar = Progress(*columns, console=self._console, transient=True, disable=not self._console.is_terminal)
        self._task = self._bar.add_task("", total=None, visible=False)
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        self._bar.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def note(self, message: str) -> None:
        self._console.print(message)

    def introduce(self, run: Run) -> None:
        data, hardware, learner = run.data, run.hardware, run.students[0].learner
        dropped = ", ".join(f"{count:,} {cause}" for cause, count in data["dropped"].items()) or "none"
        parameters = sum(parameter.numel() for parameter in learner.network.parameters())
        self.note(f"{data['trained_on']:,} pairs to train on and {data['dev']:,} for dev. Dropped: {dropped}.")
        self.note(
            f"{parameters:,} parameters; {run.steps:,} steps of about {run.recipe.batch_tokens:,} tokens, "
            f"{len(run.batches):,} to an epoch, "
            f"on {hardware.device.type} in {str(learner.product_type).removeprefix('torch.')}."
        )
        self._tell_of_drafts(run)

    def stepped(self, step: int, steps: int, loss: float, tokens_per_second: float) -> None:
        status = f"loss {loss:.3f}  {tokens_per_second:,.0f} tokens/s"
        self._bar.update(self._task, completed=step, total=steps, description=status, visible=True)
        if self._bar.disable and time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            left = self._bar.tasks[0].time_remaining
            self.note(f"step {step:,} of {steps:,}  {status}" + (f"  {left / 60:.0f} min left" if left else ""))
            self._last_line = time.monotonic()

    def evaluated(self, name: str, record: Json) -> None:
        when = f"epoch {record['epoch']}  loss {record['loss']:.3f}" if record["step"] else "before training"
        self.note(f"{name}: {when}  {_scores(record)}")
        self._last_line = time.monotonic()

    def conclude(self, run: Run, *, finished: bool) -> None:
        if not finished:
            self.note(f"Stopped and saved at step {run.progress.step:,}. Add --resume to go on.")
            return self._tell_of_drafts(run)
        for student in run.students:
            if kept := student.kept(run.recipe):
                if run.data["init"]:
                    self.note(f"{student.folder.name} before: {_scores(student.history[0])}")
                    self.note(f"{student.folder.name} after:  {_scores(kept)}")
                self.note(f"Saved {student.folder.path}, with {_weights(kept, run.recipe.blend)}.")
        return self.note(
            f"Serve it with: vitrail serve --models {shlex.quote(str(run.students[0].folder.path.parent))}"
        )

    def _tell_of_drafts(self, run: Run) -> None:
        for claim in (student.claim for student in run.students):
            if claim and claim.drafting:
                self.note(f"{claim.folder.path} stays as it was until the run, kept in {claim.draft.path}, finishes.")


def _weights(kept: Json, blend: float) -> str:
    if not kept["step"]:
        return "the starting weights: no epoch beat them on the dev set (--set keep=last keeps the last)"
    blending = f", blended with the starting ones (blend = {blend:g})" if blend < 1 else ""
    return f"the weights of epoch {kept['epoch']}{blending}"


def _scores(record: Json) -> str:
    alignment = f"  alignment {record['alignment']:.0%}" if "alignment" in record else ""
    return f"dev loss {record['dev_loss']:.3f}  BLEU {record['bleu']:.1f}  chrF {record['chrf']:.1f}{alignment}"
