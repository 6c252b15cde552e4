"""A guard: a span of the source whose rendering is known, and is not left to chance."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

import regex

from vitrail.model.text.rewrite import Span
from vitrail.model.text.values.value import Reading


@dataclass(frozen=True, slots=True, eq=False)
class Guard:
    """A guard that can be checked for is shown to the network at first. Any other is hidden behind a placeholder."""

    start: int
    end: int
    rendering: str
    kind: Literal["verbatim", "symbol", "value", "term", "name"]
    count_in: Callable[[str], int] | None = None  # how often a translation renders it acceptably
    reading: Reading | None = None  # or the value that a translation must hold

    @property
    def can_be_checked(self) -> bool:
        return self.count_in is not None or self.reading is not None

    def moved_to(self, span: Span) -> Guard:
        return Guard(*span, self.rendering, self.kind, self.count_in, self.reading)


def pattern_counter(pattern: str) -> Callable[[str], int]:
    return lambda text: len(regex.findall(pattern, text))


def count_whole(words: str, text: str) -> int:
    """Not as a part of a longer word. This is many times quicker than to compile a pattern."""
    count, start = 0, -1
    while (start := text.find(words, start + 1)) >= 0:
        count += not (text[start - 1 : start].isalnum() or text[start + len(words) :][:1].isalnum())
    return count


def without_overlaps(kept: list[Guard], others: Iterable[Guard]) -> list[Guard]:
    """The first guards, which are in order, and those of the others that touch none of them."""

    def is_clear(guard: Guard) -> bool:
        after = bisect_right(kept, guard.start, key=lambda each: each.end)
        return after == len(kept) or kept[after].start >= guard.end

    return sorted([*kept, *filter(is_clear, others)], key=lambda guard: guard.start)


def within(guards: list[Guard], span: Span) -> list[Guard]:
    first, last = (bisect_left(guards, edge, key=lambda guard: guard.start) for edge in span)
    return [guard for guard in guards[first:last] if guard.end <= span[1]]
