"""The encoder and the decoder: the left and right halves of figure 1."""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from vitrail.model.network.embedding import PAD, Embedding
from vitrail.model.network.probe import Probe, unwatched
from vitrail.model.network.transformer.architecture import TransformerArchitecture
from vitrail.model.network.transformer.attention import (
    CrossAttention,
    KeysAndValues,
    Scores,
    SelfAttention,
    View,
    mask_of,
)
from vitrail.model.network.transformer.positions import RelativeBias, sinusoids
from vitrail.model.network.transformer.sublayers import FeedForward, Stream, norm_of

type Past = list[KeysAndValues]  # what each decoder layer has kept of the target so far


class EncodedSource(NamedTuple):
    """All that the decoder knows of the source."""

    seen: list[KeysAndValues]  # one for each decoder layer
    mask: Scores


class EncoderLayer(nn.Module):
    def __init__(self, name: str, architecture: TransformerArchitecture, dropout: float) -> None:
        super().__init__()
        self.self_attention = SelfAttention(f"{name}.self_attention", architecture, dropout)
        self.feed_forward = FeedForward(f"{name}.feed_forward", architecture, dropout)

    def forward(self, x: Stream, view: View, probe: Probe = unwatched) -> Stream:
        x, _ = self.self_attention(x, None, view, probe)
        stream: Stream = self.feed_forward(x, probe)
        return stream


class DecoderLayer(nn.Module):
    def __init__(self, name: str, architecture: TransformerArchitecture, dropout: float) -> None:
        super().__init__()
        self.self_attention = SelfAttention(f"{name}.self_attention", architecture, dropout)
        self.cross_attention = CrossAttention(f"{name}.cross_attention", architecture, dropout)
        self.feed_forward = FeedForward(f"{name}.feed_forward", architecture, dropout)

    def forward(
        self,
        x: Stream,
        past: KeysAndValues,
        view: View,
        source: KeysAndValues,
        source_view: View,
        probe: Probe = unwatched,
    ) -> tuple[Stream, KeysAndValues, Scores]:
        x, past = self.self_attention(x, past, view, probe)
        x, weights = self.cross_attention(x, source, source_view, probe)
        return self.feed_forward(x, probe), past, weights


class Stack(nn.Module):
    """What lies below and above the layers, on either side."""

    def __init__(self, name: str, architecture: TransformerArchitecture, embedding: Embedding, dropout: float) -> None:
        super().__init__()
        self.name, self.architecture, self.embedding = name, architecture, embedding
        is_relative = architecture.positions == "relative"
        self.distances = RelativeBias(architecture, both_ways=name == "encoder") if is_relative else None
        self.norm = norm_of(architecture) if architecture.norm_first else nn.Identity()
        self.dropout = nn.Dropout(dropout)

    def place(self, x: Stream, positions: Tensor, keys: Tensor, probe: Probe) -> tuple[Stream, Scores | None]:
        """The start of the residual stream, and any bias for the scores of these positions against those keys."""
        if self.distances is None:
            x, bias = x + sinusoids(positions, self.architecture.state_size), None
        else:
            bias = self.distances(keys - positions[:, None])
        return self.dropout(probe(f"{self.name}.input", x)), bias


class Encoder(Stack):
    def __init__(self, architecture: TransformerArchitecture, embedding: Embedding, dropout: float) -> None:
        super().__init__("encoder", architecture, embedding, dropout)
        names = (f"encoder.layers.{index}" for index in range(architecture.encoder_layers))
        self.layers = nn.ModuleList(EncoderLayer(name, architecture, dropout) for name in names)
        self.prefix = nn.Buffer(torch.tensor(architecture.prefix, dtype=torch.long), persistent=False)

    def forward(self, source: Int[Tensor, "batch source"], probe: Probe = unwatched) -> tuple[Stream, Scores]:
        """Its output and the mask of its padding. Both begin with the prefix, which names the task."""
        x, tokens = probe("encoder.embedding", self.embedding(source)), source
        if self.architecture.prefix:
            prefix = self.prefix.expand(source.shape[0], -1)
            x, tokens = torch.cat([self.embedding(prefix), x], 1), torch.cat([prefix, source], 1)
        positions = torch.arange(tokens.shape[1], device=source.device)
        x, bias = self.place(x, positions, positions, probe)
        view = View(mask_of(tokens == PAD)[:, None, None], bias)
        for layer in self.layers:
            x = layer(x, view, probe)
        x = probe("encoder.output", self.norm(x))
        probe("encoder.annotations", x[:, len(self.architecture.prefix) :])
        return x, view.mask


class Decoder(Stack):
    def __init__(self, architecture: TransformerArchitecture, embedding: Embedding, dropout: float) -> None:
        super().__init__("decoder", architecture, embedding, dropout)
        names = (f"decoder.layers.{index}" for index in range(architecture.decoder_layers))
        self.layers = nn.ModuleList(DecoderLayer(name, architecture, dropout) for name in names)
        self.output = nn.Linear(architecture.state_size, embedding.num_embeddings)
        self.total = Total()

    def forward(
        self, previous: Int[Tensor, "batch position"], past: Past, source: EncodedSource, probe: Probe = unwatched
    ) -> tuple[Stream, Past]:
        """The readout, which scores the vocabulary. Training gives all positions at once, and a search gives one."""
        done = past[0].keys.shape[2]
        keys = torch.arange(done + previous.shape[1], device=previous.device)
        positions = done + torch.arange(previous.shape[1], device=previous.device)
        x, bias = self.place(probe("decoder.embedding", self.embedding(previous)), positions, keys, probe)
        view = View(mask_of(keys > positions[:, None]), bias)  # section 3.2.3: no position sees a later one

        kept = []
        for index, (layer, own, seen) in enumerate(zip(self.layers, past, source.seen, strict=True)):
            x, own, weights = layer(x, own, view, seen, View(source.mask), probe)
            kept.append(own)
            if index == self.architecture.attention_layer:
                probe("attention.weights", self._over_the_source(weights))

        t = self.norm(probe("decoder.state", x))
        if self.architecture.scaled_readout:
            t = t * self.architecture.state_size**-0.5
        return probe("decoder.readout", t), kept

    def _over_the_source(self, weights: Scores) -> Float[Tensor, "batch position source"]:
        """For display: the mean of the heads, with the prefix left out and the rest scaled to sum to 1."""
        summed = self.total(weights[..., len(self.architecture.prefix) :], 1)[:, 0]
        shares: Tensor = summed / self.total(summed, 2).clamp_min(1e-30)
        return shares


class Total(nn.Module):
    """A sum along one axis. It is a module so that a compiler can fix the order of its terms."""

    def forward(self, x: Tensor, axis: int) -> Tensor:
        return x.sum(axis, keepdim=True)
