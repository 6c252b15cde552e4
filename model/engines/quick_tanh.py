"""Attention's tanh, in a form that is faster on a CPU."""

from typing import Any, cast

import torch
from torch import Tensor, nn


class QuickTanh(nn.Tanh):
    """2 sigmoid(2x) - 1: on attention's large tensors, twice as fast as torch's tanh on AMD processors."""

    def forward(self, input: Tensor) -> Tensor:
        return cast(Tensor, _Tanh.apply(input))


class _Tanh(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        half = (x + x).sigmoid_()
        ctx.save_for_backward(result := torch.add(torch.tensor(-1.0), half, alpha=2, out=half))
        return result

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        return torch.ops.aten.tanh_backward(*gradients, *ctx.saved_tensors)
