"""The best few of a wide row of scores."""

from collections.abc import Sequence

import numpy as np

from vitrail.model.engines.engine import Array

type Ranking = list[tuple[int, float]]  # tokens and their scores, best first


def best(scores: Array, ruled_out: Sequence[int] = ()) -> list[int]:
    """The highest column of each row, other than these. They so seldom win that it pays to look first."""
    columns: list[int] = scores.argmax(1).tolist()
    if set(ruled_out).isdisjoint(columns):
        return columns
    return [ranking[0][0] for ranking in top(scores, 1, ruled_out)]


def top(scores: Array, count: int, ruled_out: Sequence[int] = ()) -> list[Ranking]:
    """For so few, taking the highest again and again is several times faster than a partial sort."""
    left, rows = scores.copy(), np.arange(len(scores))
    left[:, list(ruled_out)] = -np.inf
    tokens = np.empty((min(count, scores.shape[1] - len(set(ruled_out))), len(scores)), np.intp)
    for rank in tokens:
        left[rows, left.argmax(1, out=rank)] = -np.inf
    values = scores[rows, tokens]
    return [list(zip(*row, strict=True)) for row in zip(tokens.T.tolist(), values.T.tolist(), strict=True)]
