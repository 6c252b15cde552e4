"""Sentences of unequal length, laid out as arrays."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.model.engines.engine import Sentences
from vitrail.model.text.vocabulary import PAD

type Ids = NDArray[np.int64]


class Packed(NamedTuple):
    rows: Ids  # [row, position]: the tokens
    places: Ids  # [sentence, source]: where each token lies in the flattened rows; padding points at padding


def padded(sentences: Sentences, width: int = 0) -> Ids:
    ids = np.full((len(sentences), max(width, *map(len, sentences))), PAD, np.int64)
    for row, sentence in zip(ids, sentences, strict=True):
        row[: len(sentence)] = sentence
    return ids


def packed(sentences: Sentences, turn_cost: float, multiple: int = 1) -> Packed:
    """Sentences share rows, so that the encoder spends little on padding.

    One padding token between two sentences keeps them apart, since it sets the GRUs' states to zero. Fewer rows are
    filled more evenly, but need more turns of the encoder's loop, each of which costs as much as `turn_cost` tokens.
    The source axis of `places` is a multiple of `multiple`.
    """
    lengths = np.array([len(sentence) for sentence in sentences])
    spaces = (lengths + 1).tolist()
    counts = {sum(spaces) // max(spaces), *(-(-len(spaces) // share) for share in (1, 2, 3))}
    layouts = (_share_out(spaces, count) for count in sorted(counts))
    layout = min(layouts, key=lambda layout: layout.width * (layout.rows + turn_cost))

    rows = np.full((layout.rows, layout.width), PAD, np.int64)
    for (row, start), sentence in zip(layout.starts, sentences, strict=True):
        rows[row, start : start + len(sentence)] = sentence
    first = np.array([row * layout.width + start for row, start in layout.starts], np.int64)
    positions = np.arange(lengths.max() + -lengths.max() % multiple)
    return Packed(rows, first[:, None] + np.minimum(positions, lengths[:, None]))


class _Layout(NamedTuple):
    rows: int
    width: int
    starts: list[tuple[int, int]]  # each sentence's row, and its position there


def _share_out(spaces: list[int], rows: int) -> _Layout:
    """The longest first, each to the emptiest row."""
    filled, starts = [(0, row) for row in range(rows)], [(0, 0)] * len(spaces)
    for index in sorted(range(len(spaces)), key=lambda index: -spaces[index]):
        start, row = filled[0]
        starts[index] = row, start
        heapq.heapreplace(filled, (start + spaces[index], row))
    return _Layout(rows, max(filled)[0], starts)
