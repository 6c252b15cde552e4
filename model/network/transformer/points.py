"""A Transformer's trace points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from vitrail.model.network.points import ATTENTION, LOGITS, READOUT, STATE, Axis, Operation, Point
from vitrail.model.network.transformer.architecture import TransformerArchitecture
from vitrail.model.network.transformer.shapes import SUBLAYERS, depths

_OUTPUT = "encoder.output"


def transformer_points(architecture: TransformerArchitecture, vocabulary: int) -> dict[str, Point]:
    """Every point, in the order in which they are computed."""
    points = (*_encoder(architecture), *_decoder(architecture, vocabulary))
    return {
        point.name: replace(
            point,
            heads=architecture.heads if "head" in point.axes else None,
            prefix=len(architecture.prefix) if "input" in point.axes else 0,
        )
        for point in points
    }


def _encoder(architecture: TransformerArchitecture) -> Iterator[Point]:
    stack, size = _Stack(architecture, "encoder", "input"), architecture.state_size
    yield stack.embedding("source", "token", "Each source token's own vector, whatever its neighbours.")
    yield from stack.layers()
    yield Point(
        _OUTPUT,
        stack.axes,
        size,
        stack.first_norm,
        "h = norm(x)" if architecture.norm_first else "h = x",
        "Each token in the light of its sentence: what every layer of the decoder attends to.",
        (stack.top,),
        ("encoder.norm",) * architecture.norm_first,
    )
    yield Point(
        "encoder.annotations",
        ("source", "unit"),
        size,
        "without_prefix",
        "h, less any prefix",
        "The encoder's output for the source's own tokens.",
        (_OUTPUT,),
        default=True,
        stands_for=(_OUTPUT,),
    )
    for index in range(architecture.decoder_layers):
        yield from stack.keys_and_values(f"decoder.layers.{index}.cross_attention", _OUTPUT, "h")


def _decoder(architecture: TransformerArchitecture, vocabulary: int) -> Iterator[Point]:
    stack, size = _Stack(architecture, "decoder", "step"), architecture.state_size
    crossing = tuple(f"decoder.layers.{index}.cross_attention.weights" for index in range(architecture.decoder_layers))
    yield stack.embedding(
        "step", "previous token", "The vector of the token written last; at the first step, of the start token."
    )
    yield from stack.layers()
    yield Point(
        ATTENTION,
        ("step", "source"),
        None,
        "mean_of_heads",
        f"α = mean over the heads of layer {architecture.attention_layer}",
        "The share of attention on each source token, with any prefix left out; it sums to 1.",
        (crossing[architecture.attention_layer],),
        default=True,
        stands_for=crossing,
    )
    yield Point(
        STATE, stack.axes, size, "copy", "s = x", "The stream after the last layer.", (stack.top,), default=True
    )
    yield Point(
        READOUT,
        stack.axes,
        size,
        stack.first_norm,
        ("t = norm(s)" if architecture.norm_first else "t = s") + " / sqrt(size)" * architecture.scaled_readout,
        "The vector that is compared with every token of the vocabulary.",
        (STATE,),
        ("decoder.norm",) * architecture.norm_first,
    )
    yield Point(
        LOGITS,
        ("step", "vocabulary"),
        vocabulary,
        "linear",
        "logits = E t + b" if architecture.tied else "logits = W t + b",
        "A score for every token; their softmax is the next token's probability.",
        (READOUT,),
        ("encoder.embedding",) * architecture.tied + ("decoder.output",),
    )


@dataclass(frozen=True)
class _Stack:
    architecture: TransformerArchitecture
    name: str
    position: Axis

    @property
    def axes(self) -> tuple[Axis, ...]:
        return self.position, "unit"

    @property
    def top(self) -> str:
        return f"{self.name}.layers.{depths(self.architecture)[self.name] - 1}.feed_forward.stream"

    @property
    def first_norm(self) -> Operation:
        if not self.architecture.norm_first:
            return "copy"
        return "norm" if self.architecture.norm == "layer" else "rms_norm"

    def embedding(self, axis: Axis, token: str, meaning: str) -> Point:
        formula = f"e = E[{token}]" + " * sqrt(size)" * self.architecture.scaled_embedding
        name, size = f"{self.name}.embedding", self.architecture.state_size
        return Point(name, (axis, "unit"), size, "look_up", formula, meaning, weights=("encoder.embedding",))

    def layers(self) -> Iterator[Point]:
        architecture, size, stream = self.architecture, self.architecture.state_size, f"{self.name}.input"
        has_prefix = self.name == "encoder" and bool(architecture.prefix)
        yield Point(
            stream,
            self.axes,
            size,
            "place",
            ("x = the prefix's embeddings, then e" if has_prefix else "x = e")
            + " + sinusoids(position)" * (architecture.positions == "sinusoidal"),
            "The start of the residual stream, which every sub-layer reads and adds to.",
            (f"{self.name}.embedding",),
            ("encoder.embedding",) * has_prefix,
        )
        for index in range(depths(architecture)[self.name]):
            for kind in SUBLAYERS[self.name]:
                name, is_first = f"{self.name}.layers.{index}.{kind}", architecture.norm_first
                yield Point(
                    f"{name}.input",
                    self.axes,
                    size,
                    self.first_norm,
                    "r = norm(x)" if is_first else "r = x",
                    "What this sub-layer reads of the stream.",
                    (stream,),
                    (f"{name}.norm",) * is_first,
                )
                yield from self._feed_forward(name) if kind == "feed_forward" else self._attention(name)
                yield Point(
                    f"{name}.stream",
                    self.axes,
                    size,
                    "residual",
                    "x' = x + o" if is_first else "x' = norm(x + o)",
                    "The residual stream, once this sub-layer has added to it.",
                    (stream, f"{name}.output"),
                    (f"{name}.norm",) * (not is_first),
                )
                stream = f"{name}.stream"

    def keys_and_values(self, name: str, read: str, symbol: str) -> Iterator[Point]:
        yield self._projection(name, "keys", "key", read, f"k = W_K {symbol}", "What each position is found by")
        yield self._projection(name, "values", "value", read, f"v = W_V {symbol}", "What each position hands over")

    def _projection(self, name: str, part: str, layer: str, read: str, formula: str, meaning: str) -> Point:
        size, meaning = self.architecture.attention_size, f"{meaning}, head after head."
        return Point(f"{name}.{part}", self.axes, size, "linear", formula, meaning, (read,), (f"{name}.{layer}",))

    def _attention(self, name: str) -> Iterator[Point]:
        architecture, is_own = self.architecture, name.endswith("self_attention")
        is_biased = is_own and architecture.positions == "relative"
        axes: tuple[Axis, ...] = ("head", "input", "input")
        seen = "token of the input"
        if self.name == "decoder":
            axes = ("step", "head", "target" if is_own else "input")
            seen = "step so far" if is_own else seen
        if is_own:
            yield from self.keys_and_values(name, f"{name}.input", "r")
        yield self._projection(name, "queries", "query", f"{name}.input", "q = W_Q r", "What this position looks for")
        yield Point(
            f"{name}.scores",
            axes,
            None,
            "head_scores",
            "score[j] = q · k[j]" + " / sqrt(head size)" * architecture.scaled_scores + " + bias[j - i]" * is_biased,
            f"How well each {seen} answers each head's query.",
            (f"{name}.queries", f"{name}.keys"),
            (f"{self.name}.distances.embedding",) * is_biased,
        )
        yield Point(
            f"{name}.weights",
            axes,
            None,
            "softmax",
            "α = softmax(score)",
            f"Each head's share of attention on each {seen}; it sums to 1.",
            (f"{name}.scores",),
            bounds=(0.0, 1.0),
        )
        yield Point(
            f"{name}.heads",
            self.axes,
            architecture.attention_size,
            "head_sums",
            "c = sum of α[j] * v[j]",
            "The values, averaged by attention, head after head.",
            (f"{name}.weights", f"{name}.values"),
        )
        yield self._output(name, "heads", "mix", "o = W_O c")

    def _feed_forward(self, name: str) -> Iterator[Point]:
        architecture = self.architecture
        yield Point(
            f"{name}.hidden",
            self.axes,
            architecture.feed_forward_size,
            "activation",
            f"f = {architecture.activation}(W_1 r)" + " * (V r)" * architecture.gated,
            "The wide layer, which sees one position at a time.",
            (f"{name}.input",),
            (f"{name}.expand",) + (f"{name}.gate",) * architecture.gated,
        )
        yield self._output(name, "hidden", "contract", "o = W_2 f")

    def _output(self, name: str, part: str, layer: str, formula: str) -> Point:
        size, meaning = self.architecture.state_size, "What this sub-layer adds to the stream."
        inputs, weights = (f"{name}.{part}",), (f"{name}.{layer}",)
        return Point(f"{name}.output", self.axes, size, "linear", formula, meaning, inputs, weights)
