import numpy as np
import pytest

from vitrail.model import Translator
from vitrail.model.errors import InputError, TooLargeError

TEXT, OTHER, TARGET = "red cat sun dog", "red cat moon dog", [5, 6, 7, 8, 2]


@pytest.mark.parametrize("name", ["random-default", "random-rnnencdec", "t5"])
def test_every_cell_is_what_an_edit_does(request, name):
    translator = Translator.load(request.getfixturevalue("imported" if name == "t5" else "models") / name)
    texts = ("ka lo mi nu", "ka lo pe nu") if name == "t5" else (TEXT, OTHER)
    found = translator.patch(*texts, step=2, rather_than=9, target_ids=TARGET, bare=True)
    request = {"target_ids": TARGET, "bare": True, "precision": "float32"}
    theirs = translator.trace(texts[1], points=[*found.source_points, *found.target_points], **request)
    assert all(each.tokens == each.other_tokens for each in found.columns), found.columns

    def effect(point, places):
        skipped = translator.model.points[point].prefix
        edits = [
            {"point": point, "step": skipped + at, "op": "set", "value": theirs[point][skipped + at]} for at in places
        ]
        logits = translator.trace(texts[0], edits=edits, points=["output.logits"], **request)["output.logits"][2]
        return (logits[7] - logits[9] - found.score) / (found.other_score - found.score)

    source = [[effect(point, range(*each.tokens)) for each in found.columns] for point in found.source_points]
    target = [[effect(point, [step]) for step in range(3)] for point in found.target_points]
    np.testing.assert_allclose(found.source_effects, source, atol=5e-3)
    np.testing.assert_allclose(found.target_effects, target, atol=5e-3)
    assert found.source_effects[0].sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("text", "other", "differing"),
    [
        ("I see the cat.", "I see the hippopotamus.", [("cat", "hippopotamus")]),
        ("I see the hippopotamus.", "I see the cat.", [("hippopotamus", "cat")]),
        ("I see the cat.", "I see the polar bear.", [("cat", "polar bear")]),
        ("I see the cat.", "I see the old cat.", [("cat", "old cat")]),
        ("I see the cat now.", "We see the cat.", [("I", "We"), ("now.", ".")]),
    ],
)
def test_words_are_paired_whatever_their_pieces(translator, text, other, differing):
    found = translator.patch(text, other, points=["encoder.embedding"])
    assert [(each.text, each.other) for each in found.columns if each.text != each.other] == differing
    assert [place for each in found.columns for place in range(*each.tokens)] == [*range(len(found.source_tokens))]
    assert [bool(effect) for effect in found.source_effects[0]] == [each.text != each.other for each in found.columns]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"other": "I am cold."}, InputError, "alike"),
        ({"other": ""}, InputError, "no words"),
        ({"rather_than": "Tu"}, InputError, "needs a step"),
        ({"step": 50}, InputError, "no step 50"),
        ({"points": ["attention.weights"]}, InputError, "one vector"),
        ({"other": "red cat " * 50}, TooLargeError, "80 tokens"),
        (
            {"text": "red cat " * 35, "other": "a dog " * 35, "points": ["*"], "target": "un chat " * 35, "step": 60},
            TooLargeError,
            "cells",
        ),
    ],
)
def test_a_bad_sweep_is_refused_with_the_cause(translator, arguments, error, cause):
    with pytest.raises(error, match=cause):
        translator.patch(**{"text": "I am cold.", "other": "You are cold."} | arguments)


def test_the_route_gives_the_librarys_map(translator, post):
    texts = {"text": "I am cold.", "other": "We are cold."}
    np.testing.assert_allclose(
        post("/patch", **texts)["source_effects"], translator.patch(**texts).source_effects, atol=1e-3
    )
