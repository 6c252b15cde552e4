"""Ordinary functions, in forms whose every bit is the same whatever else shares the batch.

Int8 rounding turns a difference in the last bit into a different word, so "nearly equal" will not do.
Each form holds when torch runs on one thread, as it does in the scheduler's workers.
"""

import functools
from typing import Any, cast

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

_LOOP_WIDTH = 32  # floats in one turn of torch's widest vector loop
_VECTOR_WIDTH = 16
_MINUS_ONE = torch.tensor(-1.0)


def sigmoid_(x: Tensor) -> Tensor:
    """May overwrite `x`. Torch does a tensor's last few values with other code, so rows are padded to leave none."""
    width = x.shape[-1]
    if width % _LOOP_WIDTH == 0:
        return x.sigmoid_()
    return functional.pad(x, (0, -width % _LOOP_WIDTH)).sigmoid_()[..., :width]


def tanh(x: Tensor) -> Tensor:
    """2 sigmoid(2x) - 1: on attention's large tensors, twice as fast as torch's tanh on AMD processors."""
    if x.is_cuda:
        return x.tanh()
    if x.requires_grad:
        return cast(Tensor, _Tanh.apply(x))  # type: ignore[no-untyped-call]
    half = sigmoid_(x + x)
    return torch.add(_MINUS_ONE, half, alpha=2, out=half)


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        ctx.save_for_backward(result := tanh(x.detach()))
        return result

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        return torch.ops.aten.tanh_backward(*gradients, *ctx.saved_tensors)


def softmax(scores: Tensor, padding: Tensor | None) -> Tensor:
    """Over the real positions. Torch sums a row in another order if it is shorter than one vector, so none is."""
    width = scores.shape[-1]
    masked = scores if padding is None else scores.masked_fill(padding, -torch.inf)
    if width >= _VECTOR_WIDTH:
        return masked.softmax(-1)
    return torch.constant_pad_nd(masked, (0, _VECTOR_WIDTH - width), -torch.inf).softmax(-1)[:, :width]


def weighted_sum(weights: Tensor, values: Tensor, rows: Tensor) -> Tensor:
    """sum over j of weights[b, j] * values[rows[b, j]], added in order, unlike a matrix product."""
    starts = _starts(*rows.shape, rows.device)
    return torch.embedding_bag(values, rows.view(-1), starts, per_sample_weights=weights.reshape(-1))[0]


@functools.lru_cache(256)
@torch.inference_mode(False)
def _starts(bags: int, width: int, device: torch.device) -> Tensor:
    return torch.arange(0, bags * width, width, device=device)


def dropout(x: Tensor, rate: float) -> Tensor:
    """NumPy draws the mask several times faster than torch does on a CPU. Torch's seed still decides it."""
    if not rate:
        return x
    if x.is_cuda:
        return functional.dropout(x, rate)
    draws = np.random.default_rng(int(torch.randint(1 << 62, ()))).random(x.shape, np.float32)
    return x * torch.from_numpy(draws).ge_(rate).div_(1 - rate)
