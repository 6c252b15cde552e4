"""All that decides a network but its weights' values. With it, a model folder is checked without importing torch."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vitrail.model.network.architecture import PRESETS, Architecture
from vitrail.model.network.points import ATTENTION, Point, points_of
from vitrail.model.network.transformer.architecture import PRESET, TransformerArchitecture
from vitrail.model.network.transformer.points import transformer_points
from vitrail.model.network.transformer.shapes import transformer_shapes

AnyArchitecture = Architecture | TransformerArchitecture
type Shapes = Iterator[tuple[str, list[int]]]

ALL_PRESETS: dict[str, AnyArchitecture] = {**PRESETS, "transformer": PRESET}


def architecture_from(fields: Any) -> AnyArchitecture:
    """A recurrent architecture names no family."""
    is_transformer = "family" in fields if isinstance(fields, dict) else isinstance(fields, TransformerArchitecture)
    return (TransformerArchitecture if is_transformer else Architecture).model_validate(fields)


@dataclass(frozen=True)
class Design:
    architecture: AnyArchitecture
    source_tokens: int
    target_tokens: int
    writes_unknown: bool = False  # for letters that its vocabulary lacks

    @cached_property
    def points(self) -> dict[str, Point]:
        if isinstance(self.architecture, TransformerArchitecture):
            return transformer_points(self.architecture, self.target_tokens)
        return points_of(self.architecture, self.target_tokens)

    @property
    def cross_attention(self) -> tuple[str, ...]:
        """The points that hold each layer's attention to the source, head by head. A recurrent network has none."""
        return self.points[ATTENTION].stands_for if ATTENTION in self.points else ()

    @property
    def prefix(self) -> tuple[int, ...]:
        """The tokens that the network reads before every source."""
        return self.architecture.prefix if isinstance(self.architecture, TransformerArchitecture) else ()

    @property
    def shapes(self) -> dict[str, list[int]]:
        """Of each weight, as the network's `named_parameters` has them: a tied table stands once."""
        if isinstance(self.architecture, TransformerArchitecture):
            return dict(transformer_shapes(self.architecture, self.target_tokens))
        return dict(
            [*_encoder(self.architecture, self.source_tokens), *_decoder(self.architecture, self.target_tokens)]
        )


def _encoder(architecture: Architecture, tokens: int) -> Shapes:
    yield "encoder.embedding.weight", [tokens, architecture.embedding_size]
    for index in range(architecture.encoder_layers):
        inputs = architecture.annotation_size if index else architecture.embedding_size
        if index and architecture.layer_norm:
            yield from _layer(f"encoder.layers.{index}.norm", inputs)
        for direction in ("forward", "backward")[: 1 + architecture.bidirectional]:
            yield from _gates(f"encoder.layers.{index}.{direction}_gru", inputs, architecture.encoder_size)
    if architecture.layer_norm:
        yield from _layer("encoder.norm", architecture.annotation_size)
    if architecture.bridge:
        yield from _layer("bridge", architecture.state_size, architecture.encoder_size)


def _decoder(architecture: Architecture, tokens: int) -> Shapes:
    word, context, state = architecture.embedding_size, architecture.context_size, architecture.state_size
    if architecture.has_attention:
        yield "decoder.attention.score", [architecture.attention_size]
        yield "decoder.attention.query.weight", [architecture.attention_size, state]
        yield from _layer("decoder.attention.key", architecture.attention_size, context)
    cells = {"word_cell": word, "context_cell": context} if architecture.conditional else {"cell": word + context}
    for cell, inputs in cells.items():
        yield from _gates(f"decoder.{cell}", inputs, state)
    if architecture.readout == "maxout":
        yield from _layer("decoder.readout", 2 * architecture.readout_size, state + context + word)
    elif architecture.readout == "tanh":
        yield from _layer("decoder.readout", architecture.readout_size, state)
    if architecture.layer_norm:
        yield from _layer("decoder.norm", architecture.output_size)
    if not architecture.tied:
        yield "decoder.embedding.weight", [tokens, word]
        yield "decoder.output.weight", [tokens, architecture.output_size]
    yield "decoder.output.bias", [tokens]


def _gates(name: str, inputs: int, size: int) -> Shapes:
    yield from _layer(f"{name}.input", 3 * size, inputs)
    yield from _layer(f"{name}.state", 3 * size, size)


def _layer(name: str, outputs: int, *inputs: int) -> Shapes:
    yield f"{name}.weight", [outputs, *inputs]
    yield f"{name}.bias", [outputs]
