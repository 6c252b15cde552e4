"""What every sub-layer shares (section 3.1), and the feed-forward one (section 3.3)."""

from collections.abc import Callable
from functools import partial

from jaxtyping import Float
from torch import Tensor, nn

from vitrail.model.network.probe import Probe, unwatched
from vitrail.model.network.transformer.architecture import Activation, TransformerArchitecture

type Stream = Float[Tensor, "batch position unit"]

_ACTIVATIONS: dict[Activation, Callable[[], nn.Module]] = {
    "relu": nn.ReLU,
    "swish": nn.SiLU,
    "gelu": nn.GELU,
    "gelu_tanh": partial(nn.GELU, "tanh"),
}


def norm_of(architecture: TransformerArchitecture) -> nn.Module:
    kind = nn.LayerNorm if architecture.norm == "layer" else nn.RMSNorm
    return kind(architecture.state_size, architecture.norm_epsilon)


class Sublayer(nn.Module):
    """It reads the residual stream and adds to it: norm(x + f(x)) in the paper, and x + f(norm(x)) in T5."""

    def __init__(self, name: str, architecture: TransformerArchitecture, dropout: float) -> None:
        super().__init__()
        self.name, self.architecture = name, architecture
        self.norm = norm_of(architecture)
        self.dropout = nn.Dropout(dropout)

    def read(self, x: Stream, probe: Probe) -> Stream:
        return probe(f"{self.name}.input", self.norm(x) if self.architecture.norm_first else x)

    def add(self, x: Stream, output: Stream, probe: Probe) -> Stream:
        x = x + self.dropout(probe(f"{self.name}.output", output))
        return probe(f"{self.name}.stream", x if self.architecture.norm_first else self.norm(x))


class FeedForward(Sublayer):
    def __init__(self, name: str, architecture: TransformerArchitecture, dropout: float) -> None:
        super().__init__(name, architecture, dropout)
        size, wide, bias = architecture.state_size, architecture.feed_forward_size, architecture.bias
        self.expand = nn.Linear(size, wide, bias)  # W_1
        self.activation = _ACTIVATIONS[architecture.activation]()
        self.gate = nn.Linear(size, wide, bias) if architecture.gated else None
        self.contract = nn.Linear(wide, size, bias)  # W_2

    def forward(self, x: Stream, probe: Probe = unwatched) -> Stream:
        """Equation 2: W_2 max(0, W_1 x), at each position by itself."""
        read = self.read(x, probe)
        hidden = self.activation(self.expand(read))
        if self.gate is not None:
            hidden = hidden * self.gate(read)
        return self.add(x, self.contract(probe(f"{self.name}.hidden", hidden)), probe)
