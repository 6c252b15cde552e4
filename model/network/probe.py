"""How a computation is watched or changed without the network holding any state."""

from torch import Tensor


class Probe:
    """Is shown every named value as it is made, and returns the value to go on with."""

    def __call__(self, point: str, value: Tensor) -> Tensor:
        return value


UNWATCHED = Probe()
