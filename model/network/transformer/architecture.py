"""The shape of a Transformer. Each switch is at the paper's choice unless it is set."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, model_validator

from vitrail.model.network.architecture import Size

Count = Annotated[int, Field(gt=0, le=64)]
Activation = Literal["relu", "swish", "gelu", "gelu_tanh"]


class TransformerArchitecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    family: Literal["transformer"] = "transformer"
    state_size: Size  # d_model
    heads: Count  # h
    head_size: Size  # d_k and d_v
    feed_forward_size: Annotated[int, Field(gt=0, le=65536)]  # d_ff
    encoder_layers: Count
    decoder_layers: Count

    norm: Literal["layer", "rms"] = "layer"
    norm_epsilon: Annotated[float, Field(gt=0)] = 1e-5
    norm_first: bool = False  # a sub-layer normalises what it reads, not the sum; a stack then ends with a norm
    bias: bool = True
    activation: Activation = "relu"
    gated: bool = False  # a second projection multiplies the activation
    positions: Literal["sinusoidal", "relative"] = "sinusoidal"
    buckets: Annotated[int, Field(ge=4, le=1024)] = 32  # of relative distances
    farthest: Size = 128  # the distance from which all share one bucket
    scaled_embedding: bool = True  # by sqrt(d_model)
    scaled_scores: bool = True  # by 1 / sqrt(d_k)
    scaled_readout: bool = False  # by 1 / sqrt(d_model)
    tied: bool = True  # the table that embeds both languages also scores the output

    prefix: Annotated[tuple[NonNegativeInt, ...], Field(max_length=64)] = ()  # tokens read before every source
    attention_layer: NonNegativeInt  # the decoder layer whose heads a reply's attention averages

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        if self.attention_layer >= self.decoder_layers:
            raise ValueError("attention_layer counts from 0, and must be less than decoder_layers")
        if self.positions == "sinusoidal" and self.state_size % 2:
            raise ValueError("with sinusoidal positions, state_size must be even")
        if self.farthest <= self.buckets // 2:
            raise ValueError("farthest must be more than half of buckets")
        return self

    @property
    def attention_size(self) -> int:
        """Of all the heads together."""
        return self.heads * self.head_size

    @property
    def has_attention(self) -> bool:
        return True


# The paper's network at a size for a CPU. With the norm first, it needs no long warm-up.
PRESET = TransformerArchitecture(
    state_size=256,
    heads=4,
    head_size=64,
    feed_forward_size=1024,
    encoder_layers=4,
    decoder_layers=3,
    norm_first=True,
    attention_layer=2,
)
