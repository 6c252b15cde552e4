"""The gated recurrent unit (appendix A.1.1).

This is torch's variant: the reset gate scales the product U s, where the paper's scales s before it.
"""

import torch
from torch import Tensor

from vitrail.model.network.layers import Linear
from vitrail.model.network.probe import Probe
from vitrail.model.speed.arithmetic import sigmoid_
from vitrail.model.speed.module import Module


class GRU(Module):
    def __init__(self, name: str, inputs: int, size: int) -> None:
        super().__init__()
        self.name = name
        self.size = size
        # Rows are stacked in thirds: reset, update, candidate.
        self.input = Linear(inputs, 3 * size)
        self.state = Linear(size, 3 * size, bounded=True)
        self._parts = (2 * size, size)  # both gates, and the candidate

    def step(self, x: Tensor, state: Tensor, probe: Probe) -> Tensor:
        gates, candidate = self.input(probe(f"{self.name}.input", x)).split_with_sizes(self._parts, -1)
        return self._blend(gates, candidate, state, probe)

    def read(self, sequence: Tensor, widths: list[int], probe: Probe) -> Tensor:
        """The state after each token of a packed batch: [token, input] -> [token, unit]."""
        from_input = [part.split_with_sizes(widths) for part in self.input(sequence).split_with_sizes(self._parts, -1)]
        state, running = sequence.new_zeros(widths[0], self.size), widths[0]
        states = []
        for gates, candidate, width in zip(*from_input, widths, strict=True):
            if width < running:
                state, running = state[:width], width
            state = probe(f"{self.name}.state", self._blend(gates, candidate, state, probe))
            states.append(state)
        return torch.cat(states)

    def _blend(self, input_gates: Tensor, input_candidate: Tensor, state: Tensor, probe: Probe) -> Tensor:
        state_gates, state_candidate = self.state(state).split_with_sizes(self._parts, -1)
        reset, update = sigmoid_(input_gates + state_gates).split_with_sizes((self.size, self.size), -1)
        reset = probe(f"{self.name}.reset", reset)
        update = probe(f"{self.name}.update", update)
        candidate = torch.addcmul(input_candidate, reset, state_candidate).tanh_()  # tanh(W x + r * U s)
        candidate = probe(f"{self.name}.candidate", candidate)
        return torch.lerp(candidate, state, update)  # (1 - z) * n + z * s
