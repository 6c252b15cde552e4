"""The registry of trace points. The API, the page, the printed traces and the docs all read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal

from vitrail.model.errors import InputError
from vitrail.model.network.architecture import Architecture

# `input` is the source after any prefix that names the task. `target` is the steps again, as keys of self-attention.
Axis = Literal["source", "step", "unit", "vocabulary", "head", "input", "target", "neighbour"]
# How a point is made from its inputs and weights. The page redoes each of these, number by number.
Operation = Literal[
    "look_up",
    "copy",
    "linear",
    "tanh_linear",
    "add",
    "tanh",
    "norm",
    "sum_of_layers",
    "reset_gate",
    "update_gate",
    "candidate",
    "blend",
    "hand_over",
    "final_states",
    "dot",
    "softmax",
    "weighted_sum",
    "maxout",
    # A Transformer's:
    "place",
    "rms_norm",
    "head_scores",
    "head_sums",
    "activation",
    "residual",
    "without_prefix",
    "mean_of_heads",
    # A translation memory's:
    "nearest",
    "mix",
]
Direction = Literal["forward", "backward"]

ATTENTION, STATE, READOUT, LOGITS = "attention.weights", "decoder.state", "decoder.readout", "output.logits"

_SOURCE: tuple[Axis, ...] = ("source", "unit")
_STEP: tuple[Axis, ...] = ("step", "unit")
_GATE, _STATE = (0.0, 1.0), (-1.0, 1.0)


@dataclass(frozen=True)
class Point:
    name: str
    axes: tuple[Axis, ...]
    size: int | None  # of the unit or vocabulary axis
    operation: Operation
    formula: str
    meaning: str
    inputs: tuple[str, ...] = ()  # the points that it is made from; a cell's state is the one before this step
    weights: tuple[str, ...] = ()  # the layers that it uses: their tensors are NAME.weight and NAME.bias
    stage: int | None = None  # of attention
    default: bool = False
    bounds: tuple[float, float] | None = None
    direction: Direction | None = None  # of the encoder's GRU that makes it, position by position
    heads: int | None = None  # the size of the head axis
    prefix: int = 0  # how many positions of the input axis come before the source
    stands_for: tuple[str, ...] = ()  # it only sums up these points, so an edit of it is made to each of them

    def shape(self, steps: int, source: int, target: int | None = None) -> tuple[int, ...]:
        """`steps` may be only some of the `target` steps. Without `target`, that axis is a forecast."""
        sizes = {"step": steps, "source": source, "input": self.prefix + source, "head": self.heads}
        sizes["target"] = max(steps, source) if target is None else target
        return tuple(sizes.get(axis, self.size) or 0 for axis in self.axes)


def points_of(architecture: Architecture, vocabulary: int) -> dict[str, Point]:
    """Every point of a recurrent network, in the order in which they are computed."""
    return {point.name: point for point in (*_encoder(architecture), *_decoder(architecture, vocabulary))}


def select(points: dict[str, Point], patterns: Sequence[str] | None) -> list[Point]:
    if patterns is None:
        return [point for point in points.values() if point.default]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in points):
            raise InputError(f"This model has no trace point that matches '{pattern}'; /trace/points lists them.")
    return [point for name, point in points.items() if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _cell(name: str, layer: str, axes: tuple[Axis, ...], size: int, x: str, s: str, result: Point) -> Iterator[Point]:
    """A GRU's gates and then its result, given the points that hold its input and its previous state."""
    weights = (f"{layer}.input", f"{layer}.state")
    yield Point(
        f"{name}.reset",
        axes,
        size,
        "reset_gate",
        "r = sigmoid(W_r x + b_r + U_r s + d_r)",
        "The reset gate: how much of the old state may shape the candidate.",
        (x, s),
        weights,
        bounds=_GATE,
    )
    yield Point(
        f"{name}.update",
        axes,
        size,
        "update_gate",
        "z = sigmoid(W_z x + b_z + U_z s + d_z)",
        "The update gate: how much of the old state is kept. It is one minus the paper's z.",
        (x, s),
        weights,
        bounds=_GATE,
    )
    yield Point(
        f"{name}.candidate",
        axes,
        size,
        "candidate",
        "n = tanh(W_n x + b_n + r * (U_n s + d_n))",
        "The candidate: what the state would become if nothing were kept.",
        (x, s, f"{name}.reset"),
        weights,
        bounds=_STATE,
    )
    yield result


def _state(name: str, cell: str, axes: tuple[Axis, ...], size: int, s: str, meaning: str) -> Point:
    inputs = (f"{cell}.update", f"{cell}.candidate", s)
    is_default = name == "decoder.state"
    return Point(
        name, axes, size, "blend", "s' = (1 - z) * n + z * s", meaning, inputs, default=is_default, bounds=_STATE
    )


def _encoder(architecture: Architecture) -> Iterator[Point]:
    yield Point(
        "encoder.embedding",
        _SOURCE,
        architecture.embedding_size,
        "look_up",
        "x = E[token]" + " * sqrt(size)" * architecture.tied,
        "Each source token's own vector, whatever its neighbours.",
        weights=("encoder.embedding",),
    )
    directions: dict[Direction, str] = {"forward": "left to right", "backward": "right to left"}
    below: tuple[str, ...] = ()
    for index in range(architecture.encoder_layers):
        layer = f"encoder.layers.{index}"
        yield Point(
            f"{layer}.input",
            _SOURCE,
            architecture.annotation_size if index else architecture.embedding_size,
            "sum_of_layers" if index else "copy",
            f"x = {_stacked(architecture, index)}" if index else "x = the embedding",
            "What this layer reads.",
            below or ("encoder.embedding",),
            (f"{layer}.norm",) if index and architecture.layer_norm else (),
        )
        for direction in list(directions)[: 1 + architecture.bidirectional]:
            cell, size = f"{layer}.{direction}", architecture.encoder_size
            meaning = f"The state after reading each token, {directions[direction]}; it starts at zero."
            state = _state(f"{cell}.state", cell, _SOURCE, size, f"{cell}.state", meaning)
            for point in _cell(cell, f"{cell}_gru", _SOURCE, size, f"{layer}.input", state.name, state):
                yield replace(point, direction=direction)
            below += (state.name,)
    yield Point(
        "encoder.annotations",
        _SOURCE,
        architecture.annotation_size,
        "sum_of_layers",
        f"h = {_stacked(architecture, architecture.encoder_layers)}",
        "Each source token in the light of its sentence.",
        below,
        ("encoder.norm",) if architecture.layer_norm else (),
        default=True,
        bounds=None if architecture.bridge else _STATE,
    )


def _stacked(architecture: Architecture, layers: int) -> str:
    states = "[forward; backward]" if architecture.bidirectional else "forward"
    summed = f"sum over layers of {states}" if layers > 1 else states
    return f"norm({summed})" if architecture.layer_norm else summed


def _decoder(architecture: Architecture, vocabulary: int) -> Iterator[Point]:
    size = architecture.state_size
    summary = "backward half of h[first]" if architecture.bidirectional else "h[last]"
    yield Point(
        "decoder.initial_state",
        ("unit",),
        size,
        "hand_over",
        f"s = tanh(W {summary})" if architecture.bridge else f"s = {summary}",
        "The hand-over: the state from which the decoder starts.",
        ("encoder.annotations",),
        ("bridge",) if architecture.bridge else (),
        default=True,
        bounds=_STATE,
    )
    yield Point(
        "decoder.embedding",
        _STEP,
        architecture.embedding_size,
        "look_up",
        "e = E[previous token]" + " * sqrt(size)" * architecture.tied,
        "The vector of the token written last; at the first step, of the start token.",
        weights=("encoder.embedding" if architecture.tied else "decoder.embedding",),
    )

    word, context = ("decoder.embedding",), ("attention.context",) * bool(architecture.context_size)
    query = "decoder.state"
    if architecture.conditional:
        cell = "decoder.word_cell"
        yield Point(
            f"{cell}.input", _STEP, architecture.embedding_size, "copy", "x = e", "What the word cell reads.", word
        )
        state = _state(f"{cell}.state", cell, _STEP, size, query, "The state once it has read the previous token.")
        yield from _cell(cell, cell, _STEP, size, f"{cell}.input", query, state)
        query = state.name
    yield from _attention(architecture, query)

    if architecture.conditional:
        cell = "decoder.context_cell"
        yield Point(
            f"{cell}.input", _STEP, architecture.context_size, "copy", "x = c", "What the context cell reads.", context
        )
    else:
        cell, width = "decoder.cell", architecture.embedding_size + architecture.context_size
        formula = "x = [e; c]" if context else "x = e"
        yield Point(f"{cell}.input", _STEP, width, "copy", formula, "What the decoder's cell reads.", word + context)
    state = _state("decoder.state", cell, _STEP, size, query, "The decoder's state at the end of the step.")
    yield from _cell(cell, cell, _STEP, size, f"{cell}.input", query, state)

    if architecture.readout == "maxout":
        yield Point(
            "decoder.maxout",
            _STEP,
            architecture.readout_size,
            "maxout",
            "m = max of the two halves of W [s; c; e]",
            "The state, the context and the previous token, mixed; each unit keeps the larger of two mixtures.",
            (state.name, *context, *word),
            ("decoder.readout",),
        )
    readout = {"state": "s", "tanh": "tanh(W s)", "maxout": "m"}[architecture.readout]
    yield Point(
        "decoder.readout",
        _STEP,
        architecture.output_size,
        "tanh_linear" if architecture.readout == "tanh" else "norm",
        f"t = norm({readout})" if architecture.layer_norm else f"t = {readout}",
        "The vector that is compared with every token of the vocabulary.",
        ("decoder.maxout" if architecture.readout == "maxout" else state.name,),
        ("decoder.readout",) * (architecture.readout == "tanh") + ("decoder.norm",) * architecture.layer_norm,
    )
    yield Point(
        "output.logits",
        ("step", "vocabulary"),
        vocabulary,
        "linear",
        "logits = E t + b" if architecture.tied else "logits = W t + b",
        "A score for every token; their softmax is the next token's probability.",
        ("decoder.readout",),
        ("encoder.embedding",) * architecture.tied + ("decoder.output",),
    )


def _attention(architecture: Architecture, state: str) -> Iterator[Point]:
    annotations, size = "encoder.annotations", architecture.attention_size
    cube: tuple[Axis, ...] = ("step", "source", "unit")
    if architecture.context == "fixed":
        yield Point(
            "attention.context",
            _STEP,
            architecture.context_size,
            "final_states",
            "c = [forward half of h[last]; backward half of h[first]]" if architecture.bidirectional else "c = h[last]",
            "Without attention, one fixed vector stands for the source at every step.",
            (annotations,),
            default=True,
        )
    if not architecture.has_attention:
        return
    yield Point(
        "attention.query_state",
        _STEP,
        architecture.state_size,
        "copy",
        "q = the word cell's state" if architecture.conditional else "q = the previous state",
        "The decoder state that asks where to look.",
        (state,),
        stage=1,
        bounds=_STATE,
    )
    yield Point(
        "attention.query",
        _STEP,
        size,
        "linear",
        "W q",
        "The question, projected into the attention space.",
        ("attention.query_state",),
        ("decoder.attention.query",),
        stage=2,
    )
    yield Point(
        "attention.keys",
        _SOURCE,
        size,
        "linear",
        "U h[j]",
        "Each annotation, projected into the same space; made once for the sentence.",
        (annotations,),
        ("decoder.attention.key",),
        stage=2,
    )
    yield Point(
        "attention.sum",
        cube,
        size,
        "add",
        "W q + U h[j]",
        "The question added to every key.",
        ("attention.query", "attention.keys"),
        stage=3,
    )
    yield Point(
        "attention.tanh",
        cube,
        size,
        "tanh",
        "tanh(W q + U h[j])",
        "The squashing that lets question and key interact.",
        ("attention.sum",),
        stage=4,
        bounds=_STATE,
    )
    yield Point(
        "attention.scores",
        ("step", "source"),
        None,
        "dot",
        "score[j] = v · tanh(W q + U h[j])",
        "How well each source position answers the question.",
        ("attention.tanh",),
        ("decoder.attention.score",),
        stage=5,
    )
    yield Point(
        "attention.weights",
        ("step", "source"),
        None,
        "softmax",
        "α = softmax(score)",
        "The share of attention on each source token; it sums to 1.",
        ("attention.scores",),
        stage=6,
        default=True,
    )
    yield Point(
        "attention.context",
        _STEP,
        architecture.context_size,
        "weighted_sum",
        "c = sum of α[j] * h[j]",
        "The annotations, averaged by attention: what this step knows of the source.",
        ("attention.weights", annotations),
        stage=7,
        default=True,
    )
