"""A translation memory, on the toy language, whose network has never seen "red" as anything but "ka"."""

import csv
import json
from compression import zstd

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import CASES, TOY_WORDS, toy_pairs, vitrail, write_pairs
from tools.server import serving
from vitrail.model import Memory, Translator, VitrailError
from vitrail.model.memory import memory as memory_module

OURS = [(source, target.replace("ka", "zu")) for source, target in toy_pairs(300, seed=5)]
NEW = [pair for pair in toy_pairs(400, seed=6) if "red" in pair[0] and pair[0] not in dict(OURS)][:40]
CAR = [("He has a red car.", "Il a une bagnole rouge.")]


@pytest.fixture(scope="module")
def toy(models):
    return Translator.load(models / "toy")


@pytest.fixture(scope="module")
def ours():
    return Memory(OURS, ("en", "xx"))


@pytest.mark.parametrize("beam", [1, 3])
def test_new_sentences_follow_the_memory(toy, ours, beam):
    def followed(memory):
        results = toy.translate_batch([source for source, _ in NEW], memory=memory, beam=beam)
        return np.mean(
            [each.translation == target.replace("ka", "zu") for each, (_, target) in zip(results, NEW, strict=True)]
        )

    assert followed(None) == 0
    assert followed(ours) > 0.6


@settings(max_examples=10)
@given(
    st.lists(st.sampled_from([source for source, _ in NEW + OURS[:9]]), min_size=2, max_size=6), st.sampled_from([1, 3])
)
def test_a_result_depends_neither_on_its_batch_nor_on_what_was_recalled_before(models, toy, ours, texts, beam):
    together = toy.translate_batch(texts, memory=ours, beam=beam)
    fresh = Translator.load(models / "toy")
    assert [each.to_json() for each in together] == [
        fresh.translate(text, memory=ours, beam=beam).to_json() for text in texts
    ]
    assert [each.translation for each in toy.translate_batch(texts, memory=ours, beam=beam, include=[])] == list(
        map(str, together)
    )


def test_numpy_recomputes_the_mixture_and_the_reply_explains_it(toy, ours):
    [sentence] = toy.trace(NEW[0][0], memory=ours, points=["memory.*", "output.logits"]).sentences
    network = np.exp(sentence["output.logits"]) / np.exp(sentence["output.logits"]).sum(1, keepdims=True)
    votes = np.zeros_like(network)
    for row, tokens, shares in zip(votes, sentence["memory.tokens"], sentence["memory.shares"], strict=True):
        np.add.at(row, tokens.astype(int), shares)
    weight = sentence["memory.weight"]
    mixture = (1 - weight) * network + weight * votes
    np.testing.assert_allclose(np.exp(sentence["memory.mixture"]), mixture, atol=1e-4)

    steps, ids = range(len(mixture)), [token.id for token in sentence.target_tokens]
    np.testing.assert_allclose(
        [token.logprob for token in sentence.target_tokens], np.log(mixture[steps, ids]), atol=1e-3
    )
    explained = sentence.examples.tokens
    assert [each.alone_id for each in explained] == network.argmax(1).tolist()
    from_memory = [sum(support.share for support in each.support) for each in explained]
    np.testing.assert_allclose(from_memory, (weight * votes / mixture)[steps, ids], atol=0.08)
    [changed] = [each for each, token in zip(explained, ids, strict=True) if each.alone_id != token][:1]
    assert "red" in sentence.examples.pairs[changed.support[0].pair].source


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("He has  a red car.", "Il a sa “bagnole”  à lui…"),
        (" - He has a red car.\r\n", " - Il a sa “bagnole”  à lui…\r\n"),
        ("Go. Stay.\nHe has a red car. Go. ", "Pars, ou reste.\nIl a sa “bagnole”  à lui… File ! "),
        ("Say *it* now\\nplease", "Dis-*le*\\nSVP"),
        ("Go.\nUse <b>this</b> one.", "File !\nPrends <i>ça</i>."),
        ("42", "quarante-deux"),
        ("word " * 400 + "end", "mot " * 400 + "fin"),
    ],
)
def test_a_source_in_the_memory_gets_its_latest_translation_exactly(translator, text, expected):
    pairs = [
        *CAR,
        ("He has a red car.", "Il a sa “bagnole”  à lui…"),
        ("Go. Stay.", "Pars, ou reste."),
        ("Go. It is late.", "File ! Il est tard."),
        ("Say *it* now\\nplease", "Dis-*le*\\nSVP"),
        ("Use <b>this</b> one.", "Prends <i>ça</i>."),
        ("42", "quarante-deux"),
        ("word " * 400 + "end", "mot " * 400 + "fin"),
    ]
    result = translator.translate(text, memory=Memory(pairs, ("en", "fr")), beam=2, include=["attention", "alignment"])
    assert result.translation == expected
    assert all(each.examples.exact and each.confidence == 1 for each in result.sentences)


def test_an_exact_match_is_traced_by_forcing(translator):
    [exact] = translator.trace(CAR[0][0], examples=CAR).sentences
    [forced] = translator.trace(CAR[0][0], target=CAR[0][1]).sentences
    assert [(token.id, token.span) for token in exact.target_tokens] == [
        (token.id, token.span) for token in forced.target_tokens
    ]
    np.testing.assert_array_equal(exact.attention, forced.attention)


def test_examples_outrank_the_memory(translator):
    result = translator.translate(
        CAR[0][0], memory=Memory(CAR, ("en", "fr")), examples=[(CAR[0][0], "Sa caisse est rouge.")]
    )
    assert (result.translation, result.sentences[0].examples.nearest.origin) == ("Sa caisse est rouge.", "examples")


@pytest.mark.parametrize("page", ["He has a red car.", "<p>He has\n a red car.</p>"])
def test_a_plain_pair_never_becomes_markup(french, page):
    assert "&lt;script&gt;" in french(page, format="html", examples=[(CAR[0][0], "Il a <script>")])


def test_html_and_a_glossary_still_hold(french):
    page = "<p>He has a <b>red</b> car.</p><p>She has a blue car &amp; a dog.</p>"
    translation = french(
        page, format="html", examples=[(CAR[0][0], "Il a une bagnole rouge <3")], glossary={"dog": "toutou"}
    )
    assert translation.startswith("<p>Il a une bagnole <b>rouge")
    assert ("&lt;3" in translation, "toutou" in translation) == (True, True)


@settings(max_examples=15)
@given(
    st.integers(2, 999),
    st.sampled_from(["Alice", "Mr. Okafor", "{user}", "the man"]),
    st.sampled_from(["Rome", "Lyon", "town"]),
)
def test_a_near_match_brings_no_number_name_or_placeholder(french, number, person, place):
    past = [
        (
            "On Monday Robert sent 4711 files to {host} in London.",
            "Lundi, Robert a expédié 4711 fichiers à {host} à Londres.",
        )
    ]
    translation = french(f"On Friday {person} sent {number} files to us in {place}.", examples=past)
    assert not any(word in translation.lower() for word in ("lundi", "robert", "4711", "{host}", "londres")), (
        translation
    )
    assert person.split()[-1] in translation or person == "the man"


@pytest.mark.parametrize("model", ["tutorial-attention", "tutorial-plain", "en-fr-fixed", CASES / "format-1-imported"])
def test_every_kind_of_model_consults_a_memory(model):
    translator = Translator.load(model)
    past = [("I am cold.", "Je suis malade."), ("I am so cold!", "Je suis si malade !")]
    with_it, without = (
        translator.trace("I am cold!", target="Je suis malade !", precision="float32", examples=each)
        for each in (past, [])
    )
    assert with_it.sentences[0].logprob > without.sentences[0].logprob


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"memory": "nowhere.tmx"}, "no file nowhere.tmx"),
        ({"memory": CAR}, "pairs go in examples"),
        ({"memory": Memory(CAR, ("fr", "en"))}, "from fr to en"),
        ({"examples": CAR * 1001}, "at most 1000"),
        ({"examples": [("a", " ")]}, "examples.0.target"),
        ({"examples": [("a", "b", "c")]}, "examples.0"),
    ],
)
def test_a_wrong_memory_is_named(translator, options, cause):
    with pytest.raises(VitrailError, match=cause):
        translator.translate("I am cold.", **options)


def test_a_memory_past_the_limit_is_refused_without_reading_on(monkeypatch):
    monkeypatch.setattr(memory_module, "MAX_PAIRS", 100)
    with pytest.raises(VitrailError, match="can hold 100 pairs"):
        Memory(iter(lambda: CAR[0], None), ("en", "fr"))


def test_the_service_reads_memories_by_name_and_follows_their_files(tmp_path):
    file = write_pairs(tmp_path / "Our.docs.tsv", CAR)
    (tmp_path / "two.en").write_text(f"{CAR[0][0]}\n")
    (tmp_path / "two.fr.zst").write_bytes(zstd.compress(b"Deux fichiers.\n"))
    (tmp_path / "broken.tmx").write_text("<tmx")
    arguments = "--memories", tmp_path, "--libretranslate-memory", "two"
    with serving(*arguments, variables={"VITRAIL_API_KEY": "k"}) as server:
        client = server.client

        def ask(memory):
            return client.post("/translate", json={"text": CAR[0][0], "memory": memory})

        assert (client.get("/memories").status_code, ask("two").status_code) == (401, 401)
        client.headers["Authorization"] = "Bearer k"
        assert [each["name"] for each in client.get("/memories").json()["memories"]] == ["Our.docs", "broken", "two"]
        assert ask("Our.docs").json()["translation"] == CAR[0][1]
        write_pairs(file, [(CAR[0][0], "Sa caisse est rouge.")])
        assert ask("Our.docs").json()["sentences"][0]["examples"]["pairs"][0]["target"] == "Sa caisse est rouge."
        assert [ask(name).status_code for name in (str(file), f"../{tmp_path.name}/two", "", "broken")] == [
            404,
            404,
            404,
            422,
        ]
        assert str(tmp_path) not in ask("broken").text
        fields = {"q": CAR[0][0], "source": "en", "target": "fr", "api_key": "k"}
        assert client.post("/libretranslate/translate", json=fields).json()["translatedText"] == "Deux fichiers."
        assert "caisse" not in server.log.read_text()


def test_the_command_follows_a_memory_and_says_what_to_check(models, tmp_path):
    memory, review = write_pairs(tmp_path / "ours.tsv", OURS), tmp_path / "check.csv"
    lines = [OURS[0][0], "", " ".join([*TOY_WORDS, "=zorble"]), NEW[0][0]]
    options = "--model", models / "toy", "--memory", memory
    done = vitrail("translate", *options, "--review", review, "--json", stdin="\n".join(lines).encode())
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert (len(replies), replies[0]["translation"]) == (4, dict(OURS)[OURS[0][0]])
    rows = list(csv.DictReader(review.read_text(encoding="utf-8-sig").splitlines()))
    assert (rows[0]["line"], rows[-1]["line"], rows[-1]["nearest_source"]) == ("3", "1", OURS[0][0])
    assert [float(row["confidence"]) for row in rows] == sorted(float(row["confidence"]) for row in rows)

    refused = vitrail("translate", "red", *options, "--review", memory)
    assert ("would destroy" in refused.stderr, memory.stat().st_size > 0) == (True, True)


def test_evaluate_says_whether_the_gain_is_real(models, tmp_path):
    test = write_pairs(
        tmp_path / "test.tsv", [*((source, target.replace("ka", "zu")) for source, target in NEW), OURS[0]]
    )
    done = vitrail(
        "evaluate", test, "--model", models / "toy", "--memory", write_pairs(tmp_path / "m.tsv", OURS), "--json"
    )
    without, with_it = json.loads(done.stdout)["results"]
    assert with_it["bleu"] > without["bleu"] + 20
    assert (with_it["paired_test"]["bleu_p"] < 0.01, with_it["in_memory"]) == (True, 1)
