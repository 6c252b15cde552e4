"""Int8 products for training, by the FBGEMM library inside torch.

Torch has deprecated those operations. Where they are missing, the same integers are multiplied as floats, which is
no faster than float32, so only a run that asks for int8 by name gets them.
"""

import functools
import threading
import warnings
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from vitrail.model.engines.quantisation import LEVELS, TINY, quantise

type Product = Callable[[Tensor], Tensor]

_FILTERING = threading.Lock()  # layers are packed on several threads, and the warning filters are global


def int8_product(weight: Tensor, bias: Tensor | None, *, bounded: bool) -> Product:
    """`bounded` promises inputs within [-1, 1]. Otherwise each input row gets its own scale."""
    integers, scale = map(torch.from_numpy, quantise(weight.contiguous().numpy()))
    multiply = (_fbgemm if has_fast_kernel() else _as_floats)(integers, scale, bias if bounded else None)
    if bounded:
        return multiply

    def product(x: Tensor) -> Tensor:
        scratch = x.abs()
        largest = scratch.amax(-1, True) + TINY
        result = multiply(torch.div(x, largest, out=scratch))
        return result.mul_(largest) if bias is None else torch.addcmul(bias, result, largest, out=result)

    return product


@functools.cache
def has_fast_kernel() -> bool:
    """Try the largest sums that `quantise` allows, which is where a 16-bit accumulator saturates."""
    signs = torch.randint(0, 2, (64, 128), generator=torch.Generator().manual_seed(0)).repeat_interleave(2, 1) * 2 - 1
    operands = (64 * signs).to(torch.int8), torch.full((64,), float(LEVELS)), None
    try:
        return torch.allclose(_fbgemm(*operands)(signs.float()), _as_floats(*operands)(signs.float()), rtol=0, atol=0.5)
    except RuntimeError, AttributeError:  # not built for this processor, or not in this torch
        return False


def _fbgemm(integers: Tensor, scale: Tensor, bias: Tensor | None) -> Product:
    """One call rounds, multiplies and rescales."""
    offsets = torch.zeros(len(integers), dtype=torch.long)
    with _FILTERING, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*quantized tensor creation functions")
        quantised = torch._make_per_channel_quantized_tensor(integers, scale.double(), offsets, 0)
    packed = torch.ops.quantized.linear_prepack(quantised, bias)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default._op

    def product(x: Tensor) -> Tensor:
        # Otherwise torch asks `packed` for an override, and the refusal is a C++ exception that takes 13 µs.
        with torch._C.DisableTorchFunctionSubclass():
            result: Tensor = multiply(x, 1 / LEVELS, LEVELS + 1, packed)
        return result

    return product


def _as_floats(integers: Tensor, scale: Tensor, bias: Tensor | None) -> Product:
    weight = integers * (scale / LEVELS)[:, None]
    return lambda x: functional.linear((x * LEVELS).round_(), weight, bias)
