"""Three ways to multiply by an int8 matrix, and the probe that picks one for this processor.

Each computes step * (round(127 x) @ weight.T) + bias, for x within [-1, 1], with exact integer sums.
"""

import functools
import time
import warnings
from collections.abc import Callable

import torch
from torch import Tensor

LEVELS = 127

Product = Callable[[Tensor], Tensor]
Kernel = Callable[[Tensor, Tensor, Tensor | None], Product]  # (weight, its scale per row, bias)

_EXACT_TERMS = 1024  # float32 adds this many products of two int8 values without rounding


def _integers(x: Tensor) -> Tensor:
    return (x * LEVELS).round_().clamp_(-LEVELS, LEVELS)


def _rescale(sums: Tensor, step: Tensor, bias: Tensor | None) -> Tensor:
    sums *= step
    return sums if bias is None else sums.add_(bias)


def vnni(weight: Tensor, scale: Tensor, bias: Tensor | None) -> Product:
    """Torch's own int8 product: fast with AVX-512 VNNI, and slow or wrong without it."""
    columns, step = weight.t(), scale / LEVELS

    def product(x: Tensor) -> Tensor:
        sums = torch._int_mm(_integers(x).to(torch.int8).flatten(0, -2), columns)
        return _rescale(sums.float(), step, bias).view(*x.shape[:-1], -1)

    return product


def fbgemm(weight: Tensor, scale: Tensor, bias: Tensor | None) -> Product:
    """The FBGEMM library inside torch: one call rounds, multiplies and rescales, with AVX2 or with VNNI."""
    with warnings.catch_warnings(action="ignore"):  # deprecated in torch 2.13; the probe notices if it goes
        offsets = torch.zeros(len(weight), dtype=torch.long)
        quantised = torch._make_per_channel_quantized_tensor(weight, scale.double(), offsets, 0)
        packed = torch.ops.quantized.linear_prepack(quantised, bias)
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32.default._op

    def product(x: Tensor) -> Tensor:
        # Otherwise torch asks `packed` for an override, and the refusal is a C++ exception that takes 13 µs.
        with torch._C.DisableTorchFunctionSubclass():
            result: Tensor = multiply(x, 1 / LEVELS, LEVELS + 1, packed)
        return result

    return product


def portable(weight: Tensor, scale: Tensor, bias: Tensor | None) -> Product:
    """The same integers, multiplied as floats: right everywhere, at the speed of float32."""
    first, *others = weight.t().contiguous().float().split(_EXACT_TERMS)
    step = scale / LEVELS

    def product(x: Tensor) -> Tensor:
        head, *tail = _integers(x).split(_EXACT_TERMS, -1)
        sums = head @ first
        for part, block in zip(tail, others, strict=True):
            sums += part @ block
        return _rescale(sums, step, bias)

    return product


KERNELS: dict[str, Kernel] = {"fbgemm": fbgemm, "vnni": vnni, "portable": portable}


def is_exact(kernel: Kernel) -> bool:
    """Try the largest sums that `quantise` allows, which is where a 16-bit accumulator saturates."""
    generator = torch.Generator().manual_seed(0)
    signs = torch.randint(0, 2, (64, 128), generator=generator).repeat_interleave(2, 1) * 2 - 1
    weight = (64 * signs).to(torch.int8)
    try:
        product = kernel(weight, torch.full((64,), float(LEVELS)), None)
        return all(
            torch.allclose(product(x), LEVELS * x @ weight.float().t(), rtol=0, atol=0.5)
            for x in (signs[:1].float(), signs.float())
        )
    except (RuntimeError, AttributeError):  # not built for this processor, or not in this torch
        return False


def _seconds(kernel: Kernel) -> float:
    product = kernel(torch.ones(1024, 512, dtype=torch.int8), torch.ones(1024), None)
    x = torch.zeros(16, 512)

    def once() -> float:
        start = time.perf_counter()
        product(x)
        return time.perf_counter() - start

    return min(once() for _ in range(5))


@functools.cache
def best_kernel() -> Kernel:
    """The first exact kernel that is not far behind the fastest.

    The margin keeps timing noise from changing the choice between runs: kernels agree on the integer
    sums, but may round the rescaled result differently.
    """
    seconds = {kernel: _seconds(kernel) for kernel in KERNELS.values() if is_exact(kernel)}
    return next(kernel for kernel, taken in seconds.items() if taken <= 3 * min(seconds.values()))
