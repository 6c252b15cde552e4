"""The layers that hold weights. The tables start empty: they are then loaded, or initialised for training."""

from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from vitrail.model.speed.module import Module

Layer = TypeVar("Layer", bound=nn.Module)


class Linear(Module):
    """W x + b. `bounded` promises inputs within [-1, 1], which spares int8 from measuring them."""

    def __init__(self, inputs: int, outputs: int, *, bias: bool = True, bounded: bool = False) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, inputs))
        self.bias = nn.Parameter(torch.zeros(outputs)) if bias else None
        self.bounded = bounded

    def __call__(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight, self.bias)

    def rows(self, outputs: Tensor) -> tuple[Tensor, Tensor | None]:
        """The weights and biases of a few outputs."""
        return self.weight[outputs], None if self.bias is None else self.bias[outputs]


class Embedding(Module):
    """One row for each token. A table that also scores the output has small rows, so it scales them."""

    def __init__(self, tokens: int, size: int, *, scaled: bool) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(tokens, size))
        self.scale: float = size**0.5 if scaled else 1.0
        self._factor = torch.tensor(self.scale)  # torch would make this of a float in every call

    def __call__(self, ids: Tensor) -> Tensor:
        return self.weight.index_select(0, ids).mul_(self._factor)


class Norm(Module, nn.LayerNorm):
    """Layer normalisation. Like the others here, it is called without the time that torch spends on hooks."""

    def __call__(self, x: Tensor) -> Tensor:
        return torch.layer_norm(x, self.normalized_shape, self.weight, self.bias, self.eps)


def replace_linear_layers(network: nn.Module, convert: Callable[[Linear], Layer]) -> list[Layer]:
    """Change how the products are done, under unchanged equations. Returns the new layers."""
    layers = []
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, Linear):
                layers.append(convert(child))
                setattr(module, name, layers[-1])
    return layers
