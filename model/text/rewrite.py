"""Text that remembers how it was changed, so that spans can be carried across the changes."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher

import regex

type Span = tuple[int, int]
type Replacement = tuple[int, int, str]  # start, end, new text


@dataclass(frozen=True, slots=True)
class Rewrite:
    text: str
    # For each pass, the spans that it replaced and the spans that took their place.
    passes: tuple[tuple[list[Span], list[Span]], ...] = ()

    def replace(self, replacements: Iterable[Replacement]) -> Rewrite:
        """Apply replacements, which are in order and do not overlap."""
        parts: list[str] = []
        before, after = [], []
        done = shift = 0
        for start, end, new in replacements:
            if new != self.text[start:end]:
                parts += self.text[done:start], new
                before.append((start, end))
                after.append((start + shift, start + shift + len(new)))
                done, shift = end, shift + len(new) - (end - start)
        if not before:
            return self
        return Rewrite("".join(parts) + self.text[done:], (*self.passes, (before, after)))

    def sub(self, pattern: regex.Pattern[str], new: str | Callable[[str], str]) -> Rewrite:
        return self.replace(
            (*match.span(), new if isinstance(new, str) else new(match[0])) for match in pattern.finditer(self.text)
        )

    def become(self, text: str) -> Rewrite:
        """By the fewest changes. That takes time in the square of the length."""
        changes = SequenceMatcher(None, self.text, text, autojunk=False).get_opcodes() if text != self.text else []
        return self.replace((start, end, text[first:last]) for _, start, end, first, last in changes)

    def to_original(self, span: Span) -> Span:
        for before, after in reversed(self.passes):
            span = _carry(span, after, before)
        return span

    def from_original(self, span: Span) -> Span:
        for before, after in self.passes:
            span = _carry(span, before, after)
        return span


def _carry(span: Span, here: list[Span], there: list[Span]) -> Span:
    """A span that touches part of a replacement takes all of it, unless the lengths are equal."""
    start, end = span
    index = bisect_right(here, start, key=lambda changed: changed[0]) - 1
    if index >= 0:
        start = _move(start, here[index], there[index], there[index][0] if start < here[index][1] else None)
    index = bisect_left(here, end, key=lambda changed: changed[0]) - 1
    if index >= 0:
        end = _move(end, here[index], there[index], there[index][1] if end < here[index][1] else None)
    return start, max(start, end)


def _move(position: int, here: Span, there: Span, edge: int | None) -> int:
    if edge is None or here[1] - here[0] == there[1] - there[0]:
        return position + there[1] - here[1]
    return edge


def shift(span: Span, offset: int) -> Span:
    return span[0] + offset, span[1] + offset


def stripped(text: str, span: Span) -> Span:
    part = text[slice(*span)]
    start = span[1] - len(part.lstrip())
    return start, start + len(part.strip())
