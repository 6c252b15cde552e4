"""A Transformer's layers, traced once and then copied.

Tracing takes seconds for each layer, and they differ only in their weights. So a network with one layer in each stack
is traced, and what lies between the start of the stream and the end of that layer is repeated under the others' names.
"""

import onnx_ir as ir

from vitrail.model.engines.compiler.tracing import register_constant

type Outputs = dict[str, ir.Value]
type _Copies = dict[ir.Value | None, ir.Value | None]  # what stands in one layer for each value of the first


def deepen(graph: ir.Graph, depths: dict[str, int], shown: int) -> None:
    """Beyond a stack, its stream is the last layer's, and any other value is that of the layer `shown`."""
    outputs = _detach_outputs(graph)
    for stack, depth in depths.items():
        _repeat(graph, outputs, stack, depth, shown)
    for name, value in outputs.items():
        if value.is_graph_output():  # one value under two names
            graph.append(alias := ir.node("Identity", [value]))
            alias.outputs[0].type, value = value.type, alias.outputs[0]
        value.name = name
        graph.outputs.append(value)
    graph.sort()


def _detach_outputs(graph: ir.Graph) -> Outputs:
    outputs = {str(value.name): value for value in graph.outputs}
    graph.outputs.clear()
    for index, value in enumerate(outputs.values()):
        value.name = f"output_{index}"
    for node in [node for node in graph if node.op_type == "Identity"]:
        [original], [alias] = node.inputs, node.outputs
        assert original is not None
        alias.replace_all_uses_with(original)
        outputs = {name: original if value is alias else value for name, value in outputs.items()}
        graph.remove(node, safe=True)
    return outputs


def _repeat(graph: ir.Graph, outputs: Outputs, stack: str, depth: int, shown: int) -> None:
    first = f"{stack}.layers.0."
    start, end = outputs.get(f"{stack}.input"), outputs.get(f"{first}feed_forward.stream")
    results = {name: value for name, value in outputs.items() if name.startswith(first)}
    weights = [value for name, value in graph.initializers.items() if name.startswith(first)]
    inputs = [value for value in graph.inputs if str(value.name).startswith(first)]
    body = _between(graph, {*weights, start} - {None}, set(results.values()))
    inside = {value for node in body for value in node.outputs}
    beyond = [(value, use) for value in inside for use in value.uses() if use.node not in body]

    layers: list[_Copies] = [{value: value for value in inside}]
    for index in range(1, depth):
        copies: _Copies = {start: layers[-1][end]} if start else {}
        for value in (*weights, *inputs):
            copies[value] = _declare_like(graph, value, str(value.name).replace(first, f"{stack}.layers.{index}."))
        for node in body:
            operands = [copies.get(value, value) for value in node.inputs]
            copy = ir.Node(node.domain, node.op_type, operands, node.attributes.values(), num_outputs=len(node.outputs))
            graph.append(copy)
            for old, new in zip(node.outputs, copy.outputs, strict=True):
                new.name, new.type, new.shape, copies[old] = f"{old.name}_{stack}{index}", old.type, old.shape, new
        layers.append(copies)

    def made_by(layer: int, value: ir.Value) -> ir.Value:
        return layers[layer].get(value) or value

    for value, use in beyond:
        use.node.replace_input_with(use.idx, made_by(-1 if value is end else shown, value))
    outputs |= {name: made_by(-1, value) for name, value in outputs.items() if value is end}
    for index in range(depth):
        outputs |= {
            name.replace(first, f"{stack}.layers.{index}."): made_by(index, value) for name, value in results.items()
        }


def _between(graph: ir.Graph, starts: set[ir.Value | None], ends: set[ir.Value]) -> list[ir.Node]:
    """The nodes that follow from a start and lead to an end, in order."""
    following, leading = set(starts), set[ir.Value | None](ends)
    for node in graph:
        if following.intersection(node.inputs):
            following.update(node.outputs)
    for node in reversed(graph):
        if leading.intersection(node.outputs):
            leading.update(node.inputs)
    return [node for node in graph if following.intersection(node.outputs) & leading - starts]


def _declare_like(graph: ir.Graph, value: ir.Value, name: str) -> ir.Value:
    new = ir.Value(name=name, type=value.type, shape=value.shape)
    if value.is_initializer():
        register_constant(graph, new)
    else:
        graph.inputs.append(new)
    return new
