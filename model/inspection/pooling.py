"""From a row for each token to a row for each word."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from vitrail.model.engines.engine import Array
from vitrail.model.inspection.tokens import Word
from vitrail.model.network.points import ATTENTION, Point

Pool = Literal["mean", "first", "last"]


def pooled(tensor: Array, axis: int, words: Sequence[Word], how: Pool | Literal["sum"]) -> Array:
    """The words follow each other from the first token. Tokens after the last word are left out."""
    first, end = np.array([word.tokens for word in words], np.int64).reshape(-1, 2).T
    if how in ("first", "last") or not words:
        return tensor.take(first if how == "first" else end - 1, axis)
    rows = np.moveaxis(tensor, axis, 0)
    sums = rows[first]
    for place in np.flatnonzero(end - first > 1):  # most words are one token
        pieces = rows[first[place] : end[place]]
        sums[place] = pieces.sum(0) if how == "sum" else pieces.mean(0)
    return np.ascontiguousarray(np.moveaxis(sums, 0, axis))


def pooled_point(point: Point, tensor: Array, source: Sequence[Word], target: Sequence[Word], how: Pool) -> Array:
    """The attention that a word receives is the sum of its pieces'. A task prefix is left out."""
    for axis, name in enumerate(point.axes):
        if name == "input":
            tensor = np.delete(tensor, range(point.prefix), axis)
        if name in ("source", "input", "step", "target"):
            is_received = point.name.endswith(ATTENTION) and axis == len(point.axes) - 1
            words = source if name in ("source", "input") else target
            tensor = pooled(tensor, axis, words, "sum" if is_received else how)
    return tensor
