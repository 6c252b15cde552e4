"""The shape of each of a Transformer's weights."""

from collections.abc import Iterator

from vitrail.model.network.transformer.architecture import TransformerArchitecture

SUBLAYERS = {
    "encoder": ("self_attention", "feed_forward"),
    "decoder": ("self_attention", "cross_attention", "feed_forward"),
}


def depths(architecture: TransformerArchitecture) -> dict[str, int]:
    return {"encoder": architecture.encoder_layers, "decoder": architecture.decoder_layers}


def transformer_shapes(architecture: TransformerArchitecture, tokens: int) -> Iterator[tuple[str, list[int]]]:
    size, heads, wide = architecture.state_size, architecture.attention_size, architecture.feed_forward_size
    norm = {"norm.weight": [size]} | ({"norm.bias": [size]} if architecture.norm == "layer" else {})
    attention = {"query": [heads, size], "key": [heads, size], "value": [heads, size], "mix": [size, heads]}
    feed_forward = {"expand": [wide, size], "contract": [size, wide]}
    if architecture.gated:
        feed_forward["gate"] = [wide, size]

    yield "encoder.embedding.weight", [tokens, size]
    for stack, depth in depths(architecture).items():
        if architecture.positions == "relative":
            yield f"{stack}.distances.embedding.weight", [architecture.buckets, architecture.heads]
        if architecture.norm_first:
            yield from ((f"{stack}.{name}", shape) for name, shape in norm.items())
        for sublayer in (f"{stack}.layers.{index}.{kind}" for index in range(depth) for kind in SUBLAYERS[stack]):
            yield from ((f"{sublayer}.{name}", shape) for name, shape in norm.items())
            for name, shape in (attention if sublayer.endswith("attention") else feed_forward).items():
                yield f"{sublayer}.{name}.weight", shape
                if architecture.bias:
                    yield f"{sublayer}.{name}.bias", shape[:1]
    if not architecture.tied:
        yield "decoder.output.weight", [tokens, size]
    yield "decoder.output.bias", [tokens]
