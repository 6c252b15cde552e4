"""Int8: every linear layer of a network swapped for an integer one, under unchanged equations."""

import torch
from torch import Tensor, nn

from vitrail.model.network.layers import Linear
from vitrail.model.network.network import Network
from vitrail.model.speed.kernels import LEVELS, Kernel, best_kernel

_TINY = torch.tensor(1e-12)
_ROWS_AT_ONCE = 1024  # keeps loading from doubling the memory in use


def quantise(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Integers, and a scale for each row.

    AVX2 adds each two neighbouring products in 16 bits. Scaling so that neighbouring weights sum to at
    most 128 keeps that from saturating, for about half a bit of precision.
    """
    integers, scale = torch.empty_like(weight, dtype=torch.int8), torch.empty(len(weight))
    for rows, rounded, step in zip(*(each.split(_ROWS_AT_ONCE) for each in (weight, integers, scale)), strict=True):
        neighbours = rows[:, :-1:2] + rows[:, 1::2]
        step.copy_(torch.cat([rows, neighbours], 1).abs_().amax(1).clamp_min(_TINY) / LEVELS)
        rounded.copy_((rows / step[:, None]).round_())
    return integers, scale


class Int8Linear(nn.Module):
    """Each input row has its own scale, so no row depends on another."""

    def __init__(self, layer: Linear, kernel: Kernel) -> None:
        super().__init__()
        self.bounded = layer.bounded
        self.offset = torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias.detach()
        self.integers, self.scale = quantise(layer.weight.detach())
        self.product = kernel(self.integers, self.scale, self.offset if self.bounded else None)

    def __call__(self, x: Tensor) -> Tensor:
        if self.bounded:
            return self.product(x)
        scale = x.abs().amax(-1, True).clamp_min_(_TINY)
        product = self.product(x.div(scale))
        return torch.addcmul(self.offset, product, scale, out=product)

    def rows(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.integers[outputs] * self.scale[outputs, None], self.offset[outputs]


def to_int8(network: Network, kernel: Kernel | None = None) -> Network:
    """Convert a network in place."""
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, Linear):
                setattr(module, name, Int8Linear(child, kernel or best_kernel()))
    return network
