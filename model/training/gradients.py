"""The gradients that autograd would find, with cheaper products and less traffic to memory."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitrail.model.training.int8 import Product, int8_product

type Uses = list[tuple[Tensor, Tensor]]  # each input of a layer, and the gradient of its output


class _Gather(torch.autograd.Function):
    """Stands between a weight and its uses, and runs backward once all of them have."""

    @staticmethod
    def forward(ctx: Any, weight: Tensor, bias: Tensor | None, uses: Uses) -> Tensor:
        ctx.set_materialize_grads(False)
        ctx.uses, ctx.has_bias = uses, bias is not None
        return weight.new_empty(0)

    @staticmethod
    def backward(ctx: Any, *_: Tensor) -> tuple[Tensor | None, ...]:
        x, gradient = (parts[0] if len(parts) == 1 else torch.cat(parts) for parts in zip(*ctx.uses, strict=True))
        ctx.uses.clear()
        return (gradient.t() @ x).float(), gradient.sum(0).float() if ctx.has_bias else None, None


class _Use(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, layer: TrainingLinear, gathered: Tensor, uses: Uses) -> Tensor:
        x = x.to(layer.float_type)
        ctx.save_for_backward(x)
        ctx.layer, ctx.uses = layer, uses
        return layer.multiply(x)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        gradient = gradients[0].to(ctx.layer.float_type)
        ctx.uses.append((ctx.saved_tensors[0], gradient))
        return ctx.layer.multiply_back(gradient), None, None, None


class TrainingLinear(nn.Module):
    """Finds its weight's gradient in one product for all time steps, rather than adding one up for each.

    Only products run in `dtype`; weights, states and sums stay in float32. With int8, so does the product for the
    weight's gradient, whose long sum rounds badly (Wortsman et al. 2023, arXiv:2304.13013).
    """

    multiply: Product

    def __init__(self, layer: nn.Linear, dtype: torch.dtype, *, bounded: bool = False) -> None:
        super().__init__()
        self.weight, self.bias = layer.weight, layer.bias
        self._dtype, self._bounded = dtype, bounded
        self.float_type = dtype if dtype.is_floating_point else torch.float32
        self.multiply_back: Product | None = None
        self._pass: tuple[Tensor, Uses] | None = None

    def begin_pass(self, *, backward: bool = True) -> None:
        """Take up the weights as they now stand; any thread may. Without `backward`, only `multiply` is made."""
        weight = self.weight.detach().to(self.float_type)
        bias = None if self.bias is None else self.bias.detach().to(self.float_type)
        self.multiply = self._product(weight, bias, bounded=self._bounded)
        self.multiply_back = self._product(weight.t(), None, bounded=False) if backward else None
        self._pass = None

    def forward(self, x: Tensor) -> Tensor:
        if self._pass is None:  # made this late, it runs backward early, and frees its uses
            uses: Uses = []
            self._pass = _Gather.apply(self.weight, self.bias, uses), uses
        rows: Tensor = _Use.apply(x.flatten(0, -2), self, *self._pass)
        return rows if x.dim() == 2 else rows.unflatten(0, x.shape[:-1])

    def _product(self, weight: Tensor, bias: Tensor | None, *, bounded: bool) -> Product:
        if self._dtype == torch.int8:
            return int8_product(weight, bias, bounded=bounded)
        return lambda x: functional.linear(x.to(weight.dtype), weight, bias).float()
