"""An engine whose every step leans towards the tokens that followed the most similar moments of past translations."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.model.engines.engine import Array, Engine, Sentences, Step, Values
from vitrail.model.memory.memory import Example, Match
from vitrail.model.memory.moments import ABSTAINS, Moments, capitalised_words, unit_length
from vitrail.model.memory.points import MIXTURE, NEIGHBOURS, memory_points

# Chosen on python-docs-dev and on statutes, and so that a memory of another field does no harm to news.
TEMPERATURE = 0.05
MOST_WEIGHT = 0.9
FLOOR, LIKENESS_COUNTS = 0.9, 1.0  # a pair's moments count from a cosine of FLOOR - LIKENESS_COUNTS * its likeness
LEAST_LIKENESS = 0.08


@dataclass(frozen=True)
class Evidence:
    """For one sentence, the moments of all the pairs that it may learn from."""

    examples: list[Example]
    keys: Array  # [moment, unit]
    tokens: NDArray[np.int64]
    owners: NDArray[np.int64]  # each moment's example
    floors: Array  # each example's

    @classmethod
    def gather(
        cls, sentence: str, matches: Sequence[Match], moments: Mapping[Example, Moments | None]
    ) -> Evidence | None:
        capitalised = capitalised_words(sentence)
        usable = {match: each for match in matches if (each := moments.get(match.example))}
        if not usable:
            return None
        return cls(
            [match.example for match in usable],
            np.concatenate([each.keys for each in usable.values()], dtype=np.float32),
            np.concatenate([each.tokens_for(capitalised) for each in usable.values()]),
            np.repeat(range(len(usable)), [len(each.tokens) for each in usable.values()]),
            np.array([FLOOR - LIKENESS_COUNTS * match.likeness for match in usable], np.float32),
        )


class Advice(NamedTuple):
    """The nearest moments to one step of one hypothesis, nearest first."""

    cosines: Array
    tokens: NDArray[np.int64]
    owners: NDArray[np.int64]
    shares: Array  # of the memory's vote
    weight: float  # of that vote, against the network's


class _State(NamedTuple):
    inner: Any
    sentences: list[int]  # the one that each row translates


@dataclass
class _Mixed(Step[_State]):
    """Its trace keeps the network's own logits. The search is given the mixture."""

    mixed: dict[int, Array]  # log-probabilities, by row

    @cached_property
    def logits(self) -> Array:
        return self._with_mixture(super().logits)

    @cached_property
    def logprobs(self) -> Array:
        return self._with_mixture(self.log_softmax(super().logits))

    def _with_mixture(self, scores: Array) -> Array:
        if self.mixed:
            scores = scores.copy()
            scores[list(self.mixed)] = list(self.mixed.values())
        return scores


class Consulting(Engine[_State]):
    """It serves one search, and keeps each step's advice for the reply."""

    def __init__(self, engine: Engine[Any], evidence: Sequence[Evidence | None]) -> None:
        self._engine, self.evidence = engine, evidence
        self.advice: list[list[Advice | None]] = []  # [step][row]
        self.alone: list[list[int]] = []  # the network's own choice

    @property
    def writes_unknown(self) -> bool:
        return self._engine.writes_unknown

    def encode(self, sources: Sentences, points: Collection[str] = ()) -> tuple[_State, Values]:
        state, values = self._engine.encode(sources, points)
        return _State(state, [*range(len(sources))]), values

    def select(self, state: _State, rows: Sequence[int]) -> _State:
        return _State(self._engine.select(state.inner, rows), [state.sentences[row] for row in rows])

    def step(self, previous: Sequence[int], state: _State, points: Collection[str] = ()) -> Step[_State]:
        own = [name for name in points if name in memory_points(0)]
        step = self._engine.step(previous, state.inner, [name for name in points if name not in own])
        rows = zip(state.sentences, unit_length(step.readout), strict=True)
        advice = [_advise(self.evidence[sentence], query) for sentence, query in rows]
        self.advice.append(advice)
        self.alone.append(step.logits.argmax(1).tolist())

        heeded = {row: each for row, each in enumerate(advice) if each and each.weight}
        network = step.log_softmax(step.logits[list(heeded)]) if heeded else ()
        mixed = {row: _mix(logprobs, each) for (row, each), logprobs in zip(heeded.items(), network, strict=True)}
        result = _Mixed(_State(step.state, state.sentences), step.values, step.log_softmax, mixed)
        result.values = step.values | {
            name: result.logprobs if name == MIXTURE else _traced(name, advice) for name in own
        }
        return result


def _advise(evidence: Evidence | None, query: Array) -> Advice | None:
    """A row at a time, so that its numbers do not depend on its batch."""
    if evidence is None:
        return None
    every = evidence.keys @ query
    nearest = np.argpartition(every, -min(NEIGHBOURS, len(every)))[-NEIGHBOURS:]
    nearest = nearest[np.argsort(-every[nearest], kind="stable")]
    cosines, tokens, owners = every[nearest], evidence.tokens[nearest], evidence.owners[nearest]
    votes = np.exp((cosines - cosines[0]) / TEMPERATURE)
    cast, floor = votes * (tokens != ABSTAINS), evidence.floors[owners[0]]
    closeness = min(1.0, max(0.0, float((cosines[0] - floor) / (1 - floor))))
    weight = MOST_WEIGHT * closeness * float(cast.sum() / votes.sum())
    return Advice(cosines, tokens, owners, cast / max(1e-30, cast.sum()), weight)


def _mix(logprobs: Array, advice: Advice) -> Array:
    """log((1 - weight) * network + weight * memory), in place."""
    logprobs += np.log1p(-advice.weight)
    np.logaddexp.at(logprobs, advice.tokens, np.log(advice.weight * advice.shares + 1e-30))
    return logprobs


def _traced(name: str, advice: list[Advice | None]) -> Array:
    """[row, neighbour], with zeros where there is none."""
    field = name.removeprefix("memory.")
    values = np.zeros((len(advice), memory_points(0)[name].size or 0), np.float32)
    for row, each in zip(values, advice, strict=True):
        found = np.atleast_1d(getattr(each, field)) if each else ()
        row[: len(found)] = found
    return values
