"""The decoder: one step, from the previous token to scores for the next (section 3.1 and appendix A.2.2)."""

from typing import NamedTuple

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from vitrail.model.network.architecture import Architecture
from vitrail.model.network.attention import Annotations, Attention
from vitrail.model.network.embedding import Embedding
from vitrail.model.network.gru import GRUCell, State
from vitrail.model.network.probe import Probe, unwatched

type Word = Float[Tensor, "*batch embedding"]
type Context = Float[Tensor, "*batch context"]


class Summary(NamedTuple):
    """The one fixed vector of section 2.1. A decoder with no context at all has a vector of no units."""

    c: Context


type Encoded = Annotations | Summary  # all that the decoder knows of the source


class Decoder(nn.Module):
    """A conditional decoder has two cells where the paper has one: it reads the previous token before it attends."""

    def __init__(self, architecture: Architecture, embedding: Embedding, dropout: float) -> None:
        super().__init__()
        self.architecture = architecture
        word, context, state = architecture.embedding_size, architecture.context_size, architecture.state_size
        self.embedding = embedding
        if architecture.has_attention:
            self.attention = Attention(architecture)
        if architecture.conditional:
            self.word_cell = GRUCell("decoder.word_cell", word, state)
            self.context_cell = GRUCell("decoder.context_cell", context, state)
        else:
            self.cell = GRUCell("decoder.cell", word + context, state)

        if architecture.readout == "maxout":
            self.readout = nn.Linear(state + context + word, 2 * architecture.readout_size)  # U_o, C_o and V_o
        elif architecture.readout == "tanh":
            self.readout = nn.Linear(state, architecture.readout_size)
        self.norm = nn.LayerNorm(architecture.output_size) if architecture.layer_norm else nn.Identity()
        self.output = nn.Linear(architecture.output_size, embedding.num_embeddings)  # W_o
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, previous: Int[Tensor, " batch"], s: State, source: Encoded, probe: Probe = unwatched
    ) -> tuple[Float[Tensor, "batch vocabulary"], State]:
        """Equation 4: logits, whose softmax is p(y[i] | y[<i], x); and the new state s[i]."""
        word = self.embed(previous, probe)
        s, c = self.advance(word, s, source, probe)
        t = self.read_out(s, c, word, probe)
        return probe("output.logits", self.output(t)), s

    def embed(self, previous: Int[Tensor, "*batch"], probe: Probe = unwatched) -> Word:
        word: Tensor = self.dropout(probe("decoder.embedding", self.embedding(previous)))
        return word

    def advance(self, word: Word, s: State, source: Encoded, probe: Probe = unwatched) -> tuple[State, Context]:
        """s[i] = f(s[i-1], y[i-1], c[i]), and that context."""
        if self.architecture.conditional:
            s = probe("decoder.word_cell.state", self.word_cell(word, s, probe))
        c = probe("attention.context", source.c if isinstance(source, Summary) else self.attention(s, source, probe))
        return probe("decoder.state", self.absorb(c, word, s, probe)), c

    def absorb(self, c: Context, word: Word, s: State, probe: Probe = unwatched) -> State:
        cell, x = (self.context_cell, c) if self.architecture.conditional else (self.cell, _join(word, c))
        new: State = cell(x, s, probe)
        return new

    def read_out(self, s: State, c: Context, word: Word, probe: Probe = unwatched) -> Float[Tensor, "*batch readout"]:
        """The deep output t, which scores the vocabulary."""
        match self.architecture.readout:
            case "maxout":
                t = probe("decoder.maxout", torch.maximum(*self.readout(_join(s, c, word)).chunk(2, -1)))
            case "tanh":
                t = torch.tanh(self.readout(s))
            case "state":
                t = s
        readout: Tensor = self.dropout(probe("decoder.readout", self.norm(t)))
        return readout

    def focus(
        self,
        word: Float[Tensor, "step embedding"],
        s: Float[Tensor, "step state"],
        h: Float[Tensor, "source unit"],
        tokens: Int[Tensor, " token"],
    ) -> Float[Tensor, "step source token"]:
        """For word alignment: some tokens' logits, had all of a step's attention been on one annotation."""
        word, s, c = word[:, None], s[:, None], h[None]
        t = self.read_out(self.absorb(c, word, s), c, word)
        return t @ self.output.weight.index_select(0, tokens).T + self.output.bias.index_select(0, tokens)


def _join(*parts: Tensor) -> Tensor:
    """[a; b], with the leading axes broadcast."""
    leading = torch.broadcast_shapes(*(part.shape[:-1] for part in parts))
    return torch.cat([part.expand(*leading, -1) for part in parts], -1)
