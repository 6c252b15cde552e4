"""How a computation is watched or changed without the network holding any state."""

from collections.abc import Callable

from torch import Tensor

# Is shown every named value as it is made, and returns the value to go on with.
type Probe = Callable[[str, Tensor], Tensor]


def unwatched(point: str, value: Tensor) -> Tensor:
    return value
