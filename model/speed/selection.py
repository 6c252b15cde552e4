"""The best few of a wide row of scores, several times faster than torch finds them on a CPU."""

import torch
from torch import Tensor

_BLOCK = 64


def best(scores: Tensor) -> list[int]:
    """The highest column of each row."""
    columns: list[int] = (scores.argmax(1) if scores.is_cuda else scores.numpy().argmax(1)).tolist()
    return columns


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
