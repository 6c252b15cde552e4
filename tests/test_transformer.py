"""The Transformer behind the engines, the inspection tools, the service and the trainer."""

import numpy as np
import pytest
import torch

from tests.support import CASES, random_sources, toy_pairs, vitrail
from tests.test_engines import in_batches, relative_error, traces
from tools.server import serving
from vitrail.model import Translator
from vitrail.model.corpora.corpus import Corpus
from vitrail.model.engines.packing import padded
from vitrail.model.errors import InputError
from vitrail.model.search.beam import beam_search
from vitrail.model.search.hypothesis import Prompt
from vitrail.model.text.vocabulary import END, START
from vitrail.model.training.run import Listener
from vitrail.model.training.train import Training

TEXT = "red cat sun tree"
CROSS = "decoder.layers.1.cross_attention"


@pytest.fixture(scope="module", params=["gated", "marian"])
def either(request, imported):
    """Between them, they have every switch both ways."""
    return Translator.load(imported / request.param)


@pytest.fixture(scope="module")
def t5(imported):
    return Translator.load(imported / "gated")


def test_the_design_lists_the_networks_weights_and_points(either):
    network, seen = either.network(), {}
    network(torch.tensor([[5, END]]), torch.tensor([[START]]), seen.setdefault)
    assert network.design.shapes == {name: list(each.shape) for name, each in network.named_parameters()}
    assert seen.keys() == network.design.points.keys()


def test_cached_steps_in_a_padded_batch_give_what_one_sentence_gives_all_at_once(either):
    prompts = [Prompt(source, 20, [*range(4, 24)]) for source in random_sources(5)]
    found = traces(either.model.engine("float32"), either.model.blueprint.design, prompts)
    for prompt, (ids, _, tensors) in zip(prompts, found, strict=True):
        source, previous = (torch.from_numpy(padded([each])) for each in (prompt.source, [START, *ids[:-1]]))
        np.testing.assert_allclose(tensors["output.logits"], either.network()(source, previous)[0].detach(), atol=1e-4)


def test_numpy_recomputes_the_layers_from_the_registry(either):
    trace, points = either.trace(TEXT, points=["*"], precision="float32", beam=2), either.model.points
    shape, weights = either.model.config.architecture, either.model.weights.tensors

    def linear(layer, x):
        return x @ weights.get(f"{layer}.weight", weights["encoder.embedding.weight"]).T + weights.get(
            f"{layer}.bias", 0
        )

    def norm(point, x):
        for layer in point.weights:
            x = x - x.mean(-1, keepdims=True) * (shape.norm == "layer")
            x = x / np.sqrt((x * x).mean(-1, keepdims=True) + shape.norm_epsilon) * weights[f"{layer}.weight"]
            x = x + weights.get(f"{layer}.bias", 0)
        return x

    def heads(x):
        return x.reshape(len(x), shape.heads, -1)

    def scores(point, q, k):
        return np.einsum("ihu,jhu->ihj", heads(q), heads(k)) / shape.head_size ** (shape.scaled_scores / 2)

    def softmax(point, x):
        raised = np.exp(x) * (np.tri(len(x))[:, None] if "target" in point.axes else 1)
        return raised / raised.sum(-1, keepdims=True)

    def mean_of_heads(point, x):
        mean = x.mean(1)[:, len(shape.prefix) :]
        return mean / mean.sum(1, keepdims=True)

    def value(name):
        return trace[name].swapaxes(0, 1) if points[name].axes[0] == "head" else trace[name]

    operations = {
        "copy": norm,
        "rms_norm": norm,
        "residual": lambda point, x, output: norm(point, x + output),
        "linear": lambda point, x: linear(point.weights[-1], x),
        "head_scores": scores,
        "softmax": softmax,
        "head_sums": lambda _, alpha, v: np.einsum("ihj,jhu->ihu", alpha, heads(v)).reshape(len(alpha), -1),
        "without_prefix": lambda _, h: h[len(shape.prefix) :],
        "mean_of_heads": mean_of_heads,
    }
    checked = [point for point in points.values() if point.operation in operations and "bias[" not in point.formula]
    assert len(checked) > 0.8 * len(points)
    for point in checked:
        expected = operations[point.operation](point, *map(value, point.inputs))
        if "target" in point.axes:
            expected = expected * np.tri(len(expected))[:, None]
        np.testing.assert_allclose(value(point.name), expected, atol=2e-4, err_msg=point.name)


def test_int8_follows_the_reference_at_every_trace_point(either):
    prompts = [Prompt(source, 6, [*range(9, 15)]) for source in random_sources(4)]
    design = either.model.blueprint.design
    quick, exact = (traces(either.model.engine(each), design, prompts) for each in ("int8", "float32"))
    for (*_, found), (*_, expected) in zip(quick, exact, strict=True):
        errors = {point: relative_error(found[point], expected[point]) for point in design.points}
        assert errors["output.logits"] > 0
        assert max(errors.values()) < 0.15, max(errors, key=errors.get)


@pytest.mark.parametrize("beam", [1, 3])
def test_every_bit_of_every_point_is_the_same_in_any_batch(either, beam):
    engine, design = either.model.engine("int8"), either.model.blueprint.design
    sources = [*random_sources(14), [*range(4, 40)] * 8 + [END]]
    prompts = [Prompt(source, 3 + place) for place, source in enumerate(sources)]

    def bits(batch):
        found = traces(engine, design, batch, beam)
        return [
            (ids, scores, {name: hash(each.tobytes()) for name, each in kept.items()}) for ids, scores, kept in found
        ]

    together = bits(prompts)
    assert in_batches(bits, prompts, 1) == in_batches(bits, prompts, 4) == together
    unwatched = [result.hypotheses[0].logprobs for result in beam_search(engine, prompts, beam)]
    assert unwatched == [scores for _, scores, _ in together]


def test_a_reply_shows_only_the_users_tokens_and_a_trace_also_has_the_prefix(t5):
    [sentence] = t5.trace(TEXT, points=["attention.weights", "encoder.annotations", "*1.*attention.weights"]).sentences
    steps, source, prefix = len(sentence.target_tokens), len(sentence.source_tokens), len(t5.model.blueprint.prefix)
    assert prefix and "".join(token.text for token in sentence.source_tokens) == "▁red▁cat▁sun▁tree</s>"
    assert sentence.attention.shape == (steps, source) and len(sentence["encoder.annotations"]) == source
    np.testing.assert_allclose(sentence.attention.sum(1), 1, atol=1e-5)
    assert sentence[f"{CROSS}.weights"].shape == (steps, 3, prefix + source)
    assert sentence["encoder.layers.1.self_attention.weights"].shape == (3, prefix + source, prefix + source)

    own = "decoder.layers.1.self_attention.weights"
    assert np.array_equal(t5.trace(TEXT, points=[own], steps="1:3")[own], sentence[own][1:3])


def edited(translator, point, **edit):
    edits = [{"point": point, **edit}] if edit else []
    return translator.trace(TEXT, target="ka lo mi", points=["*"], edits=edits, precision="float32")


def test_an_edit_of_the_replys_attention_reaches_every_head_of_every_layer(either):
    design = either.model.blueprint.design
    masked = edited(either, "attention.weights", op="mask", positions=[1])
    for name in design.cross_attention:
        assert np.array_equal((masked[name] == 0).all((0, 1)).nonzero()[0], [len(design.prefix) + 1])
    alone = np.eye(masked["attention.weights"].shape[1])[2]
    forced = edited(either, "attention.weights", op="set", value=alone.tolist(), step=1)["attention.weights"]
    assert np.allclose(forced[1], alone) and not np.allclose(forced[0], alone)
    assert np.allclose(edited(either, "attention.weights", op="uniform")["attention.weights"], 1 / len(alone))
    assert not edited(either, "attention.weights", op="zero")["attention.weights"].any()


@pytest.mark.parametrize(
    ("point", "edit", "part"),
    [
        (f"{CROSS}.weights", {"head": 2}, np.s_[:, 2]),
        (f"{CROSS}.keys", {"step": 3}, np.s_[3]),
        ("decoder.layers.0.self_attention.weights", {"head": 1, "step": 2}, np.s_[2, 1]),
        ("encoder.layers.0.self_attention.weights", {"head": 1, "step": 2}, np.s_[1, 2]),
        ("encoder.layers.1.feed_forward.stream", {"step": 4}, np.s_[4]),
        ("encoder.annotations", {"step": 1}, np.s_[1]),
    ],
)
def test_an_edit_changes_its_own_head_and_position_and_then_the_output(t5, point, edit, part):
    plain, changed = edited(t5, point), edited(t5, point, op="zero", **edit)
    expected = plain[point].copy()
    expected[part] = 0
    np.testing.assert_allclose(changed[point], expected, atol=1e-6)
    assert not np.allclose(changed["output.logits"], plain["output.logits"], atol=1e-4)


def test_setting_a_point_of_any_shape_to_its_own_value_changes_nothing(t5):
    plain = edited(t5, "")
    one_of_each = {point.axes: point for point in t5.model.points.values() if point.name != "attention.weights"}
    for point in one_of_each.values():
        name = point.name
        own, edit = plain[name][1], {"head": 1} if point.axes[0] == "head" else {"step": 1}
        value = own[:, :2] if "target" in point.axes else own
        changed = edited(t5, name, op="set", value=value.tolist(), **edit)
        np.testing.assert_allclose(changed["output.logits"], plain["output.logits"], atol=1e-4, err_msg=name)


@pytest.mark.parametrize(
    ("point", "edit", "cause"),
    [
        (f"{CROSS}.weights", {"op": "zero", "head": 3}, "has 3 heads"),
        ("decoder.state", {"op": "zero", "head": 0}, "has no heads"),
        (f"{CROSS}.weights", {"op": "set", "value": [1]}, "must have the shape"),
        ("decoder.layers.0.self_attention.weights", {"op": "mask", "positions": [0]}, "grows at each step"),
    ],
)
def test_an_edit_that_does_not_fit_is_refused(t5, point, edit, cause):
    with pytest.raises(InputError, match=cause):
        edited(t5, point, **edit)


def test_the_service_and_the_printed_trace(imported):
    with serving("--models", imported) as server:
        families = {model["name"]: model["family"] for model in server.client.get("/models").json()["models"]}
        assert (families["gated"], families["en-fr"]) == ("transformer", "recurrent")
        detail = server.client.get("/models/gated").json()
        assert "".join(detail["prefix"]) == "▁translate:" and detail["config"]["origin"]["licence"] == "apache-2.0"
        body = {"text": "red <b>cat</b>", "model": "marian", "format": "html", "include": ["alignment", "states"]}
        assert "<b>" in server.client.post("/translate", json=body).json()["translation"]
    printed = vitrail("trace", "red", "--model", imported / "gated", "--target=ka", "--points=*0.*weights")
    assert printed.returncode == 0 and "head 2" in printed.stdout and "reads its prefix" in printed.stdout


def test_the_preset_learns_a_toy_language(tmp_path):
    sizes = {"state_size": 48, "encoder_layers": 1, "decoder_layers": 2}
    settings = {"preset": "transformer", "architecture": sizes, "languages": ["en", "xx"], "steps": 450}
    settings |= {"learning_rate": 0.006, "dropout": 0, "augment": 0, "patience": 0}
    pairs = toy_pairs(3000)
    assert Training(tmp_path / "toy", settings).prepare([Corpus("toy", pairs)], None, Listener()).go()
    translator, unseen = Translator.load(tmp_path / "toy"), sorted(set(toy_pairs(100, seed=1)) - set(pairs))
    found = translator.translate_batch([source for source, _ in unseen], precision="float32", bare=True)
    assert np.mean([each.translation == target for each, (_, target) in zip(found, unseen, strict=True)]) > 0.9
    assert translator.influence("red cat sun").influence[0].argmax() == 2


def test_a_transformer_has_no_twin(tmp_path):
    with pytest.raises(InputError, match="nothing else"):
        Training(tmp_path / "toy", {"preset": "transformer", "twin": True})


def test_an_imported_folder_of_format_1_still_opens():
    [sentence] = Translator.load(CASES / "format-1-imported").trace(TEXT, target="ka", precision="float32").sentences
    assert sentence.logprob == pytest.approx(-8.9296, abs=1e-3)  # as transformers scored it
