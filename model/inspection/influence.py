"""How much each prediction depends on the source, found by taking parts of the source away."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from vitrail.model.inspection.study import SOURCE, Finding, Study, Subject
from vitrail.model.inspection.tokens import Matrix, Vector, piece_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_TOKENS = 160  # the work grows with the source's tokens times the target's


@dataclass
class Influence(Finding):
    """KL divergence in nats when source embeddings are set to zero: one token's, or the whole source's."""

    influence: Matrix
    source_influence: Vector
    attention: Matrix | None

    def _figure(self) -> Figure:
        from vitrail.model.inspection.figures import Panel, heat_maps

        labels = piece_labels(self.source_tokens, self._text), piece_labels(self.target_tokens, self.translation)
        return heat_maps([[Panel(*labels, self.influence)]], "Influence (nats)", float(self.influence.max(initial=0.1)))


def measure_influence(subject: Subject) -> Study[Influence]:
    size = len(subject.source_tokens)
    each_then_all = subject.blanked(SOURCE, np.vstack([np.eye(size), np.ones(size)], dtype=np.float32))
    moved = yield from subject.vary(lambda forced, part: forced.divergences(part), {SOURCE: each_then_all})
    return Influence(*subject.heading, moved[:-1].T.copy(), moved[-1].copy(), subject.attention)
