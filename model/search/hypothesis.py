"""What a search is given, and what it finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from vitrail.model.text.vocabulary import END, PAD, START, UNKNOWN


@dataclass(frozen=True, slots=True)
class Prompt:
    source: Sequence[int]  # with its end token
    limit: int  # the most target tokens
    forced: Sequence[int] = ()  # the first target tokens; all of them, if the last is the end token


@dataclass(slots=True)
class Hypothesis:
    ids: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)  # empty when a search was not asked for them
    rows: list[int] = field(default_factory=list)  # its row in the batch at each step, to find its trace

    @property
    def finished(self) -> bool:
        """False when the length limit cut it."""
        return self.ids[-1] in (END, PAD)

    @property
    def words(self) -> list[int]:
        return self.ids[:-1] if self.finished else self.ids

    @property
    def logprob(self) -> float:
        return sum(self.logprobs)

    @property
    def score(self) -> float:
        """Log-probability per token. A plain sum would favour translations that leave things out."""
        return self.logprob / len(self.ids)


@dataclass(frozen=True, slots=True)
class Branch:
    """One candidate at one step of a beam search."""

    parent: int | None  # its place among the previous step's branches
    id: int
    logprob: float  # of the whole path
    fate: Literal["kept", "finished", "dropped"]


@dataclass(slots=True)
class SearchResult:
    hypotheses: list[Hypothesis]  # best first
    tree: list[list[Branch]] = field(default_factory=list)


def forbidden(step: int, *, padding_ends: bool, writes_unknown: bool) -> tuple[int, ...]:
    """Tokens that are never text, and those that would make an empty translation."""
    never = (START,) + (UNKNOWN,) * (not writes_unknown) + (PAD,) * (not padding_ends)
    return (*never, PAD, END) if step == 0 else never
