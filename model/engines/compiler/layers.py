"""The layers that stand in for torch's while a network is exported."""

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from vitrail.model.engines.quantisation import LEVELS, TINY


class Int8Linear(nn.Module):
    """Sums of integers are exact, and each input row has its own scale, so no row depends on another."""

    def __init__(self, layer: nn.Linear, *, bounded: bool) -> None:
        super().__init__()
        self.bounded = bounded
        self.integers = nn.Buffer(torch.empty(layer.in_features, layer.out_features, dtype=torch.int8))
        self.scale = nn.Buffer(torch.empty(layer.out_features))
        self.weight, self.bias = layer.weight, layer.bias

    def forward(self, x: Tensor) -> Tensor:
        if self.bounded:
            return self._multiply(x, self.bias)
        largest = x.abs().amax(-1, keepdim=True) + TINY
        product = self._multiply(x / largest, None) * largest
        return product if self.bias is None else product + self.bias

    def _multiply(self, x: Tensor, bias: Tensor | None) -> Tensor:
        """For x within [-1, 1]. Processors multiply unsigned bytes by signed ones, so zero is put at 128."""
        step, zero = torch.tensor(1 / LEVELS), torch.tensor(LEVELS + 1, dtype=torch.uint8)
        rounded = symbolic("QuantizeLinear", [x, step, zero], dtype=torch.uint8, shape=x.shape)
        return symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            [rounded, self.integers, step, self.scale, zero, None, bias],
            dtype=torch.float32,
            shape=[*x.shape[:-1], len(self.scale)],
            version=1,
        )


class StandardisedLinear(Int8Linear):
    """For weights that were rounded after `standardise`."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer, bounded=False)
        self.centre, self.spread = (nn.Buffer(torch.empty(layer.in_features)) for _ in range(2))

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x * self.spread) + (x * self.centre).cumsum(-1)[..., -1:]


class OrderedSoftmax(nn.Module):
    """Adds from left to right, so that padding changes no bit. Int8 can turn a last bit into another word."""

    def forward(self, scores: Tensor) -> Tensor:
        raised = (scores - scores.amax(-1, keepdim=True)).exp()
        return raised / raised.cumsum(-1)[..., -1:]


class OrderedTotal(nn.Module):
    def forward(self, x: Tensor, axis: int) -> Tensor:
        return x.cumsum(axis).narrow(axis, -1, 1)


class FusedDotProducts(nn.Module):
    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        shape = [*queries.shape[:-1], keys.shape[-2]]
        return symbolic(
            "com.microsoft::FusedMatMul", [queries, keys], {"transB": 1}, dtype=torch.float32, shape=shape, version=1
        )


class FusedRMSNorm(nn.Module):
    """One operation, which takes each row by itself. The order of a plain mean's terms follows the row's address."""

    def __init__(self, layer: nn.RMSNorm) -> None:
        super().__init__()
        assert layer.eps is not None
        self.weight, self.epsilon = layer.weight, layer.eps

    def forward(self, x: Tensor) -> Tensor:
        return symbolic(
            "SimplifiedLayerNormalization", [x, self.weight], {"epsilon": self.epsilon}, dtype=x.dtype, shape=x.shape
        )
