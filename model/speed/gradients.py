"""The gradients that autograd would find, with less traffic to memory."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitrail.model.network.layers import Linear


class _Gather(torch.autograd.Function):
    """Stands between a weight and its uses, and runs backward once all of them have."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor | None, dtype: torch.dtype, uses: list[Any]) -> Tensor:
        ctx.set_materialize_grads(False)
        ctx.uses, ctx.has_bias = uses, bias is not None
        return weight.to(dtype).view_as(weight)

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> tuple[Tensor | None, ...]:
        x, gradient = (parts[0] if len(parts) == 1 else torch.cat(parts) for parts in zip(*ctx.uses, strict=True))
        ctx.uses.clear()
        return (gradient.t() @ x).float(), gradient.sum(0).float() if ctx.has_bias else None, None, None


class _Use(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, uses: list[Any]) -> Tensor:
        x = x.to(weight.dtype)
        ctx.save_for_backward(x, weight)
        ctx.uses = uses
        return functional.linear(x, weight, bias).float()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, weight = ctx.saved_tensors
        gradient = gradients[0].to(weight.dtype)
        ctx.uses.append((x, gradient))
        return (gradient @ weight).float(), None, None, None


class TrainingLinear(Linear):
    """Finds its weight's gradient in one product for all time steps, rather than adding one up for each.

    Only products run in `dtype`; weights, states and sums stay in float32.
    """

    def __init__(self, layer: Linear) -> None:
        nn.Module.__init__(self)
        self.weight, self.bias, self.bounded = layer.weight, layer.bias, layer.bounded
        self._pass: tuple[Tensor, Tensor | None, list[Any]] | None = None

    def begin_pass(self, dtype: torch.dtype) -> None:
        uses: list[Any] = []
        bias = None if self.bias is None else self.bias.detach().to(dtype)
        self._pass = _Gather.apply(self.weight, self.bias, dtype, uses), bias, uses  # type: ignore[no-untyped-call]

    def __call__(self, x: Tensor) -> Tensor:
        if self._pass is None or not torch.is_grad_enabled():
            return super().__call__(x)
        result: Tensor = _Use.apply(x, *self._pass)  # type: ignore[no-untyped-call]
        return result


def swap_in_training_layers(network: nn.Module) -> list[TrainingLinear]:
    layers = []
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, Linear) and name != "output":  # the loss does that product
                layers.append(TrainingLinear(child))
                setattr(module, name, layers[-1])
    return layers
