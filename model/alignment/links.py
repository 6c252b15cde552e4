"""Word alignment: which words translate which. Raw attention is only one piece of the evidence.

Each pair of words gets a few features, and two small logistic regressions turn them into the probability
of a link. The second also sees what the first made of the pair's neighbours and rivals.
`tools/fit_aligner.py` fits both.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import regex
from numpy.typing import ArrayLike, NDArray

from vitrail.model.alignment.evidence import Evidence, gather_evidence
from vitrail.model.engines.engine import Engine
from vitrail.model.network.design import Design
from vitrail.model.store.aligner import Coefficients
from vitrail.model.text.rewrite import Span

type Matrix = NDArray[np.floating]

THRESHOLD = 0.5

UNIT = regex.compile(r"(?i)\b(?:\p{L}*qu|[cdjlmnst])['’](?=\w)|\d+(?:[.,]\d+)+|\w+(?:['’]\w+)*|(\S)\1*")
_WORD = regex.compile(r"\S+")
_FLOOR = 1e-3


@dataclass(frozen=True)
class Side:
    """A sentence in units (words, elided words and punctuation marks), and the tokens that spell each."""

    text: str
    ids: Sequence[int]
    units: list[Span]
    members: Matrix  # [unit, token]
    watched: Sequence[bool] | None = None  # of a source: the only tokens whose links must be exact

    @classmethod
    def of(cls, text: str, ids: Sequence[int], token_spans: Iterable[Span], whole: Sequence[Span] = ()) -> Side:
        """Each span in `whole` is one unit, whatever it holds."""
        units, done = [], 0
        for start, end in [*sorted(whole), (len(text), len(text))]:
            units += [match.span() for match in UNIT.finditer(text, done, start)] + [(start, end)] * (start < end)
            done = end
        return cls(text, ids, units, _overlaps(units, list(token_spans)))


@dataclass(frozen=True)
class Alignment:
    source_spans: list[Span]
    target_spans: list[Span]
    weights: Matrix  # [target, source]: the probability of a link

    @property
    def links(self) -> list[tuple[int, int]]:
        """(source, target), in order."""
        return [(source, target) for source, target in np.argwhere(self.weights.T > THRESHOLD).tolist()]

    def partner(self, span: Span) -> Span:
        """The target unit that best translates a span of the source."""
        units = [place for place, (start, end) in enumerate(self.source_spans) if start < span[1] and span[0] < end]
        if not units or not self.target_spans:
            return 0, 0
        return self.target_spans[int(self.weights[:, units].sum(1).argmax())]

    def between_words(self, source: str, target: str) -> Alignment:
        """The same, for words split at spaces."""
        sources, targets = ([match.span() for match in _WORD.finditer(text)] for text in (source, target))
        by_source = _largest(self.weights.T, _overlaps(sources, self.source_spans)).T
        return Alignment(sources, targets, _largest(by_source, _overlaps(targets, self.target_spans)))


@dataclass(frozen=True)
class Aligner:
    design: Design
    coefficients: Coefficients

    def align(self, engine: Engine[Any], pairs: Sequence[tuple[Side, Side]]) -> list[Alignment]:
        """A network without attention has no evidence to give, so words are paired by their places."""

        def has_words(pair: tuple[Side, Side]) -> bool:
            return all(side.units and side.ids for side in pair)

        has_attention, (first, second) = self.design.architecture.has_attention, self.coefficients
        worded = [(source.ids, target.ids) for source, target in filter(has_words, pairs)]
        watched = [source.watched for source, _ in filter(has_words, pairs)]
        evidence = iter(gather_evidence(engine, self.design, worded, watched) if has_attention else ())
        alignments = []
        for source, target in pairs:
            weights: Matrix
            if not has_words((source, target)):
                weights = np.zeros((len(target.units), len(source.units)))
            elif not has_attention:
                distance = _distance(len(target.units), len(source.units))
                weights = np.where(distance == distance.min(1, keepdims=True), 1.0, THRESHOLD * (1 - distance))
            else:
                features = pair_features(next(evidence), source, target)
                weights = probability(with_context(features, probability(features, first)), second)
            alignments.append(Alignment(source.units, target.units, weights))
        return alignments


def pair_features(evidence: Evidence, source: Side, target: Side) -> Matrix:
    """[target unit, source unit, feature]"""
    rows = target.members / target.members.sum(1, keepdims=True).clip(1)
    columns = np.pad(source.members, ((0, 0), (0, 1)))

    def by_unit(by_token: Matrix) -> Matrix:
        return np.asarray(rows @ by_token @ columns.T)

    def both_ways(mass: Matrix) -> list[Matrix]:
        """How the target word shares itself out, and how much of the source word that claims."""
        return [mass, np.log(mass + _FLOOR), mass / (mass.sum(0) + 0.1)]

    likelihood = np.exp(evidence.likelihood - evidence.likelihood.max(1, keepdims=True))
    posterior = by_unit(_shares(evidence.attention * likelihood))
    similarity = _largest(_largest(evidence.similarity.T, columns).T, target.members)
    distance = _distance(*posterior.shape)
    source_marks, target_marks = (
        np.array([not side.text[start].isalnum() for start, _ in side.units]) for side in (source, target)
    )
    features = [
        np.ones_like(posterior),
        *both_ways(posterior),
        *both_ways(by_unit(evidence.attention)),
        *both_ways(by_unit(_shares(likelihood))),
        by_unit(evidence.next_attention),
        similarity,
        similarity - similarity.max(0),
        similarity - similarity.max(1, keepdims=True),
        distance,
        target_marks[:, None] != source_marks,
    ]
    return np.stack(features, -1)


def with_context(features: Matrix, first: Matrix) -> Matrix:
    """Links run along diagonals, and a word that is well linked elsewhere needs no other."""
    around = np.pad(first, 1)
    around[0, 0] = around[-1, -1] = 1  # sentences begin and end together
    context = [
        first,
        around[:-2, :-2],
        around[2:, 2:],
        around[:-2, 2:] + around[2:, :-2],
        around[:-2, 1:-1],
        around[2:, 1:-1],
        around[1:-1, :-2] + around[1:-1, 2:],
        first.max(0) - first,
        first.max(1, keepdims=True) - first,
    ]
    return np.concatenate([features, np.stack(context, -1)], -1)


def probability(features: Matrix, coefficients: ArrayLike) -> Matrix:
    return np.asarray(0.5 + 0.5 * np.tanh(features @ np.asarray(coefficients) / 2))


def _shares(mass: Matrix) -> Matrix:
    return np.asarray(mass / mass.sum(1, keepdims=True).clip(1e-30))


def _distance(targets: int, sources: int) -> Matrix:
    rows, columns = ((np.arange(count) + 0.5) / count for count in (targets, sources))
    return np.asarray(abs(rows[:, None] - columns))


def _overlaps(outer: Sequence[Span], inner: Sequence[Span]) -> Matrix:
    a, b = (np.array(spans).reshape(-1, 2) for spans in (outer, inner))
    return ((a[:, :1] < b[:, 1]) & (b[:, 0] < a[:, 1:])).astype(np.float32)


def _largest(values: Matrix, groups: Matrix) -> Matrix:
    """For each group of rows, the largest value in each column."""
    largest = [values[group > 0].max(0, initial=0) for group in groups]
    return np.array(largest).reshape(len(groups), values.shape[1])
