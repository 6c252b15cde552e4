import functools
import io
import json

import numpy as np
import pytest

from tests.support import ROOT
from tools.trace_reference import reference
from vitrail.model.network.architecture import PRESETS

TEXT = "He has a red car."


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def recompute(tensors, weight, shape, source_ids, target_ids):
    """Each point from the traced points before it, written from the equations and not from the product."""

    def linear(name, x):
        bias = weight(f"{name}.bias")
        return x @ weight(f"{name}.weight").T + (0 if bias is None else bias)

    def norm(name, x):
        if not shape["layer_norm"]:
            return x
        centred = x - x.mean(-1, keepdims=True)
        return centred / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * weight(f"{name}.weight") + weight(f"{name}.bias")

    def gru(point, layer, x, old, result):
        (xr, xz, xn), (sr, sz, sn) = (
            np.split(linear(f"{layer}.input", x), 3, -1),
            np.split(linear(f"{layer}.state", old), 3, -1),
        )
        yield f"{point}.reset", sigmoid(xr + sr)
        yield f"{point}.update", sigmoid(xz + sz)
        yield f"{point}.candidate", np.tanh(xn + tensors[f"{point}.reset"] * sn)
        update = tensors[f"{point}.update"]
        yield result, (1 - update) * tensors[f"{point}.candidate"] + update * old

    scale, size = shape["embedding_size"] ** (0.5 * shape["tied"]), shape["encoder_size"]
    yield "encoder.embedding", weight("encoder.embedding.weight")[source_ids] * scale
    stream = 0
    for index in range(shape["encoder_layers"]):
        layer = f"encoder.layers.{index}"
        yield f"{layer}.input", norm(f"{layer}.norm", stream) if index else tensors["encoder.embedding"]
        halves = []
        for direction in ["forward", "backward"][: 1 + shape["bidirectional"]]:
            states, zero = tensors[f"{layer}.{direction}.state"], np.zeros((1, size))
            old = np.vstack([zero, states[:-1]] if direction == "forward" else [states[1:], zero])
            point = f"{layer}.{direction}"
            yield from gru(point, f"{point}_gru", tensors[f"{layer}.input"], old, f"{point}.state")
            halves.append(states)
        stream = stream + np.hstack(halves)
    yield "encoder.annotations", norm("encoder.norm", stream)

    h = tensors["encoder.annotations"]
    summary = h[0, size:] if shape["bidirectional"] else h[-1]
    yield "decoder.initial_state", np.tanh(linear("bridge", summary)) if shape["bridge"] else summary
    table = weight("encoder.embedding.weight" if shape["tied"] else "decoder.embedding.weight")
    yield "decoder.embedding", table[[1, *target_ids[:-1]]] * scale

    e, s = tensors["decoder.embedding"], tensors["decoder.state"]
    q = np.vstack([tensors["decoder.initial_state"], s[:-1]])
    if shape["conditional"]:
        yield "decoder.word_cell.input", e
        yield from gru("decoder.word_cell", "decoder.word_cell", e, q, "decoder.word_cell.state")
        q = tensors["decoder.word_cell.state"]
    if shape["context"] == "attention":
        yield "attention.query_state", q
        yield "attention.query", linear("decoder.attention.query", q)
        yield "attention.keys", linear("decoder.attention.key", h)
        yield "attention.sum", tensors["attention.query"][:, None] + tensors["attention.keys"]
        yield "attention.tanh", np.tanh(tensors["attention.sum"])
        yield "attention.scores", tensors["attention.tanh"] @ weight("decoder.attention.score")
        raised = np.exp(tensors["attention.scores"])
        yield "attention.weights", raised / raised.sum(1, keepdims=True)
        yield "attention.context", tensors["attention.weights"] @ h
    elif shape["context"] == "fixed":
        yield "attention.context", np.tile(np.hstack([h[-1, :size], h[0, size:]]), (len(s), 1))

    c = tensors.get("attention.context", np.zeros((len(s), 0)))
    cell, x = ("decoder.context_cell", c) if shape["conditional"] else ("decoder.cell", np.hstack([e, c]))
    yield f"{cell}.input", x
    yield from gru(cell, cell, x, q, "decoder.state")
    if shape["readout"] == "maxout":
        yield "decoder.maxout", np.maximum(*np.split(linear("decoder.readout", np.hstack([s, c, e])), 2, -1))
        yield "decoder.readout", norm("decoder.norm", tensors["decoder.maxout"])
    else:
        yield "decoder.readout", np.tanh(linear("decoder.readout", s)) if shape["readout"] == "tanh" else s
    output = table if shape["tied"] else weight("decoder.output.weight")
    yield "output.logits", tensors["decoder.readout"] @ output.T + weight("decoder.output.bias")


@pytest.mark.parametrize(
    "model", [*(f"random-{preset}" for preset in PRESETS), "random-default-fixed", "toy", "rnnsearch"]
)
@pytest.mark.parametrize("beam", [1, 3])
def test_numpy_recomputes_every_point_from_the_trace_and_the_weights_route(client, model, beam):
    detail = client.get(f"/models/{model}").json()

    @functools.cache
    def weight(name):
        return (
            np.array(client.get(f"/models/{model}/weights/{name}").json()["values"])
            if name in detail["tensors"]
            else None
        )

    query = {"text": "red cat sun tree", "model": model, "points": "*", "precision": "float32", "beam": beam}
    [sentence] = client.get("/trace", params=query).json()["sentences"]
    tensors = {name: np.array(values) for name, values in sentence["tensors"].items()}
    source_ids, target_ids = ([token["id"] for token in sentence[side]] for side in ("source_tokens", "target_tokens"))
    expected = dict(recompute(tensors, weight, detail["config"]["architecture"], source_ids, target_ids))

    registry = client.get("/trace/points", params={"model": model}).json()
    assert set(expected) == set(tensors) == {point["name"] for point in registry}
    for point in registry:
        sizes = {"step": len(target_ids), "source": len(source_ids)}
        assert tensors[point["name"]].shape == tuple(sizes.get(axis, point["size"]) for axis in point["axes"])
        np.testing.assert_allclose(tensors[point["name"]], expected[point["name"]], atol=2e-4, err_msg=point["name"])

    logprobs = tensors["output.logits"] - np.log(np.exp(tensors["output.logits"]).sum(1, keepdims=True))
    for row, token in zip(logprobs, sentence["target_tokens"], strict=True):
        assert token["logprob"] == pytest.approx(row[token["id"]], abs=1e-4)
        assert [best["id"] for best in token["top"]] == np.argsort(-row)[:5].tolist()


@pytest.mark.parametrize("precision", ["int8", "float32"])
@pytest.mark.parametrize("beam", [1, 4])
def test_tracing_changes_no_output(post, precision, beam):
    request = {"text": "It costs $1,250.50 or 30% more. See https://a.org now!", "precision": precision, "beam": beam}
    traced = post("/trace", points=["attention.*"], **request)
    for sentence in traced["sentences"]:
        del sentence["tensors"]
        sentence.pop("tree", None)
        for token in sentence["target_tokens"]:
            del token["top"]
    translated = post("/translate", **request)
    if precision == "float32":  # the two may be batched differently, which moves float32's last digits
        for reply in (traced, translated):
            for sentence in reply["sentences"]:
                numbers = [
                    *np.ravel(sentence["attention"]),
                    *(token.pop("logprob") for token in sentence["target_tokens"]),
                ]
                sentence |= {
                    "logprob": None,
                    "attention": numbers if reply is traced else pytest.approx(numbers, abs=1e-4),
                }
    assert traced == translated


def test_a_beams_trace_is_the_trace_of_forcing_its_tokens(post):
    request = {
        "text": "Although it was late, nobody wanted to leave.",
        "points": ["encoder.*", "decoder.*", "attention.weights"],
    }
    [found] = post("/trace", beam=5, **request)["sentences"]
    [forced] = post("/trace", target_ids=[token["id"] for token in found["target_tokens"]], **request)["sentences"]
    assert (forced["tensors"], forced["target_tokens"]) == (found["tensors"], found["target_tokens"])


def test_states_in_a_batch_are_each_sentences_own(post):
    texts = ["I am cold.", "My sister never drinks coffee after dinner.", TEXT]
    results = post("/translate/batch", texts=texts, include=["states"])["results"]
    for text, result in zip(texts, results, strict=True):
        tensors = result["sentences"][0]["tensors"]
        assert tensors == post("/trace", text=text)["sentences"][0]["tensors"]
        assert set(tensors) == {
            "encoder.annotations",
            "decoder.initial_state",
            "decoder.state",
            "attention.weights",
            "attention.context",
        }


def test_steps_and_points_narrow_a_trace(translator):
    whole = translator.trace(TEXT, points=["attention.*"])
    part = translator.trace(TEXT, points=["attention.sum", "attention.weights", "attention.keys"], steps="2:4")
    assert len(part.sentences[0].tensors) == 3
    np.testing.assert_array_equal(part["attention.sum"], whole["attention.sum"][2:4])
    np.testing.assert_array_equal(part["attention.weights"], whole["attention.weights"][2:4])
    np.testing.assert_array_equal(part["attention.keys"], whole["attention.keys"])
    np.testing.assert_array_equal(part.sentences[0].attention, whole.sentences[0].attention)
    assert translator.trace(TEXT, steps="90:")["decoder.state"].shape == (0, 512)


def test_a_large_trace_is_refused_as_json_and_offered_as_npz(client):
    query = {"text": f"{TEXT} " * 40, "points": "output.logits"}
    refusal = client.get("/trace", params=query)
    assert refusal.status_code == 413
    assert "`points` or `steps`" in refusal.json()["error"]
    arrays = np.load(io.BytesIO(client.get("/trace", params=query | {"output": "npz"}).content))
    tokens = json.loads(arrays["reply"].item())["sentences"][39]["target_tokens"]
    assert arrays["39/output.logits"].argmax(1).tolist() == [token["id"] for token in tokens]


def test_the_tree_holds_the_winner_and_what_was_dropped(post):
    [sentence] = post("/trace", text=TEXT, beam=3)["sentences"]
    assert [node["fate"] for node in sentence["tree"][0]] == ["kept"] * 3 + ["dropped"] * 3
    parent = None
    for token, nodes in zip(sentence["target_tokens"], sentence["tree"], strict=False):
        [parent] = [place for place, node in enumerate(nodes) if (node["id"], node["parent"]) == (token["id"], parent)]
    assert nodes[parent]["fate"] == "finished"
    assert nodes[parent]["logprob"] == pytest.approx(sentence["logprob"])


def test_alternatives_are_other_translations_with_their_forced_scores(translator):
    result = translator.translate(TEXT, alternatives=3)
    alternatives = result.sentences[0].alternatives
    assert len({result.translation, *(each.translation for each in alternatives)}) == 4
    for each in alternatives:
        assert translator.trace(TEXT, target=each.translation).sentences[0].logprob == pytest.approx(each.logprob)


def test_a_notebook_gets_a_heat_map_in_which_text_stays_text(translator):
    from xml.etree import ElementTree

    text = "Use `<b>&</b>` here."
    result = translator.trace(text)
    assert ElementTree.fromstring(result._repr_svg_()).tag.endswith("svg")
    assert "[`<b>&</b>`]" in list(ElementTree.fromstring(result.heat_map()).itertext())


def test_the_reference_page_is_current():
    assert (ROOT / "docs/trace-points.md").read_text() == reference(), "run `make docs`"
