"""trace_batch, pooling, and surveys of units."""

import io
import json
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.server import serving
from vitrail.model import Translator
from vitrail.model.errors import InputError

AWKWARD = ["", "  ", "1984", "One. Two!\nThree?", "Mail bob@example.org, don’t call.", "🙂", "A hippopotamus yawned."]
STATES = "encoder.annotations"
PAST, PRESENT = ["was", "were", "had", "went"], ["is", "are", "has", "goes"]
CORPUS = [f"{who} {verb} there." for verb in PAST + PRESENT for who in ("She", "The cat", "Nobody")]


@pytest.mark.parametrize("options", [{}, {"beam": 3}, {"bare": True}, {"pool": "last", "points": ["*"]}])
def test_each_text_has_exactly_one_trace_of_one_sentence(translator, options):
    traces = list(translator.trace_batch(AWKWARD, **options))
    assert [(trace.source, len(trace.sentences)) for trace in traces] == [(text, 1) for text in AWKWARD]


def test_a_trace_is_the_one_that_its_text_gets_alone(translator):
    for text, trace in zip(CORPUS[:4], translator.trace_batch(CORPUS), strict=False):
        np.testing.assert_array_equal(trace["decoder.state"], translator.trace(text)["decoder.state"])


@settings(max_examples=25)
@given(st.text("ab é’'.,-19$\n<🙂", max_size=20), st.sampled_from(["mean", "first", "last"]))
def test_pooling_gives_a_row_for_each_word(translator, text, pool):
    [tokens], [words] = (translator.trace_batch([text], pool=how) for how in (None, pool))
    [sentence], summary = words.sentences, {"mean": lambda rows: rows.mean(0), "first": lambda rows: rows[0]}
    for point, side in ((STATES, sentence.source_words), ("decoder.state", sentence.target_words)):
        rows = [summary.get(pool, lambda rows: rows[-1])(tokens[point][slice(*word.tokens)]) for word in side]
        np.testing.assert_allclose(words[point], np.reshape(rows, (-1, 512)), atol=1e-5)
    assert all(text[slice(*word.span)].strip() in (word.text, "") for word in sentence.source_words)


def test_an_endless_corpus_is_read_only_as_far_as_it_is_wanted(models):
    lines = count()
    traces = Translator.load(models / "random-default").trace_batch(("red cat" for _ in lines), precision="float32")
    assert len(list(islice(traces, 3))) == 3
    traces.close()
    assert next(lines) <= 2000


def test_exact_ids_and_targets_are_taken(translator):
    ids = [[token.id for token in translator.trace(text).sentences[0].source_tokens] for text in CORPUS[:2]]
    traces = list(translator.trace_batch(source_ids=ids, targets=["Un.", "Deux."]))
    assert [(trace.source, trace.translation) for trace in traces] == [(CORPUS[0], "Un."), (CORPUS[1], "Deux.")]
    np.testing.assert_array_equal(traces[1][STATES], translator.trace(CORPUS[1])[STATES])


def test_a_trace_says_when_the_network_read_something_else(translator):
    texts = ["I am cold.", "I AM VERY COLD.", "Mail bob@example.org now."]
    plain, shouted, guarded = (trace.sentences[0].read_as for trace in translator.trace_batch(texts))
    assert (plain, shouted.lower(), guarded) == (None, "i am very cold.", "Mail \ue000 now.")
    assert not any(trace.sentences[0].read_as for trace in translator.trace_batch(texts, bare=True))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "Give texts"),
        ({"texts": "one text"}, "not str"),
        ({"texts": ["a", "b"], "targets": ["un"]}, "too few targets"),
        ({"texts": ["a", "red cat " * 400]}, "Text 1, counted from 0"),
        ({"source_ids": [[5, 6]]}, "end token"),
        ({"texts": ["a"], "pool": "max"}, "pool"),
    ],
)
def test_a_bad_corpus_is_refused_with_the_cause(translator, arguments, cause):
    with pytest.raises(InputError, match=cause):
        list(translator.trace_batch(**arguments))


def test_the_route_gives_the_same_traces_in_either_form(translator, client, post):
    body = {"texts": AWKWARD, "points": [STATES], "pool": "mean"}
    results = post("/trace/batch", **body)["results"]
    arrays = np.load(io.BytesIO(client.post("/trace/batch", json=body | {"output": "npz"}).content))
    assert len(json.loads(arrays["reply"].item())["results"]) == len(results) == len(AWKWARD)
    for place, trace in enumerate(translator.trace_batch(**body)):
        np.testing.assert_array_equal(arrays[f"{place}/{STATES}"], trace[STATES])
        np.testing.assert_allclose(np.ravel(results[place]["sentences"][0]["tensors"][STATES]), trace[STATES].ravel())


@pytest.fixture(scope="module")
def survey(translator):
    return translator.survey(CORPUS)


class TestSurvey:
    def test_it_has_each_words_own_state(self, translator, survey):
        assert [each.sentence[slice(*each.span)] for each in survey.words] == [each.word for each in survey.words]
        np.testing.assert_array_equal(survey.states[:4], translator.trace(CORPUS[0], pool="mean")[STATES])

    def test_top_words_are_the_extremes_and_each_stands_once(self, survey):
        found, values = survey.top_words(7, 5), survey.states[:, 7]
        assert (found.highest[0].value, found.lowest[0].value) == (values.max(), values.min())
        assert len({each.word for each in found.highest}) == 5

    def test_a_telling_unit_tells_new_words_apart(self, translator, survey):
        found = survey.telling_units(PAST, lambda each: each.word in PRESENT)
        assert (found.counts, found.units[0].accuracy) == ((12, 12), 1)
        past, present = (translator.trace(f"He {verb} it.", pool="mean")[STATES][1] for verb in ("took", "takes"))
        assert (past - present) @ found.direction > 0

    def test_a_state_is_nearest_to_itself(self, survey):
        [itself, next_one] = survey.nearest(survey.states[5], 2).nearest
        assert (itself.sentence, itself.span) == (survey.words[5].sentence, survey.words[5].span)
        assert next_one.value < itself.value == pytest.approx(1)

    def test_the_decoders_points_have_the_translations_words(self, translator):
        survey = translator.survey(["I am cold."], "decoder.state", targets=["Je gèle."])
        assert [each.word for each in survey.words] == ["Je", "gèle", "."]

    @pytest.mark.parametrize(
        ("question", "cause"),
        [
            (lambda survey: survey.top_words(512), "0 to 511"),
            (lambda survey: survey.top_words(0, 0), "count"),
            (lambda survey: survey.telling_units(["was"], ["zebra"]), "second set"),
            (lambda survey: survey.telling_units(["was"], ["WAS"]), "both sets"),
            (lambda survey: survey.nearest([1, 2]), "512 finite"),
        ],
    )
    def test_a_bad_question_is_refused_with_the_cause(self, survey, question, cause):
        with pytest.raises(InputError, match=cause):
            question(survey)

    def test_the_service_surveys_texts_and_follows_a_memorys_file(self, survey, tmp_path):
        memory = tmp_path / "mine.tsv"
        memory.write_text("".join(f"{text}\tElle est là {place} fois.\n" for place, text in enumerate(CORPUS)))
        with serving("--memories", tmp_path) as server:

            def ask(route, **body):
                return server.client.post(f"/units/{route}", json=body).json()

            expected = [each.word for each in survey.top_words(7).highest]
            for corpus in ({"texts": CORPUS}, {"memory": "mine"}):
                assert [each["word"] for each in ask("top-words", unit=7, **corpus)["highest"]] == expected
            telling = ask("telling", memory="mine", first=PAST, second=PRESENT)
            assert telling["units"][0]["unit"] == survey.telling_units(PAST, PRESENT).units[0].unit
            memory.write_text("The dog sleeps.\tLe chien dort.\n")
            nearest = ask("nearest", memory="mine", state=survey.states[0].tolist())["nearest"]
            assert {each["sentence"] for each in nearest} == {"The dog sleeps."}
            assert "120,000 characters" in ask("top-words", unit=0, texts=["red cat " * 100] * 200)["error"]
