"""One trace point over a corpus, word by word: what excites a unit, which units tell words apart, and what is alike."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vitrail.model.engines.engine import Array
from vitrail.model.errors import InputError
from vitrail.model.inspection.drawn import html_table
from vitrail.model.inspection.tokens import Span, Vector

MAX_NUMBERS, MAX_COUNT = 250_000_000, 1000


@dataclass(frozen=True, slots=True)
class Occurrence:
    """A word in its sentence."""

    word: str
    sentence: str
    span: Span


@dataclass(frozen=True, slots=True)
class Found(Occurrence):
    value: float


type WordSet = Collection[str] | Callable[[Occurrence], bool]


@dataclass
class TopWords:
    """Each word stands once, where its value is most extreme."""

    point: str
    unit: int
    highest: list[Found]
    lowest: list[Found]

    def _repr_html_(self) -> str:
        ends = {"highest": self.highest, "lowest": self.lowest}
        return "".join(_table(f"Unit {self.unit} of {self.point}, {end}", "Value", ends[end]) for end in ends)


@dataclass
class TellingUnit:
    """`separation` is the difference of the two means, in standard deviations.

    `accuracy` is how often the unit ranks a word of each set the right way round: 0.5 is chance.
    """

    unit: int
    separation: float
    accuracy: float
    first_mean: float
    second_mean: float


@dataclass
class TellingUnits:
    """`direction` is the first set's mean state less the second's: add it to a state to steer that."""

    point: str
    counts: Span
    units: list[TellingUnit]
    direction: Vector

    def _repr_html_(self) -> str:
        caption = "Units of {} that tell {} words from {}".format(self.point, *self.counts)
        head = "Unit", "Separation", "Accuracy", "First mean", "Second mean"
        return html_table(caption, head, (list(vars(each).values()) for each in self.units))


@dataclass
class UnusualUnit:
    unit: int
    deviations: float  # from the corpus's mean


@dataclass
class Neighbours:
    """A value is a cosine, with the corpus's mean state taken away. `units` are those in which the state stands out."""

    point: str
    nearest: list[Found]
    units: list[UnusualUnit]

    def _repr_html_(self) -> str:
        return _table(f"The nearest states of {self.point}", "Cosine", self.nearest)


@dataclass(frozen=True, eq=False)
class Survey:
    """`states` has a row for each of `words`."""

    point: str
    words: Sequence[Occurrence]
    states: Array

    def __repr__(self) -> str:
        return f"<Survey of {self.point}: {len(self.words):,} words, {self.states.shape[1]:,} units>"

    def top_words(self, unit: int, count: int = 10) -> TopWords:
        """The words that give a unit its highest values, and its lowest."""
        if not (isinstance(unit, int | np.integer) and 0 <= unit < self.states.shape[1]):
            raise InputError(f"{self.point} has the units 0 to {self.states.shape[1] - 1}.")
        values = self.states[:, unit]
        order = np.argsort(-values, kind="stable")
        highest, lowest = (self._found(self._once_each(each), values, count) for each in (order, order[::-1]))
        return TopWords(self.point, int(unit), highest, lowest)

    def telling_units(self, first: WordSet, second: WordSet, count: int = 10) -> TellingUnits:
        """The units that best tell two sets apart. A set is some words, in any case, or a test of an `Occurrence`."""
        ones, others = self._among(first, "first"), self._among(second, "second")
        if (ones & others).any():
            raise InputError("A word is in both sets.")
        a, b = self.states[ones], self.states[others]
        direction = a.mean(0) - b.mean(0)
        # A little of the corpus's own spread, or a unit that is constant for a few words would win by any margin.
        separation = direction / np.sqrt((a.var(0) + b.var(0)) / 2 + (self._spread / 10) ** 2)

        def telling(unit: int) -> TellingUnit:
            ranked = np.sort(b[:, unit])
            above = np.mean([np.searchsorted(ranked, a[:, unit], side) for side in ("left", "right")]) / len(b)
            accuracy = above if direction[unit] > 0 else 1 - above
            return TellingUnit(unit, *map(float, (separation[unit], accuracy, a[:, unit].mean(), b[:, unit].mean())))

        return TellingUnits(self.point, (len(a), len(b)), [*map(telling, _largest(separation, count))], direction)

    def nearest(self, state: ArrayLike, count: int = 10, *, distinct: bool = False) -> Neighbours:
        """The states most like this one. With `distinct`, each word stands once."""
        given = np.asarray(state)
        if given.shape != self._mean.shape or given.dtype.kind not in "iuf" or not np.isfinite(given).all():
            raise InputError(f"A state of {self.point} is {len(self._mean)} finite numbers.")
        own = (given - self._mean).astype(np.float32)
        products = np.einsum("wu,u->w", self.states, own) - own @ self._mean  # `@` on a matrix starts BLAS's threads
        cosines = (products / (self._lengths * np.linalg.norm(own)).clip(1e-12)).clip(-1, 1)
        order, deviations = np.argsort(-cosines, kind="stable"), own / self._spread
        units = [UnusualUnit(unit, float(deviations[unit])) for unit in _largest(deviations, count)]
        return Neighbours(self.point, self._found(self._once_each(order) if distinct else order, cosines, count), units)

    def _found(self, order: Iterable[int], values: Array, count: int) -> list[Found]:
        found = ((self.words[row], float(values[row])) for row in islice(order, _checked(count)))
        return [Found(each.word, each.sentence, each.span, value) for each, value in found]

    def _once_each(self, order: Iterable[int]) -> Iterator[int]:
        seen: set[str] = set()
        for row in order:
            if (word := _folded(self.words[row].word)) not in seen:
                seen.add(word)
                yield row

    def _among(self, wanted: WordSet, name: str) -> NDArray[np.bool_]:
        if callable(wanted):
            rows = np.array([bool(wanted(each)) for each in self.words])
        else:
            words = set(map(_folded, wanted.split() if isinstance(wanted, str) else wanted))
            rows = np.array([_folded(each.word) in words for each in self.words])
        if not rows.any():
            raise InputError(f"No word of the {name} set is in the corpus, on the side of {self.point}.")
        return rows

    @cached_property
    def _mean(self) -> Array:
        return np.asarray(self.states.mean(0, np.float64), np.float32)

    @cached_property
    def _spread(self) -> Array:
        return np.asarray(np.sqrt(sum(each.sum(0) for each in self._squares()) / len(self.words))).clip(1e-6)

    @cached_property
    def _lengths(self) -> Array:
        return np.asarray(np.sqrt(np.concatenate([each.sum(1) for each in self._squares()])))

    def _squares(self) -> Iterator[Array]:
        """Of the distances from the mean, in parts, as a whole copy could be a gigabyte."""
        return ((part - self._mean) ** 2 for part in np.array_split(self.states, 1 + len(self.words) // 4096))


def _largest(values: Array, count: int) -> list[int]:
    return [int(place) for place in np.argsort(-abs(values), kind="stable")[: _checked(count)]]


def _checked(count: int) -> int:
    if not (isinstance(count, int) and 1 <= count <= MAX_COUNT):
        raise InputError(f"count must be a whole number from 1 to {MAX_COUNT}.")
    return count


def _folded(word: str) -> str:
    return word.casefold().replace("’", "'")


def _table(caption: str, value: str, found: Iterable[Found]) -> str:
    return html_table(caption, (value, "Word", "Sentence"), ((each.value, each.word, each.sentence) for each in found))
