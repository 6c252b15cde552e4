"""The best few of a wide row of scores, several times faster than torch finds them on a CPU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

_BLOCK = 64


def best(scores: Tensor, ruled_out: tuple[int, ...]) -> list[int]:
    """The highest column of each row, other than these. They so seldom win that it pays to look first."""
    columns: list[int] = (scores.argmax(1) if scores.is_cuda else scores.numpy().argmax(1)).tolist()
    if set(ruled_out).isdisjoint(columns):
        return columns
    return best(scores.index_fill(1, indexes(ruled_out, scores.device), -torch.inf), ())


def indexes(values: Sequence[int], device: torch.device) -> Tensor:
    """`torch.tensor(values)`, which takes far longer."""
    return torch.from_numpy(np.array(values, np.int64)).to(device)


def top(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`scores.topk(count)`. The best values lie in the blocks with the best maxima, so only those are searched."""
    rows, width = scores.shape
    if width % _BLOCK or width < 4 * count * _BLOCK:
        values, columns = scores.topk(min(count, width))
        return values, columns
    blocks = scores.view(rows, -1, _BLOCK)
    chosen = blocks.amax(2).topk(count).indices
    values, places = blocks[torch.arange(rows, device=scores.device)[:, None], chosen].flatten(1).topk(count)
    return values, chosen.gather(1, places // _BLOCK) * _BLOCK + places % _BLOCK
