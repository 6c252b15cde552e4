"""Forcing, prefixes, edits and influence."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from vitrail.model import Translator
from vitrail.model.errors import InputError

TEXT = "He has a red car."
WEIGHTS = "attention.weights"


def test_a_forced_target_may_hold_the_sources_protected_spans(translator):
    result = translator.trace("Write to a@b.org today.", target="Écris à a@b.org aujourd'hui.")
    assert result.translation == "Écris à a@b.org aujourd'hui."
    assert "\ue000" in [token.text for token in result.sentences[0].target_tokens]


@pytest.mark.parametrize("beam", [1, 3])
def test_masked_positions_get_no_attention(translator, beam):
    result = translator.trace(TEXT, beam=beam, edits=[{"point": WEIGHTS, "op": "mask", "positions": [3, 4]}])
    assert not result[WEIGHTS][:, 3:5].any()
    np.testing.assert_allclose(result[WEIGHTS].sum(1), 1, atol=1e-5)


def test_an_edit_changes_its_step_and_those_after_it(translator):
    before = translator.trace(TEXT, precision="float32")
    after = translator.trace(TEXT, edits=[{"point": WEIGHTS, "step": 2, "op": "set", "value": [0, 0, 0, 3, 1, 0, 0]}])
    np.testing.assert_array_equal(after["decoder.state"][:2], before["decoder.state"][:2])
    np.testing.assert_array_equal(after[WEIGHTS][2], [0, 0, 0, 0.75, 0.25, 0, 0])
    np.testing.assert_allclose(
        after["attention.context"][2], after[WEIGHTS][2] @ after["encoder.annotations"], atol=1e-5
    )
    assert not np.allclose(after["decoder.state"][3], before["decoder.state"][3], atol=0.01)
    flat = translator.trace(TEXT, edits=[{"point": WEIGHTS, "op": "uniform"}])
    np.testing.assert_allclose(flat[WEIGHTS], 1 / 7)


@pytest.mark.parametrize("name", ["random-default", "random-tutorial-plain", "random-rnnencdec"])
def test_every_point_can_be_zeroed_or_set_to_its_own_value(models, name):
    translator = Translator.load(models / name)
    request = {"points": ["*"], "target_ids": [5, 6, 7, 8, 2]}
    before = translator.trace("red cat sun", **request)
    for point in translator.model.points.values():
        where = {"point": point.name} | ({} if point.axes == ("unit",) else {"step": 3})
        place = where.get("step", ...)
        zeroed = translator.trace("red cat sun", edits=[where | {"op": "zero"}], **request)
        assert not zeroed[point.name][place].any(), point.name
        assert place is ... or zeroed[point.name][0].any(), point.name
        assert not np.array_equal(zeroed["output.logits"], before["output.logits"]), point.name
        same = translator.trace(
            "red cat sun", edits=[where | {"op": "set", "value": before[point.name][place].tolist()}], **request
        )
        np.testing.assert_allclose(same["output.logits"], before["output.logits"], atol=1e-4)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"edits": [{"point": "nowhere", "op": "zero"}]}, "no trace point"),
        ({"edits": [{"point": "decoder.state", "op": "uniform"}]}, "attention.weights alone"),
        ({"edits": [{"point": "decoder.state", "op": "set"}]}, "needs `value`"),
        ({"edits": [{"point": "decoder.state", "op": "zero", "units": [512]}]}, "has 512 units"),
        ({"edits": [{"point": "decoder.state", "op": "add", "units": [1], "value": [1, 2]}]}, r"shape \[1\]"),
        ({"edits": [{"point": "decoder.state", "op": np.sum}]}, "in the shape given"),
        ({"edits": [{"point": WEIGHTS, "op": "zero", "units": [1]}]}, "no units"),
        ({"edits": [{"point": "decoder.state", "op": "set", "value": [0.5]}]}, r"shape \[512\]"),
        ({"edits": [{"point": "decoder.state", "op": "set", "value": [float("nan")] * 512}]}, "value"),
        ({"edits": [{"point": "attention.keys", "op": "set", "value": [[1.0], [1.0, 2.0]]}]}, "shape"),
        ({"edits": [{"point": "decoder.state", "op": "zero", "step": 99}]}, r"only \d+ steps"),
        ({"edits": [{"point": "decoder.initial_state", "op": "zero", "step": 0}]}, "no step"),
        ({"edits": [{"point": WEIGHTS, "op": "set", "value": [0.0] * 7}]}, "all be zero"),
        ({"edits": [{"point": WEIGHTS, "op": "mask", "positions": list(range(7))}]}, "at least one"),
        ({"edits": [{"point": WEIGHTS, "op": "mask", "positions": [7]}]}, "past the source"),
        ({"target_ids": [500]}, "end token"),
        ({"target_ids": [99999, 2]}, "not a word"),
        ({"target": "a", "prefix": "b"}, "at most one"),
        ({"points": ["attention.nothing"]}, "no trace point"),
    ],
)
def test_a_bad_experiment_is_refused_with_the_cause(translator, options, cause):
    with pytest.raises(InputError, match=cause):
        translator.trace(TEXT, **options)


def test_edits_and_influence_run_in_float32_whatever_is_asked_and_say_so(translator):
    beyond_its_range = {"point": "decoder.state", "step": 1, "op": "set", "value": [2.0] * 512}
    edited = translator.trace(TEXT, precision="int8", edits=[beyond_its_range])
    assert (edited.precision, edited["decoder.state"][1].min()) == ("float32", 2)
    assert translator.influence(TEXT, precision="int8").precision == "float32"
    assert translator.trace(TEXT, prefix="Il").precision == "int8"


def test_edits_never_reach_another_request(post):
    edits = [{"point": "encoder.annotations", "op": "zero"}]
    requests = [{"text": TEXT, "points": [], "edits": edits * (index % 2)} for index in range(16)]
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(lambda request: post("/trace", **request), requests))
    assert replies == [post("/trace", **request) for request in requests[:2]] * 8
    assert replies[0]["translation"] != replies[1]["translation"]


def test_influence_is_the_divergence_that_an_edit_reproduces(translator):
    target = "Il a une auto."

    def logprobs(**where):
        edits = [{"point": "encoder.embedding", "op": "zero", **where}] if where else []
        logits = translator.trace(TEXT, target=target, precision="float32", points=["output.logits"], edits=edits)[
            "output.logits"
        ]
        return logits - np.log(np.exp(logits.astype(float)).sum(1, keepdims=True))

    whole, influence = logprobs(), translator.influence(TEXT, target=target)
    for measured, blanked in (
        (influence.influence[:, 3], logprobs(step=3)),
        (influence.source_influence, logprobs(step=None)),
    ):
        np.testing.assert_allclose(measured, (np.exp(whole) * (whole - blanked)).sum(1), atol=2e-3)


@pytest.mark.parametrize("point", ["decoder.state", "encoder.annotations", "encoder.layers.0.backward.state"])
@pytest.mark.parametrize(
    ("edit", "change"),
    [
        ({"op": "zero"}, lambda old: 0 * old),
        ({"op": "set", "value": 0.5}, lambda old: 0.5 + 0 * old),
        ({"op": "set", "value": [1, 2]}, lambda _: [1, 2]),
        ({"op": "add", "value": np.array([1, -1])}, lambda old: old + np.array([1, -1])),
        ({"op": "scale", "value": -2}, lambda old: -2 * old),
        ({"op": np.square}, np.square),
    ],
)
def test_an_edit_of_some_units_changes_those_alone(models, point, edit, change):
    translator, units = Translator.load(models / "random-default"), [7, 2]
    request = {"points": [point], "target_ids": [5, 6, 7, 2], "precision": "float32"}
    expected = translator.trace("red cat sun", **request)[point][1].copy()
    expected[units] = change(expected[units])
    edited = translator.trace("red cat sun", edits=[{"point": point, "step": 1, "units": units} | edit], **request)
    np.testing.assert_allclose(edited[point][1], expected, atol=1e-6)


def test_an_edit_that_compounds_stays_finite(translator):
    result = translator.trace(TEXT, edits=[{"point": "decoder.state", "op": "scale", "value": 1e6}])
    assert np.isfinite(result["decoder.state"]).all()
