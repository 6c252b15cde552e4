"""Multi-head attention (section 3.2), and its two uses: within a sentence, and from the target to the source."""

from typing import NamedTuple

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn

from vitrail.model.network.probe import Probe, unwatched
from vitrail.model.network.transformer.architecture import TransformerArchitecture
from vitrail.model.network.transformer.sublayers import Stream, Sublayer

type ByHead = Float[Tensor, "batch head position unit"]
type Scores = Float[Tensor, "#batch #head #position key"]


class KeysAndValues(NamedTuple):
    """What attention looks at. A position's key and value never change, so they are made once and kept."""

    keys: ByHead
    values: ByHead


class View(NamedTuple):
    """How positions see each other. It is the same in every layer of a stack."""

    mask: Scores  # 0 where a key may be seen, and minus infinity elsewhere
    bias: Scores | None = None  # T5's relative positions


def mask_of(hidden: Bool[Tensor, ...]) -> Scores:
    return torch.where(hidden, -torch.inf, 0.0)


class Attention(Sublayer):
    def __init__(self, name: str, architecture: TransformerArchitecture, dropout: float) -> None:
        super().__init__(name, architecture, dropout)
        size, all_heads, bias = architecture.state_size, architecture.attention_size, architecture.bias
        self.query = nn.Linear(size, all_heads, bias)  # each head's W_Q, stacked
        self.key = nn.Linear(size, all_heads, bias)  # W_K
        self.value = nn.Linear(size, all_heads, bias)  # W_V
        self.mix = nn.Linear(all_heads, size, bias)  # W_O
        self.dot_products = DotProducts()
        self.softmax = nn.Softmax(-1)

    def project(self, x: Stream, probe: Probe = unwatched) -> KeysAndValues:
        keys, values = probe(f"{self.name}.keys", self.key(x)), probe(f"{self.name}.values", self.value(x))
        return KeysAndValues(self._by_head(keys), self._by_head(values))

    def attend(self, x: Stream, seen: KeysAndValues, view: View, probe: Probe) -> tuple[Stream, Scores]:
        """Equation 1, softmax(Q Kᵀ / sqrt(d_k)) V, in each head; and those weights."""
        queries = self._by_head(probe(f"{self.name}.queries", self.query(x)))
        scores = self.dot_products(queries, seen.keys)
        if self.architecture.scaled_scores:
            scores = scores * self.architecture.head_size**-0.5
        if view.bias is not None:
            scores = scores + view.bias
        weights = probe(f"{self.name}.weights", self.softmax(probe(f"{self.name}.scores", scores) + view.mask))
        # Section 3.2.2: W_O [head 1; ...; head h]
        heads = probe(f"{self.name}.heads", (weights @ seen.values).transpose(1, 2).flatten(2))
        return self.mix(heads), weights

    def _by_head(self, x: Stream) -> ByHead:
        return torch.unflatten(x, 2, (self.architecture.heads, self.architecture.head_size)).transpose(1, 2)


class SelfAttention(Attention):
    def forward(
        self, x: Stream, past: KeysAndValues | None, view: View, probe: Probe = unwatched
    ) -> tuple[Stream, KeysAndValues]:
        """`past` holds the positions before those of x. What is returned holds both."""
        read = self.read(x, probe)
        seen = self.project(read, probe)
        if past is not None:
            seen = KeysAndValues(torch.cat([past.keys, seen.keys], 2), torch.cat([past.values, seen.values], 2))
        output, _ = self.attend(read, seen, view, probe)
        return self.add(x, output, probe), seen


class CrossAttention(Attention):
    def forward(self, x: Stream, source: KeysAndValues, view: View, probe: Probe = unwatched) -> tuple[Stream, Scores]:
        output, weights = self.attend(self.read(x, probe), source, view, probe)
        return self.add(x, output, probe), weights


class DotProducts(nn.Module):
    """Q Kᵀ. It is a module so that a compiler can put one that does not copy the keys in its place."""

    def forward(self, queries: ByHead, keys: ByHead) -> Scores:
        return queries @ keys.mT
