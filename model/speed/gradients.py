"""The gradients that autograd would find, with less traffic to memory."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitrail.model.network.layers import Linear

_LOSS_CELLS = 8_000_000  # logits alive at once on a CPU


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
            if isinstance(child, Linear) and name != "output":  # `cross_entropy` does that product
                layers.append(TrainingLinear(child))
                setattr(module, name, layers[-1])
    return layers


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor, expected: Tensor, dtype: torch.dtype) -> Tensor:
        to_weight, to_bias, to_x = torch.zeros_like(weight), torch.zeros_like(bias), []
        loss = x.new_zeros(())
        weight, bias = weight.to(dtype), bias.to(dtype)
        rows = len(x) if x.is_cuda else max(1, _LOSS_CELLS // len(weight))
        for part, tokens in zip(x.to(dtype).split(rows), expected[:, None].split(rows), strict=True):
            error = functional.linear(part, weight, bias).softmax(-1, dtype=torch.float32)
            right = error.gather(1, tokens)
            loss -= right.clamp_min(torch.finfo().tiny).log().sum()
            error = error.scatter_(1, tokens, right - 1).to(dtype)
            to_x.append(error @ weight)
            to_weight += error.t() @ part
            to_bias += error.sum(0)
        ctx.save_for_backward(torch.cat(to_x).float(), to_weight, to_bias)
        return loss

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        return *(saved * gradients[0] for saved in ctx.saved_tensors), None, None


def cross_entropy(x: Tensor, output: Linear, expected: Tensor, dtype: torch.dtype) -> Tensor:
    """The summed loss of output(x). Its gradient, softmax - one-hot, is made while the logits are at hand."""
    loss: Tensor = _CrossEntropy.apply(x, output.weight, output.bias, expected, dtype)  # type: ignore[no-untyped-call]
    return loss
