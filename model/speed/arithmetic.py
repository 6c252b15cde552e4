"""Ordinary functions, in forms whose every bit is the same whatever else shares the batch.

Int8 rounding turns a difference in the last bit into a different word, so "nearly equal" will not do.
Each form holds when torch runs on one thread, as it does in the scheduler's workers.
"""

import torch
from torch import Tensor
from torch.nn import functional

_LOOP_WIDTH = 32  # floats in one turn of torch's widest vector loop
_VECTOR_WIDTH = 16
_MINUS_ONE = torch.tensor(-1.0)


def sigmoid(x: Tensor) -> Tensor:
    """Torch finishes a tensor's last few values with other code, so rows are padded to leave none."""
    width = x.shape[-1]
    if width % _LOOP_WIDTH == 0:
        return x.sigmoid()
    return functional.pad(x, (0, -width % _LOOP_WIDTH)).sigmoid()[..., :width]


def tanh(x: Tensor) -> Tensor:
    """2 sigmoid(2x) - 1: on attention's large tensors, twice as fast as torch's tanh on AMD processors."""
    if x.requires_grad or x.is_cuda:
        return x.tanh()
    half = sigmoid(x + x)
    return torch.add(_MINUS_ONE, half, alpha=2, out=half)


def softmax(scores: Tensor, padding: Tensor) -> Tensor:
    """Over the real positions. Whole vectors keep the order of the sum the same for any padding."""
    width = scores.shape[-1]
    masked = scores.masked_fill(padding, -torch.inf)
    return functional.pad(masked, (0, -width % _VECTOR_WIDTH), value=-torch.inf).softmax(-1)[:, :width]


def weighted_sum(weights: Tensor, values: Tensor, rows: Tensor) -> Tensor:
    """sum over j of weights[b, j] * values[rows[b, j]], added in order, unlike a matrix product."""
    return functional.embedding_bag(rows, values, per_sample_weights=weights.to(values.dtype), mode="sum")


def dropout(x: Tensor, rate: float) -> Tensor:
    return functional.dropout(x, rate) if rate else x
