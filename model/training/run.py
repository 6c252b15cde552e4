"""The training loop, and the checkpoints from which it can go on."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import torch

from vitrail.model.engines.reference import load_network
from vitrail.model.errors import TrainingError
from vitrail.model.network.families import AnyNetwork
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.store.folder import CARD, HISTORY, STATE, WEIGHTS, Json, history_file, snapshot_name, state_file
from vitrail.model.store.weights import Tensors
from vitrail.model.training.batches import Batches
from vitrail.model.training.card import model_card
from vitrail.model.training.hardware import Hardware
from vitrail.model.training.learner import learning_rate, target_tokens
from vitrail.model.training.recipe import Recipe
from vitrail.model.training.student import Student
from vitrail.model.training.validation import Validation

_GPU_STEPS_BETWEEN_READINGS = 50  # reading the loss waits for the device

Measure = Callable[[AnyNetwork, Blueprint], Json]


class Listener:
    """Is told how a run is going."""

    def note(self, message: str) -> None: ...

    def stepped(self, step: int, steps: int, loss: float, tokens_per_second: float) -> None: ...

    def evaluated(self, name: str, record: Json) -> None: ...


@dataclass
class Progress:
    step: int = 0
    tokens: int = 0  # since the last evaluation
    seconds: float = 0.0  # likewise


@dataclass
class Run:
    students: list[Student]
    recipe: Recipe
    hardware: Hardware
    batches: Batches
    validation: Validation
    data: Json  # what was read and dropped, and its fingerprint
    listener: Listener
    progress: Progress = field(default_factory=Progress)
    measure: Measure | None = None  # adds the caller's own numbers to each epoch's record

    @property
    def steps(self) -> int:
        by_epochs = self.recipe.epochs * len(self.batches)
        return min(by_epochs, self.recipe.steps or by_epochs)

    def go(self) -> bool:
        """Train to the end, or until Ctrl-C or SIGTERM; say whether the end was reached."""
        claims = [student.claim for student in reversed(self.students) if student.claim]
        try:
            finished = self._train()
            for claim in claims:
                if finished and claim.drafting:
                    claim.publish()
            return finished
        finally:
            for claim in claims:
                claim.release()

    def restore(self, tensors: Tensors, saved: Json) -> None:
        self.progress = Progress(**saved["progress"])
        for index, (student, own) in enumerate(zip(self.students, saved["students"], strict=True)):
            student.learner.restore(_under(f"{index}/", tensors))
            student.start = _under(f"start/{index}/", tensors)
            student.history, student.loss, student.created = own["history"], own["loss"], True

    def _train(self) -> bool:
        progress, last_saved = self.progress, time.monotonic()
        if not self.students[0].created and (self.data["init"] or 0 in self.recipe.snapshots):
            self._evaluate()
        with _stop_requests() as stop:
            while progress.step < self.steps:
                self._advance()
                due = time.monotonic() - last_saved >= self.recipe.checkpoint_seconds
                stopping, saving = self.hardware.total(stop.is_set(), due)
                if progress.step % len(self.batches) == 0 or progress.step == self.steps:
                    if self._evaluate():
                        self.listener.note(f"Stopped early: no gain in {self.recipe.patience} epochs.")
                        break
                elif stopping or saving:
                    self._save(evaluated=False)
                else:
                    continue
                last_saved = time.monotonic()
                if stopping:
                    return progress.step == self.steps
        return True

    def _advance(self) -> None:
        """Take one step on a CPU; on a GPU, take many before reading their loss."""
        progress, started = self.progress, time.perf_counter()
        losses = torch.zeros(len(self.students), device=self.hardware.device)
        tokens = 0
        for _ in range(_GPU_STEPS_BETWEEN_READINGS if losses.is_cuda else 1):
            examples = self.batches.at(progress.step)
            for index, student in enumerate(self.students):
                # Seeding each step leaves no generator state to save.
                torch.manual_seed(hash((self.recipe.seed, progress.step, self.hardware.rank)))
                losses[index] += student.learner.learn(examples, learning_rate(self.recipe, progress.step, self.steps))
            tokens += target_tokens(examples)
            progress.step += 1
            if progress.step % len(self.batches) == 0 or progress.step == self.steps:
                break

        totals = self.hardware.total(*losses.tolist())
        if not all(map(math.isfinite, totals)):
            raise self._diverged()
        for student, loss in zip(self.students, totals, strict=True):
            student.loss += loss
        progress.tokens += tokens
        progress.seconds += time.perf_counter() - started
        self.listener.stepped(progress.step, self.steps, totals[0] / tokens, progress.tokens / progress.seconds)

    def _evaluate(self) -> bool:
        """Record an epoch and save; say whether patience has run out."""
        progress, exhausted = self.progress, False
        if self.hardware.leads:
            for student in self.students:
                network = load_network(student.blueprint.design, student.blended(self.recipe.blend))
                record = {
                    "epoch": math.ceil(progress.step / len(self.batches)),
                    "step": progress.step,
                    "loss": round(student.loss / progress.tokens, 4) if progress.tokens else None,
                    "tokens_per_second": round(progress.tokens / progress.seconds) if progress.tokens else None,
                    **self.validation.measure(network, self.hardware.device),
                    **(self.measure(network, student.blueprint) if self.measure else {}),
                }
                if not math.isfinite(record["dev_loss"]):
                    raise self._diverged()
                student.history.append(record)
                student.loss = 0.0
                self.listener.evaluated(student.folder.name, record)
            exhausted = all(0 < self.recipe.patience <= student.epochs_without_gain() for student in self.students)
        progress.tokens, progress.seconds = 0, 0.0
        if progress.step or 0 in self.recipe.snapshots:
            self._save(evaluated=True)
        return bool(self.hardware.total(exhausted)[0])

    def _save(self, *, evaluated: bool) -> None:
        """The state is written last. Whatever came before it, a resumed run writes again."""
        if not self.hardware.leads:
            return
        if not all(student.learner.is_finite() for student in self.students):
            raise self._diverged()
        for student in reversed(self.students):
            assert student.claim
            files = self._model_files(student, evaluated=evaluated)
            if student is self.students[0]:
                files[STATE] = self._state_file()
            try:
                (student.claim.update if student.created else student.claim.create)(files)
            except OSError as error:
                kept = " Its last checkpoint is whole, and --resume goes on from it." if student.created else ""
                raise TrainingError(f"Cannot write to {student.folder.path}: {error.strerror}.{kept}") from error
            student.created = True

    def _model_files(self, student: Student, *, evaluated: bool) -> dict[str, bytes]:
        kept, latest = student.kept(self.recipe), student.history[-1] if evaluated else None
        shares = {}  # for each file of weights, how far it lies from the starting ones
        if kept is None or kept is latest:
            shares[WEIGHTS] = self.recipe.blend
        elif not kept["step"]:
            shares[WEIGHTS] = 0
        if latest and latest["epoch"] in self.recipe.snapshots:
            shares[snapshot_name(latest["epoch"])] = self.recipe.blend
        files = {} if student.created else student.blueprint.files()
        for name, share in shares.items():
            files[name] = student.blueprint.weights_file(student.blended(share), self.recipe.storage)
        files[HISTORY] = history_file(student.history)
        files[CARD] = model_card(student.folder.name, student.blueprint, self.recipe, self.data, kept).encode()
        return files

    def _state_file(self) -> bytes:
        tensors: Tensors = {}
        for index, student in enumerate(self.students):
            tensors |= {f"{index}/{name}": tensor for name, tensor in student.learner.state().items()}
            tensors |= {f"start/{index}/{name}": tensor for name, tensor in student.start.items()}
        run = {
            "recipe": self.recipe.model_dump(mode="json"),
            "data": self.data,
            "progress": asdict(self.progress),
            "students": [{"history": student.history, "loss": student.loss} for student in self.students],
        }
        return state_file(tensors, run)

    def _diverged(self) -> TrainingError:
        return TrainingError(
            f"The loss is no longer finite at step {self.progress.step}: try a lower learning_rate. "
            "No checkpoint was overwritten."
        )


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn Ctrl-C and SIGTERM into a request, so that the step under way is finished and saved."""
    requested = threading.Event()
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, lambda *_: requested.set()) for number in signals}
    try:
        yield requested
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
