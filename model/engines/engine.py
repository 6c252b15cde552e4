"""All that the rest of Vitrail sees of a network. Everything that crosses this interface is a NumPy array."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.model.network.points import ATTENTION, LOGITS, READOUT, Point

Array = NDArray[np.float32]
type Sentences = Sequence[Sequence[int]]
type Values = dict[str, Array]  # by trace point, with one row for each row of the batch; a source axis may be padded
type Changes = Mapping[str, Callable[[Array], Array]]  # by trace point: from its value to the one to go on with
type Pause = Callable[[], None]  # called between pieces of work; it may let other work go first, or raise to stop it


class Blend(NamedTuple):
    """How each variant of a sentence changes a point: 0 keeps a position's own value, and 1 takes the other."""

    share: Array  # [variant, position]
    other: Array  # [position, unit]


type Variants = Mapping[str, Blend]  # by trace point


class Contrast(NamedTuple):
    """What is explained: the log-probability of a token, less that of its rival if it has one."""

    token: int
    rival: int | None


@dataclass
class Step[State]:
    state: State
    values: Values
    log_softmax: Callable[[Array], Array]

    POINTS = (LOGITS, READOUT, ATTENTION)  # in `values` unasked, if the network has them

    @property
    def logits(self) -> Array:
        return self.values[LOGITS]

    @property
    def readout(self) -> Array:
        return self.values[READOUT]

    @property
    def attention(self) -> Array | None:
        return self.values.get(ATTENTION)

    @cached_property
    def logprobs(self) -> Array:
        """Made only on demand: greedy search can choose from the logits."""
        return self.log_softmax(self.logits)


class Engine[State](ABC):
    """A `State` is that of a batch between two steps; only the engine looks inside.

    `points` names the trace points whose values are wanted. Asking for them changes no result.
    """

    @property
    def writes_unknown(self) -> bool:
        """Whether the unknown token is text: the network's only way to write a letter that its vocabulary lacks."""
        return False

    @abstractmethod
    def encode(self, sources: Sentences, points: Collection[str] = ()) -> tuple[State, Values]:
        """Read sentences, each with its end token. The state has one row for each."""

    @abstractmethod
    def step(self, previous: Sequence[int], state: State, points: Collection[str] = ()) -> Step[State]:
        """Score the next token of each row, given the one before."""

    @abstractmethod
    def select(self, state: State, rows: Sequence[int]) -> State:
        """Go on with these rows, in this order. A row may be named more than once."""

    def focus(self, words: Array, queries: Array, annotations: Array, tokens: Sequence[int]) -> Array:
        """For word alignment, `Decoder.focus`: [step, source, token]."""
        raise TypeError("Only a network with the point attention.query_state can focus.")


def never_pause() -> None:
    pass


def in_reading_order(point: Point, by_turn: Array) -> Array:
    """What one of the encoder's loops made, [turn, batch, unit], as [batch, source, unit]."""
    return (by_turn[::-1] if point.direction == "backward" else by_turn).swapaxes(0, 1)
