"""Each of the engine's operations, traced through the network's own `forward` methods.

A graph's inputs and outputs are named, and its trace points are outputs.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import onnx_ir as ir
import torch
from torch import Tensor, nn

from vitrail.model.engines.compiler.layers import (
    FusedDotProducts,
    FusedRMSNorm,
    Int8Linear,
    OrderedSoftmax,
    OrderedTotal,
    StandardisedLinear,
)
from vitrail.model.engines.compiler.loops import MarkedLoop
from vitrail.model.engines.compiler.stacks import deepen
from vitrail.model.engines.compiler.tracing import Operation, Values, export, serialise
from vitrail.model.engines.quantisation import is_bounded, is_standardised
from vitrail.model.network.architecture import Architecture
from vitrail.model.network.design import AnyArchitecture, Design
from vitrail.model.network.gru import Loop
from vitrail.model.network.network import Network
from vitrail.model.network.swapping import swap_layers
from vitrail.model.network.transformer.architecture import TransformerArchitecture
from vitrail.model.network.transformer.attention import DotProducts, KeysAndValues
from vitrail.model.network.transformer.network import Transformer
from vitrail.model.network.transformer.shapes import depths
from vitrail.model.network.transformer.stacks import EncodedSource, Total

# Example sizes. They differ from each other, and torch would take a size of 0 or 1 to be fixed.
_BATCH, _SOURCE, _STEPS = 3, 5, 4


def export_graphs(design: Design) -> dict[str, bytes]:
    architecture = design.architecture
    if isinstance(architecture, Architecture):
        models = _recurrent(design, architecture)
    else:
        models = _transformer(design, architecture)

    def normalise(logits: Tensor) -> Values:
        return {"logprobs": logits.log_softmax(-1)}

    logits = torch.zeros(_BATCH, design.target_tokens)
    models["normalise"] = export(Operation(nn.Module(), normalise), {"logits": logits})

    # Outputs take memory whether or not they are read, and the encoder's layers have 40 kB or more for each token.
    models["encode_traced"], outputs = models["encode"].clone(), models["encode"].graph.outputs
    outputs[:] = [value for value in outputs if not (value.name in design.points and ".layers." in str(value.name))]
    return {name: serialise(model) for name, model in models.items()}


def _in_int8(architecture: AnyArchitecture, name: str, layer: nn.Linear) -> Int8Linear:
    if is_standardised(name, architecture):
        return StandardisedLinear(layer)
    return Int8Linear(layer, bounded=is_bounded(name, architecture))


def _recurrent(design: Design, architecture: Architecture) -> dict[str, ir.Model]:
    network = Network(design).eval().requires_grad_(False)
    ids = torch.ones(_BATCH, _SOURCE, dtype=torch.long)
    state, encoded = network.encode(ids)
    swap_layers(network, nn.Linear, partial(_in_int8, architecture))
    swap_layers(network, nn.Softmax, lambda *_: OrderedSoftmax())
    swap_layers(network, Loop, lambda *_: MarkedLoop())

    def encode(rows: Tensor, places: Tensor) -> Values:
        points: Values = {}
        _, encoded = network.encode(rows, points.setdefault, places)
        return points | encoded._asdict()

    def step(previous: Tensor, state: Tensor, *source: Tensor) -> Values:
        points: Values = {}
        network.decoder(previous, state, type(encoded)(*source), points.setdefault)
        return points

    def focus(words: Tensor, queries: Tensor, h: Tensor, tokens: Tensor) -> Values:
        return {"logits": network.decoder.focus(words, queries, h, tokens)}

    operations: dict[Callable[..., Values], Values] = {
        encode: {"rows": ids, "places": ids.clone()},
        step: {"previous": ids[:, 0].clone(), "state": state, **encoded._asdict()},
    }
    if architecture.has_attention:
        words, queries = (torch.zeros(_STEPS, size) for size in (architecture.embedding_size, architecture.state_size))
        operations[focus] = {"words": words, "queries": queries, "h": encoded[0][0], "tokens": torch.arange(2)}
    return {each.__name__: export(Operation(network, each), inputs) for each, inputs in operations.items()}


def _transformer(design: Design, architecture: TransformerArchitecture) -> dict[str, ir.Model]:
    """A step's points keep their axis of one position, since taking it away here would copy each of them."""
    shallow = architecture.model_copy(update={"encoder_layers": 1, "decoder_layers": 1, "attention_layer": 0})
    network = Transformer(replace(design, architecture=shallow)).eval().requires_grad_(False)
    ids = torch.ones(_BATCH, _SOURCE, dtype=torch.long)
    _, ([source], mask) = network.encode(ids)
    past = KeysAndValues(*(each[:, :, :_STEPS] for each in source))
    swap_layers(network, nn.Linear, partial(_in_int8, architecture))
    swap_layers(network, nn.RMSNorm, lambda _, layer: FusedRMSNorm(layer))
    swap_layers(network, DotProducts, lambda *_: FusedDotProducts())
    swap_layers(network, Total, lambda *_: OrderedTotal())
    # The target so far has no padding, and the same length in any batch.
    swap_layers(network, nn.Softmax, lambda name, layer: layer if "decoder.layers.0.self" in name else OrderedSoftmax())

    def named(role: str, seen: KeysAndValues) -> Values:
        return {f"decoder.layers.0.{role}_{part}": value for part, value in seen._asdict().items()}

    def encode(ids: Tensor) -> Values:
        points: Values = {}
        _, ([source], mask) = network.encode(ids, points.setdefault)
        return points | named("source", source) | {"mask": mask}

    def step(previous: Tensor, mask: Tensor, *seen: Tensor) -> Values:
        points: Values = {}
        past, source = KeysAndValues(*seen[:2]), KeysAndValues(*seen[2:])
        _, [past] = network.decode(previous, [past], EncodedSource([source], mask), points.setdefault)
        return points | named("next", past)

    def free(example: Tensor) -> tuple[int, ...]:
        """The batch, and the positions that are attended to."""
        return (0,) if example.dim() == 2 else (0, 3) if example.shape[2] == 1 else (0, 2)

    inputs = {"previous": ids[:, :1], "mask": mask, **named("past", past), **named("source", source)}
    models = {
        "encode": export(Operation(network, encode), {"ids": ids}),
        "step": export(Operation(network, step), {name: each.contiguous() for name, each in inputs.items()}, free),
    }
    for model in models.values():
        deepen(model.graph, depths(architecture), architecture.attention_layer)
    return models
