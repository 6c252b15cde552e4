"""The whole Transformer."""

from typing import cast

from jaxtyping import Float, Int
from torch import Tensor, nn

from vitrail.model.network.design import Design
from vitrail.model.network.embedding import Embedding
from vitrail.model.network.probe import Probe, unwatched
from vitrail.model.network.transformer.architecture import TransformerArchitecture
from vitrail.model.network.transformer.attention import KeysAndValues
from vitrail.model.network.transformer.stacks import Decoder, DecoderLayer, EncodedSource, Encoder, Past


class Transformer(nn.Module):
    def __init__(self, design: Design, dropout: float = 0.0) -> None:
        super().__init__()
        self.design, architecture = design, design.architecture
        assert isinstance(architecture, TransformerArchitecture)
        # Section 3.4: one table for both languages and, if they are tied, for the output.
        embedding = Embedding(design.target_tokens, architecture.state_size, scaled=architecture.scaled_embedding)
        self.encoder = Encoder(architecture, embedding, dropout)
        self.decoder = Decoder(architecture, embedding, dropout)
        if architecture.tied:
            self.decoder.output.weight = embedding.weight
        for module in self.modules():
            if isinstance(module, nn.Linear) and module.bias is not None:
                nn.init.zeros_(module.bias)

    def forward(
        self, source: Int[Tensor, "batch source"], previous: Int[Tensor, "batch step"], probe: Probe = unwatched
    ) -> Float[Tensor, "batch step vocabulary"]:
        """Teacher forcing: the logits at each step, given the start token and the right tokens before that step."""
        logits, _ = self.decode(previous, *self.encode(source, probe), probe)
        return logits

    def encode(self, source: Int[Tensor, "batch source"], probe: Probe = unwatched) -> tuple[Past, EncodedSource]:
        """The decoder's past, which is empty, and what it will know of the source."""
        output, mask = self.encoder(source, probe)
        seen = [cast(DecoderLayer, layer).cross_attention.project(output, probe) for layer in self.decoder.layers]
        return [KeysAndValues(keys[:, :, :0], values[:, :, :0]) for keys, values in seen], EncodedSource(seen, mask)

    def decode(
        self, previous: Int[Tensor, "batch step"], past: Past, source: EncodedSource, probe: Probe = unwatched
    ) -> tuple[Float[Tensor, "batch step vocabulary"], Past]:
        readout, past = self.decoder(previous, past, source, probe)
        return probe("output.logits", self.decoder.output(readout)), past

    def step(
        self, previous: Int[Tensor, " batch"], past: Past, source: EncodedSource, probe: Probe = unwatched
    ) -> tuple[Float[Tensor, "batch vocabulary"], Past]:
        """One position. The probe is shown each value without its axis of positions, the last but one."""
        logits, past = self.decode(
            previous[:, None], past, source, lambda point, value: probe(point, value.squeeze(-2)).unsqueeze(-2)
        )
        return logits[:, 0], past
