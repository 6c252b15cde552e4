"""Sentences of unequal length laid out with no padding, so that none can reach a state."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor


class Packed:
    """Every sentence's first token, then every second token, and so on, longest sentence first.

    The sentences that are still running at a position are then the first `widths[position]` rows.
    """

    def __init__(self, sentences: Sequence[Sequence[int]], device: torch.device) -> None:
        def tensor(array: NDArray[np.generic]) -> Tensor:
            return torch.from_numpy(array).to(device, non_blocking=True)

        lengths = np.array([len(sentence) for sentence in sentences])
        positions = np.arange(lengths.max())
        real = positions < lengths[:, None]
        widths = real.sum(0)
        rank = np.argsort(np.argsort(-lengths, kind="stable"))
        rows = np.where(real, np.cumsum(widths) - widths + rank[:, None], 0)

        ids = np.empty(lengths.sum(), np.int64)
        ids[rows[real]] = np.concatenate(sentences)
        mirror = np.empty_like(ids)
        mirror[rows[real]] = np.take_along_axis(rows, lengths[:, None] - 1 - positions, 1)[real]

        self.lengths: list[int] = lengths.tolist()
        self.widths: list[int] = widths.tolist()
        self.ids = tensor(ids)  # [token]
        self.mirror = tensor(mirror)  # [token]: the order that reverses every sentence
        self.rows = tensor(rows)  # [sentence, source]: where each token lies
        self.padding = None if real.all() else tensor(~real)  # [sentence, source]
        self.first = self.rows[:, 0]
        self.last = self.mirror[self.first]
