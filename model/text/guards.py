"""A guard: a span of the source whose rendering is known, and is not left to chance."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import regex


@dataclass(frozen=True, slots=True, eq=False)
class Guard:
    start: int
    end: int
    rendering: str
    kind: Literal["verbatim", "symbol", "number", "term"]
    # How often a translation renders it acceptably. With this, the network first gets to try by itself;
    # without, the span is always hidden behind a placeholder.
    count_in: Callable[[str], int] | None = None


def pattern_counter(pattern: str) -> Callable[[str], int]:
    return lambda text: len(regex.findall(pattern, text))


def without_overlaps(kept: list[Guard], others: Iterable[Guard]) -> list[Guard]:
    """The first guards, which are in order, and those of the others that touch none of them."""

    def is_clear(guard: Guard) -> bool:
        after = bisect_right(kept, guard.start, key=lambda each: each.end)
        return after == len(kept) or kept[after].start >= guard.end

    return sorted([*kept, *filter(is_clear, others)], key=lambda guard: guard.start)
