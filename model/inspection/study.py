"""What influence, attribution and patching share: one sentence with its translation, and work that can be spread."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from pydantic.json_schema import SkipJsonSchema

from vitrail.model.engines.engine import Array, Blend, Pause, Variants
from vitrail.model.inspection.drawn import Drawn
from vitrail.model.inspection.tokens import TargetToken, Token, TracedToken
from vitrail.model.machine import cpu_count
from vitrail.model.store.config import Precision

if TYPE_CHECKING:
    from vitrail.model.engines.forced import ForcedPass


SOURCE, WRITTEN = "encoder.embedding", "decoder.embedding"

# Tokens in one pass. A recurrent network takes one position at a time, so it needs more variants to be quick.
_AT_ONCE = {"recurrent": 12_000, "transformer": 1_500}
_WITH_GRADIENTS = 6  # times the memory
_PAIRS_A_TOKEN = 80


class Task(NamedTuple):
    cost: int  # about as many source tokens, decoded greedily
    run: Callable[[Pause], Any]


# It yields tasks for the workers, and is sent their results. So it shares the cores, and can be stopped.
type Study[Result] = Generator[list[Task], list[Any], Result]


@dataclass
class Finding(Drawn):
    """What every tool's reply begins with."""

    model: str
    revision: str
    precision: Precision
    translation: str
    source_tokens: list[Token]
    target_tokens: list[TracedToken | TargetToken]
    read_as: str | None
    _text: SkipJsonSchema[str] = field(repr=False)  # the source, for figures


@dataclass(frozen=True)
class Subject:
    """A sentence and its translation."""

    stamp: tuple[str, str, Precision]
    text: str
    read_as: str | None
    translation: str
    source_tokens: list[Token]
    target_tokens: list[TracedToken | TargetToken]
    attention: Array | None
    forced: ForcedPass

    @property
    def heading(self) -> tuple[str, str, Precision, str, list[Token], list[TracedToken | TargetToken], str | None, str]:
        """The fields of a Finding."""
        return *self.stamp, self.translation, self.source_tokens, self.target_tokens, self.read_as, self.text

    def up_to(self, step: int) -> Subject:
        """Its passes end with that step, and its tokens are those written before it."""
        forced = replace(self.forced, target_ids=self.forced.target_ids[: step + 1])
        return replace(self, target_tokens=self.target_tokens[:step], forced=forced)

    def blanked(self, point: str, share: Array, blank: Array | float = 0) -> Blend:
        """Embeddings moved towards a blank one."""
        size = self.forced.network.design.points[point].size or 0
        return Blend(share, np.full((share.shape[1], size), blank, np.float32))

    def once(self, measure: Callable[[ForcedPass], Any]) -> Task:
        return Task(self._tokens, lambda pause: measure(replace(self.forced, pause=pause)))

    def vary(
        self, measure: Callable[[ForcedPass, Variants], Array], variants: Variants, *, has_gradients: bool = False
    ) -> Study[Array]:
        """A row for each variant, measured in batches that fit in memory and give each worker its share."""
        [count], workers = {len(blend.share) for blend in variants.values()}, cpu_count()
        at_once, size = _AT_ONCE[self.forced.network.design.architecture.family], self._tokens
        if has_gradients:  # every step's attention is kept for the way back
            size = _WITH_GRADIENTS * (
                size + len(self.forced.source_ids) * len(self.forced.target_ids) // _PAIRS_A_TOKEN
            )
        batches = min(-(-count * size // (at_once * workers)) * workers, -(-count // 2))

        def task(rows: Sequence[int]) -> Task:
            part = {name: Blend(share[rows], other) for name, (share, other) in variants.items()}
            if not has_gradients:  # the fewer points that differ, the more of a pass its variants can share
                part = {name: blend for name, blend in part.items() if blend.share.any()} or part
            cost = len(rows) * self._tokens * (1 + has_gradients) // 2
            return Task(cost, lambda pause: measure(replace(self.forced, pause=pause), part))

        return np.concatenate((yield [task(rows.tolist()) for rows in np.array_split(np.arange(count), batches)]))

    @property
    def _tokens(self) -> int:
        return len(self.forced.source_ids) + len(self.forced.target_ids)
