"""The shape of a recurrent network, and its five presets."""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Size = Annotated[int, Field(gt=0, le=8192)]


class Architecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    family: ClassVar[Literal["recurrent"]] = "recurrent"

    embedding_size: Size
    encoder_size: Size  # of one direction
    state_size: Size
    attention_size: Size
    readout_size: Size
    encoder_layers: Annotated[int, Field(gt=0, le=16)] = 1
    bidirectional: bool = False
    layer_norm: bool = False
    bridge: bool = False  # the first state is tanh(W summary), not the summary itself
    context: Literal["none", "fixed", "attention"] = "attention"
    conditional: bool = False  # the decoder reads the previous word before it attends
    readout: Literal["state", "tanh", "maxout"] = "maxout"
    tied: bool = False  # one table embeds both languages and scores the output

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        if not self.bridge and self.encoder_size != self.state_size:
            raise ValueError("without a bridge, encoder_size must equal state_size")
        if not self.bridge and (self.encoder_layers > 1 or self.layer_norm):
            raise ValueError("a stacked or normalised encoder needs a bridge")
        if self.tied and self.output_size != self.embedding_size:
            raise ValueError("with tied embeddings, readout_size must equal embedding_size")
        if self.conditional and self.context == "none":
            raise ValueError("a conditional decoder needs a context")
        return self

    @property
    def annotation_size(self) -> int:
        return self.encoder_size * (2 if self.bidirectional else 1)

    @property
    def context_size(self) -> int:
        return 0 if self.context == "none" else self.annotation_size

    @property
    def output_size(self) -> int:
        return self.state_size if self.readout == "state" else self.readout_size

    @property
    def has_attention(self) -> bool:
        return self.context == "attention"

    def without_attention(self) -> Self:
        """The fair twin: the same network, with one fixed vector for its context."""
        return self.model_copy(update={"context": "fixed"}) if self.has_attention else self


_TUTORIAL = Architecture(
    embedding_size=64, encoder_size=128, state_size=128, attention_size=64, readout_size=128, readout="tanh"
)
_PAPER = Architecture(
    embedding_size=620, encoder_size=1000, state_size=1000, attention_size=1000, readout_size=500, bridge=True
)

PRESETS = {
    "tutorial-plain": _TUTORIAL.model_copy(update={"context": "none", "readout": "state"}),
    "tutorial-attention": _TUTORIAL,
    "rnnencdec": _PAPER.without_attention(),
    "rnnsearch": _PAPER.model_copy(update={"bidirectional": True}),
    "default": Architecture(
        embedding_size=384,
        encoder_size=256,
        state_size=512,
        attention_size=256,
        readout_size=384,
        encoder_layers=4,
        bidirectional=True,
        layer_norm=True,
        bridge=True,
        conditional=True,
        tied=True,
    ),
}
