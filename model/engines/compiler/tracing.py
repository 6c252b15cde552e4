"""From one function of a network to one graph, which holds no weights, only their names."""

from collections.abc import Callable, Iterable

import onnx_ir as ir
import onnxscript.optimizer
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass, NameFixPass
from torch import Tensor, nn
from torch.export import Dim

from vitrail.model.engines.compiler.loops import close_loops

type Values = dict[str, Tensor]

_OPSET = 21


class Operation(nn.Module):
    def __init__(self, network: nn.Module, function: Callable[..., Values]) -> None:
        super().__init__()
        self.network, self.function = network, function
        self.eval()

    def forward(self, *inputs: Tensor) -> Values:
        return self.function(*inputs)


def _all_but_units(example: Tensor) -> range:
    return range(example.dim() - example.is_floating_point())


def export(operation: Operation, inputs: Values, free: Callable[[Tensor], Iterable[int]] = _all_but_units) -> ir.Model:
    """`free` gives the axes of an input that may have any size."""
    examples = tuple(each.clone() for each in inputs.values())
    axes = tuple(dict.fromkeys(free(each), Dim.DYNAMIC) for each in examples)
    traced = torch.export.export(operation, examples, dynamic_shapes=(axes,))
    program = torch.onnx.export(traced, opset_version=_OPSET, optimize=False, verbose=False)
    assert program is not None
    graph = program.model.graph

    # As inputs, the weights lose their stand-in values, which the optimiser would take for real ones.
    for name in graph.initializers.keys() & operation.state_dict().keys():
        weight = graph.initializers.pop(name)
        weight.name, weight.const_value = _stored_name(operation, name), None
        graph.inputs.append(weight)
    onnxscript.optimizer.optimize(program.model)
    outputs = zip(graph.outputs, traced.call_spec.out_spec.context, strict=True)
    for value, name in (*outputs, *zip(graph.inputs, inputs, strict=False)):
        value.name = name
    for weight in sorted(graph.inputs[len(inputs) :], key=lambda weight: str(weight.name)):
        _declare(graph, weight)
    return program.model


def _declare(graph: ir.Graph, weight: ir.Value) -> None:
    """The runtime packs a constant for speed, and copies it. A float table stays an input, so that graphs share it."""
    graph.inputs.remove(weight)
    if weight.uses() and (weight.dtype == ir.DataType.INT8 or len(weight.shape or ()) == 1):
        register_constant(graph, weight)
    elif weight.uses():
        graph.inputs.append(weight)


def register_constant(graph: ir.Graph, weight: ir.Value) -> None:
    name, dtype, shape = weight.name, weight.dtype, weight.shape
    assert name and dtype and shape
    weight.const_value = ir.ExternalTensor(name, 0, None, dtype, shape=shape, name=name)
    graph.register_initializer(weight)


def serialise(model: ir.Model) -> bytes:
    close_loops(model.graph)
    for tidy in (NameFixPass(), ClearMetadataAndDocStringPass()):  # the metadata names this machine's files
        tidy(model)
    return bytes(ir.to_proto(model).SerializeToString())


def _stored_name(operation: Operation, name: str) -> str:
    """A tied table has three names, and is stored under the first."""
    tensor = operation.state_dict(keep_vars=True)[name]
    return next(key for key, each in operation.network.state_dict(keep_vars=True).items() if each is tensor)
