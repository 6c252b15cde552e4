"""An engine that keeps values as a search drives it, and then hands each hypothesis its own."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np

from vitrail.model.engines.engine import Array, Engine, Sentences, Step, Values
from vitrail.model.network.points import Point
from vitrail.model.search.hypothesis import Hypothesis
from vitrail.model.search.ranking import Ranking, top


@dataclass(frozen=True)
class Recording:
    """What to keep."""

    points: tuple[Point, ...] = ()
    steps: slice = field(default_factory=lambda: slice(0, None))  # at which to keep the points
    candidates: int = 0  # the likeliest tokens, at every step
    attention: bool = False  # likewise at every step


class Recorder[State](Engine[State]):
    """It serves one search."""

    def __init__(self, engine: Engine[State], recording: Recording) -> None:
        self._engine, self._recording = engine, recording
        self._step_points = [point.name for point in recording.points if point.axes[0] == "step"]
        self._kept_steps = range(sys.maxsize)[recording.steps]
        self._lengths: list[int] = []
        self._encoded: Values = {}
        self._steps: list[Values] = []
        self._attention: list[Array] = []
        self._candidates: list[list[Ranking]] = []

    @property
    def writes_unknown(self) -> bool:
        return self._engine.writes_unknown

    def encode(self, sources: Sentences, points: Collection[str] = ()) -> tuple[State, Values]:
        self._lengths = [len(source) for source in sources]
        own = [point.name for point in self._recording.points if point.axes[0] != "step"]
        state, self._encoded = self._engine.encode(sources, [*own, *points])
        return state, self._encoded

    def step(self, previous: Sequence[int], state: State, points: Collection[str] = ()) -> Step[State]:
        own = self._step_points if len(self._steps) in self._kept_steps else []
        step = self._engine.step(previous, state, [*own, *points])
        self._steps.append({name: step.values[name] for name in own})
        if self._recording.attention and step.attention is not None:
            self._attention.append(step.attention)
        if self._recording.candidates:
            self._candidates.append(top(step.logprobs, self._recording.candidates))
        return step

    def select(self, state: State, rows: Sequence[int]) -> State:
        return self._engine.select(state, rows)

    def focus(self, words: Array, queries: Array, annotations: Array, tokens: Sequence[int]) -> Array:
        return self._engine.focus(words, queries, annotations, tokens)

    def attention(self, sentence: int, hypothesis: Hypothesis) -> Array | None:
        """[target, source]"""
        width = self._lengths[sentence]
        rows = [weights[row, :width] for weights, row in zip(self._attention, hypothesis.rows, strict=False)]
        return np.array(rows) if rows else None

    def candidates(self, hypothesis: Hypothesis) -> list[Ranking]:
        """The likeliest tokens at each step, with their log-probabilities."""
        return [rankings[row] for rankings, row in zip(self._candidates, hypothesis.rows, strict=False)]

    def tensors(self, sentence: int, hypothesis: Hypothesis) -> Values:
        return {point.name: self._tensor(point, sentence, hypothesis) for point in self._recording.points}

    def _tensor(self, point: Point, sentence: int, hypothesis: Hypothesis) -> Array:
        """Without the batch's padding. On a `target` axis, a step has zeros for the steps after it."""
        rows = zip(self._steps, hypothesis.rows, strict=False)
        kept = [values[point.name][row] for values, row in rows if values] if point.axes[0] == "step" else []
        shape = point.shape(len(kept), self._lengths[sentence], len(hypothesis.ids))
        if point.axes[0] != "step":
            return np.array(self._encoded[point.name][sentence][tuple(map(slice, shape))], order="C")
        real = tuple(map(slice, shape[1:]))
        if point.axes[-1] != "target":
            return np.array([value[real] for value in kept], np.float32).reshape(shape)
        tensor = np.zeros(shape, np.float32)
        for place, value in zip(tensor, kept, strict=True):
            place[..., : value.shape[-1]] = value
        return tensor
