"""The gated recurrent unit (appendix A.1.1).

It is torch's variant, which differs from the paper's in two ways. The reset gate scales the product U s, where the
paper's scales s before it. And the update gate z is the share of the old state that is kept: the paper's 1 - z.
"""

from collections.abc import Callable

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from vitrail.model.network.probe import Probe, unwatched

type State = Float[Tensor, "*batch unit"]


class Gates(nn.Module):
    def __init__(self, name: str, inputs: int, size: int) -> None:
        super().__init__()
        self.name, self.size = name, size
        self.input = nn.Linear(inputs, 3 * size)  # W_r, W_z and W_n, stacked
        self.state = nn.Linear(size, 3 * size)  # U_r, U_z and U_n

    def next_state(self, wx: Float[Tensor, "*batch 3*unit"], s: State, probe: Probe) -> State:
        wx_r, wx_z, wx_n = wx.chunk(3, -1)
        us_r, us_z, us_n = self.state(s).chunk(3, -1)
        r = probe(f"{self.name}.reset", torch.sigmoid(wx_r + us_r))
        z = probe(f"{self.name}.update", torch.sigmoid(wx_z + us_z))
        n = probe(f"{self.name}.candidate", torch.tanh(wx_n + r * us_n))
        return (1 - z) * n + z * s


class GRUCell(Gates):
    """Reads one input."""

    def forward(self, x: Float[Tensor, "*batch input"], s: State, probe: Probe = unwatched) -> State:
        return self.next_state(self.input(probe(f"{self.name}.input", x)), s, probe)


class GRU(Gates):
    """Reads a sentence from its first position to its last."""

    def __init__(self, name: str, inputs: int, size: int) -> None:
        super().__init__(name, inputs, size)
        self.loop = Loop()

    def forward(
        self, x: Float[Tensor, "batch source input"], real: Bool[Tensor, "batch source"], probe: Probe = unwatched
    ) -> Float[Tensor, "batch source unit"]:
        def read(s: State, wx: Tensor, is_real: Tensor, probe: Probe) -> State:
            """The state starts at zero, and padding puts it back there."""
            return probe(f"{self.name}.state", self.next_state(wx, s, probe)) * is_real

        states: Tensor = self.loop(
            read, x.new_zeros(x.shape[0], self.size), (self.input(x), real[..., None].to(x)), probe
        )
        return states


class Loop(nn.Module):
    """The state after each position. It is a module so that a compiler can put its own kind of loop in its place."""

    def forward(self, read: Callable[..., State], state: State, inputs: tuple[Tensor, ...], probe: Probe) -> Tensor:
        states = []
        for position in zip(*(each.unbind(1) for each in inputs), strict=True):
            state = read(state, *position, probe)
            states.append(state)
        return torch.stack(states, 1)
