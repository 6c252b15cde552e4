"""The whole network: an encoder, the hand-over, and a decoder."""

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

from vitrail.model.network.architecture import Architecture
from vitrail.model.network.decoder import Decoder, Encoded, Summary
from vitrail.model.network.design import Design
from vitrail.model.network.embedding import PAD, Embedding
from vitrail.model.network.encoder import Encoder
from vitrail.model.network.gru import State
from vitrail.model.network.probe import Probe, unwatched


class Network(nn.Module):
    def __init__(self, design: Design, dropout: float = 0.0) -> None:
        super().__init__()
        self.design, architecture = design, design.architecture
        assert isinstance(architecture, Architecture)
        size, tied = architecture.embedding_size, architecture.tied
        source = Embedding(design.source_tokens, size, scaled=tied)
        target = source if tied else Embedding(design.target_tokens, size, scaled=False)
        self.encoder = Encoder(architecture, source, dropout)
        self.bridge = nn.Linear(architecture.encoder_size, architecture.state_size) if architecture.bridge else None
        self.decoder = Decoder(architecture, target, dropout)
        if tied:
            self.decoder.output.weight = target.weight
        for module in self.modules():
            if isinstance(module, nn.Linear) and module.bias is not None:
                nn.init.zeros_(module.bias)  # appendix B.1

    def forward(
        self, source: Int[Tensor, "batch source"], previous: Int[Tensor, "batch step"], probe: Probe = unwatched
    ) -> Float[Tensor, "batch step vocabulary"]:
        """Teacher forcing: the logits at each step, given the start token and the right tokens before that step."""
        s, encoded = self.encode(source, probe)
        steps = []
        for token in previous.unbind(1):
            logits, s = self.decoder(token, s, encoded, probe)
            steps.append(logits)
        return torch.stack(steps, 1)

    def encode(
        self,
        source: Int[Tensor, "row position"],
        probe: Probe = unwatched,
        places: Int[Tensor, "batch source"] | None = None,
    ) -> tuple[State, Encoded]:
        """Each row is a sentence. Or several share a row, and `places` says where each one's tokens lie."""
        h = self.encoder(source, probe)
        if places is not None:
            h, source = nn.functional.embedding(places, h.flatten(0, 1)), source.flatten()[places]
        return self.hand_over(h, source == PAD, probe)

    def hand_over(
        self, h: Float[Tensor, "batch source unit"], padding: Bool[Tensor, "batch source"], probe: Probe = unwatched
    ) -> tuple[State, Encoded]:
        """The decoder's first state, and what it will know of the source."""
        architecture = self.decoder.architecture
        # Each direction has read the whole sentence when it ends: the forward one at the last token, and the
        # backward one at the first.
        size, last = architecture.encoder_size, (~padding).sum(1) - 1
        ends = [h[torch.arange(h.shape[0], device=h.device), last][:, :size]]
        if architecture.bidirectional:
            ends.append(h[:, 0, size:])

        s = ends[-1] if self.bridge is None else torch.tanh(self.bridge(ends[-1]))  # s[0] = tanh(W_s h[1]), A.2.2
        s = probe("decoder.initial_state", s)
        if architecture.has_attention:
            return s, self.decoder.attention.prepare(h, padding, probe)
        return s, Summary(torch.cat(ends, -1)[:, : architecture.context_size])
