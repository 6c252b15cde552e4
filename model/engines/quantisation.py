"""How weights and inputs are rounded to int8. Decoding and training both follow these rules."""

import numpy as np
from numpy.typing import NDArray

from vitrail.model.network.architecture import Architecture
from vitrail.model.network.design import AnyArchitecture

LEVELS = 127
TINY = 1e-12  # keeps a row of zeros from being divided by zero

_ROWS_AT_ONCE = 256  # few enough to stay in the processor's cache


def quantise(weight: NDArray[np.floating]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Integers, and a scale for each row.

    AVX2 adds each two neighbouring products in 16 bits. Scaling so that neighbouring weights sum to at
    most 128 keeps that from saturating, for about half a bit of precision.
    """
    integers, scale = np.empty(weight.shape, np.int8), np.empty(len(weight), np.float32)
    for start in range(0, len(weight), _ROWS_AT_ONCE):
        part = slice(start, start + _ROWS_AT_ONCE)
        rows = np.ascontiguousarray(weight[part], np.float32)
        neighbours = abs(rows[:, :-1:2] + rows[:, 1::2]).max(1, initial=TINY)
        scale[part] = np.maximum(abs(rows).max(1), neighbours) / LEVELS
        integers[part] = np.rint(rows / scale[part, None])
    return integers, scale


def is_bounded(layer: str, architecture: AnyArchitecture) -> bool:
    """Whether a linear layer reads a GRU's state. That lies within [-1, 1], so it need not be measured."""
    if not isinstance(architecture, Architecture):
        return False
    return layer.endswith((".state", ".query")) or (layer == "decoder.readout" and architecture.readout == "tanh")


def standardise(weight: NDArray[np.floating]) -> tuple[NDArray[np.floating], ...]:
    """Columns with a mean of 0 and a spread of 1, and the centre and the spread that each had.

    A few units of T5's readout are many times larger than the rest, and every token weighs them almost alike: they are
    its bias. They would use up the 8 bits. Scaled by their columns' spread, they are as small as their effect.
    """
    centre = weight.mean(0, dtype=np.float64).astype(np.float32)
    standard = weight - centre
    spread = np.sqrt(np.einsum("rc,rc->c", standard, standard) / len(weight)) + np.float32(TINY)
    standard /= spread
    return standard, centre, spread


def is_standardised(layer: str, architecture: AnyArchitecture) -> bool:
    return layer == "decoder.output" and not isinstance(architecture, Architecture)
