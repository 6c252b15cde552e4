"""Int8: every linear layer of a network swapped for an integer one, under unchanged equations."""

import torch
from torch import Tensor, nn

from vitrail.model.network.layers import replace_linear_layers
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

    def __init__(self, weight: Tensor, bias: Tensor | None, kernel: Kernel, *, bounded: bool) -> None:
        super().__init__()
        self.bounded = bounded
        self.offset = torch.zeros(len(weight)) if bias is None else bias.detach()
        self.integers, self.scale = quantise(weight.detach().contiguous())
        self.product = kernel(self.integers, self.scale, self.offset if bounded else None)

    def __call__(self, x: Tensor) -> Tensor:
        if self.bounded:
            return self.product(x)
        scratch = x.abs()
        scale = scratch.amax(-1, True) + _TINY
        product = self.product(torch.div(x, scale, out=scratch))
        return torch.addcmul(self.offset, product, scale, out=product)

    def rows(self, outputs: Tensor) -> tuple[Tensor, Tensor]:
        return self.integers[outputs] * self.scale[outputs, None], self.offset[outputs]


def to_int8(network: Network, kernel: Kernel | None = None) -> Network:
    """Convert a network in place."""
    chosen = kernel or best_kernel()
    replace_linear_layers(network, lambda layer: Int8Linear(layer.weight, layer.bias, chosen, bounded=layer.bounded))
    return network
