"""The gated recurrent unit (appendix A.1.1).

This is torch's variant: the reset gate scales the product U s, where the paper's scales s before it.
"""

import torch
from torch import Tensor, nn

from vitrail.model.network.layers import Linear
from vitrail.model.network.probe import Probe
from vitrail.model.speed.arithmetic import sigmoid


class GRU(nn.Module):
    def __init__(self, name: str, inputs: int, size: int) -> None:
        super().__init__()
        self.name = name
        self.size = size
        # Rows are stacked in thirds: reset, update, candidate.
        self.input = Linear(inputs, 3 * size)
        self.state = Linear(size, 3 * size, bounded=True)

    def step(self, x: Tensor, state: Tensor, probe: Probe) -> Tensor:
        return self._blend(self.input(probe(f"{self.name}.input", x)), state, probe)

    def read(self, sequence: Tensor, widths: list[int], probe: Probe) -> Tensor:
        """The state after each token of a packed batch: [token, input] -> [token, unit]."""
        state = sequence.new_zeros(widths[0], self.size)
        states = []
        for from_input, width in zip(self.input(sequence).split(widths), widths, strict=True):
            unfinished = state if width == state.shape[0] else state[:width]
            state = probe(f"{self.name}.state", self._blend(from_input, unfinished, probe))
            states.append(state)
        return torch.cat(states)

    def _blend(self, from_input: Tensor, state: Tensor, probe: Probe) -> Tensor:
        sizes = (2 * self.size, self.size)
        input_gates, input_candidate = from_input.split_with_sizes(sizes, -1)
        state_gates, state_candidate = self.state(state).split_with_sizes(sizes, -1)

        reset, update = sigmoid(input_gates + state_gates).chunk(2, -1)
        reset = probe(f"{self.name}.reset", reset)
        update = probe(f"{self.name}.update", update)
        candidate = torch.tanh(torch.addcmul(input_candidate, reset, state_candidate))  # tanh(W x + r * U s)
        candidate = probe(f"{self.name}.candidate", candidate)
        return torch.lerp(candidate, state, update)  # (1 - z) * n + z * s
