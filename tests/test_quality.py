"""What the shipped weights write. New weights should need a change to no other test."""

import doctest
import json
import re

import numpy as np
import pytest
import sacrebleu

from tests.support import CASES, ROOT, SHARED, linked, needs_shared, vitrail
from vitrail.model import Translator
from vitrail.model.memory import memory
from vitrail.model.pipeline import translator as translator_module
from vitrail.model.store.folder import SHIPPED, folders_in
from vitrail.model.teaching.corpus import held_out_sentences
from vitrail.model.text import normalise

TEXT = "He has a red car."
REPORTED = {case["id"]: case for case in map(json.loads, (CASES / "text.jsonl").read_text().splitlines())}


# What each reported case's "must" asks of the whole translation.
MUST = {
    "later-sentences-dropped": r".*magasin.*\. .*demain\. .*sœur.*\. .*pleut\. .*voiture \? .*(chez moi|maison)\.",
    "greeting-dropped": r"Bonne nuit ! Où est ma cl\w+ \?",
    "emoji-cuts-text": r".*gagné.*\. 🎉 .*(maison|chez nous).*",
    "emoji-lost": r"Ma famille 👨‍👩‍👧 aime cette ville 👍🏽",
    "blank-line-500": r"La porte est ouverte\.\n\n.*[Ee]ntre.*",
    "newline-runs-lost": r"\n  Je suis prête?\.\n\n\n\t.*retard\.  \n",
    "list-lines-merged": r".*[Vv]in rouge\n.*[Pp]ain frais\n.*[Ee]au froide",
    "url-translated": r"Lis[^/]* https://example\.org/green-house/Dog\?page=2 ce soir\.",
    "email-at-lost": r"[^@]* blue\.garden@example\.com avant lundi\.",
    "digit-dropped-from-id": r"\D*numéro\D* QX5550003339\.",
    "amount-altered": r"La table coûte 647,46 (dollars|\$)\.",
    "name-decorated": r"Odalys Brennerud",
    "all-caps-untranslated": r"[^a-z]*FERME[^a-z]*FENÊTRE[^a-z]*",
    "one-word-loop": r"rarement",
    "long-sentence-cut": r".*train.*rivière.*hôtel.*soupe.*pain.*hiver.*chevaux.*feu.*7.*",
    "unknown-word-keyerror": r".* est sous la chaise\.",
    "unk-in-output": r"Elle a acheté [\w' ]+ à Łódź\.",
    "empty-hallucination": r"",
    "nothing-to-translate": r"  \*\*\* ",
    "empty-output-wins": r".*infirmi.*",
    "short-item-empty-in-batch": r"4\. .*mains avant .*",
    "inline-tags-split-sentence": r"<p>J'ai acheté un <b>nouveau</b> manteau <b><i>bleu</i></b>\.</p>",
    "html-source-newlines": r"<p>\n\tMon frère travaille dans un grand hôpital\.\n</p>",
    "money": r"\D*1 250,50 (\$|dollars)\D*30 ?%\D*",
    "afternoon": r"\D*15 ?h ?30\D*4 mars 2021\.",
}


@pytest.mark.parametrize("case", REPORTED)
@pytest.mark.parametrize("beam", [1, 5])
def test_a_reported_case(french, case, beam):
    text, kind = REPORTED[case]["input"], REPORTED[case]["kind"]
    assert re.fullmatch(MUST[case], french(text, beam=beam, format="html" if kind == "html" else "text"))


FAULTS = [json.loads(line) for line in (CASES / "faults.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    "case", [each for each in FAULTS if each["kind"] != "wording"], ids=lambda case: case["text"][:30]
)
@pytest.mark.parametrize("beam", [1, 5])
def test_a_fault_case(french, case, beam):
    translation = french(case["text"], beam=beam, format=case["format"])
    assert [pattern for pattern in case["must_match"] if not re.search(pattern, translation)] == [], translation
    assert [pattern for pattern in case["must_not_match"] if re.search(pattern, translation)] == [], translation


def test_case(french):
    assert french("Cold water\nFresh bread") == "Eau froide\nPain frais"
    assert french("THE DOOR IS OPEN.") == french("The door is open.").upper()
    assert french("How To Save Your Money").lower() == french("how to save your money").lower()
    assert french("Open The Red Door")[0].isupper()
    assert french("This is VERY important for NATO.") == "C'est TRÈS important pour l'OTAN."
    assert "ICI" in french("Click HERE to continue.")
    assert "https://x.org/Aa" in french("PLEASE READ https://x.org/Aa TODAY")
    assert "États-Unis" in french("It's to the United States.")
    assert "UNASUR" in french("He defended the member countries of UNASUR.")


def test_a_glossary_fixes_terms(french):
    glossary = {
        "car": "bagnole",
        "red car": "bolide",
        "WHO": "OMS",
        "computer": "engin",
        "driver’s licence": "permis B",
    }

    def check(text, *wanted):
        translation = french(text, glossary=glossary)
        assert all(part in translation for part in wanted), translation

    check("My red car is behind your Car.", "bolide", "bagnole")
    check("Car", "Bagnole")
    check("THE CAR IS HERE.", "BAGNOLE")
    check("He lost the computer and his driver's licence.", "l'engin", "permis B")
    check("The WHO is at https://a.org/car today.", "OMS", "https://a.org/car")
    assert french("Who is there?", glossary=glossary) == french("Who is there?")


def test_a_hidden_ordinal_gets_its_ending_once(translator):
    translation = translator.translate("The wedding will be held in a 17th century church.").translation
    assert "du 17e siècle" in translation or "du XVIIe siècle" in translation


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("He has a <b>red</b> car.", "Il a une voiture <b>rouge</b>."),
        (
            "He has a red <A HREF='x?a=1&amp;b' title=\"The > cat\">car</A>.",
            "Il a une <A HREF='x?a=1&amp;b' title=\"The > cat\">voiture</A> rouge.",
        ),
        ("<i>I am cold. It is</i> raining.", r"<i>J'ai froid. Il.*</i>.*"),
        (
            "<h1>I am cold.</h1><ul><li>It is raining.<li>I am cold.</ul>",
            "<h1>J'ai froid.</h1><ul><li>Il pleut.<li>J'ai froid.</ul>",
        ),
        ("<a href=1>I am cold</a> <a href=2>It is raining</a>", "<a href=1>J'ai froid</a> <a href=2>Il pleut</a>"),
        ("I am cold.<br>It&#32;is raining.", "J'ai froid.<br>Il pleut."),
        ("He has <code>a red car</code>.", "Il a <code>a red car</code>."),
        ('He has <span translate="no">a <b>red</b> car</span>.', 'Il a <span translate="no">a <b>red</b> car</span>.'),
        (
            "<div class='x notranslate'><div>The cat</div>A dog</div>I am cold.",
            "<div class='x notranslate'><div>The cat</div>A dog</div>J'ai froid.",
        ),
        ("<p translate=no>The cat<p>I am cold.", "<p translate=no>The cat<p>J'ai froid."),
        ('He has <img alt="a car" src=x> here.', 'Il a <img alt="a car" src=x> ici.'),
    ],
)
def test_tags_land_on_the_right_words(french, source, expected):
    assert re.fullmatch(re.escape(expected).replace(r"\.\*", ".*"), french(source, format="html"))


def test_a_link_is_never_divided(french):
    assert (
        french("I bought a <a href=x>new blue</a> coat.", format="html")
        == "J'ai acheté un <a href=x>nouveau manteau bleu</a>."
    )


def test_markdown_marks_follow_their_words_but_not_inside_code(translator):
    assert (
        translator.translate("He has a **red** [car](https://a.org/b).").translation
        == "Il a une [voiture](https://a.org/b) **rouge**."
    )
    assert "`a *b* c`" in translator.translate("He wrote `a *b* c` here.").translation


def test_a_forced_target_is_scored_token_by_token_and_diagnosed(translator):
    result = translator.trace(TEXT, target="Il a une voiture verte.")
    [sentence] = result.sentences
    worst = min(sentence.target_tokens, key=lambda token: token.logprob)
    assert result.translation[slice(*worst.span)] in "verte"
    assert (sentence.diagnosis.verdict, sentence.diagnosis.step) == ("model_error", 4)
    assert sentence.diagnosis.translation == "Il a une voiture rouge."
    assert translator.trace(TEXT, target="Il a une voiture rouge.").sentences[0].diagnosis.verdict == "found"


@pytest.mark.parametrize("beam", [1, 3])
def test_the_model_goes_on_from_a_prefix(translator, beam):
    assert translator.trace(TEXT, prefix="Il possède", beam=beam).translation == "Il possède une voiture rouge."


@pytest.mark.parametrize("model", ["en-fr", "en-fr-fixed"])
def test_a_word_depends_most_on_the_word_that_it_translates(post, model):
    reply = post("/influence", text=TEXT, model=model)
    source, target = ([token["text"] for token in reply[side]] for side in ("source_tokens", "target_tokens"))
    for french, english in (("▁voiture", "▁car"), ("▁rouge", "▁red")):
        assert source[np.argmax(reply["influence"][target.index(french)])] == english
    assert len(reply["source_influence"]) == len(target)
    assert (reply["attention"] is None) == (model == "en-fr-fixed")


def test_words_are_linked_across_a_change_of_order(post):
    reply = post(
        "/align", source="The old man sold his white horse.", target="Le vieil homme a vendu son cheval blanc."
    )
    assert linked(reply) >= {("old", "vieil"), ("sold", "vendu"), ("white", "blanc."), ("horse.", "cheval")}
    assert ("white", "cheval") not in linked(reply)
    assert (len(reply["weights"]), len(reply["weights"][0])) == (8, 7)


@needs_shared
def test_the_error_rate_on_the_hansards_dev_set():
    data = SHARED / "data/test"
    done = vitrail("evaluate", data / "hansards-dev.pairs", "--gold", data / "hansards-dev.gold", "--json")
    assert json.loads(done.stdout)["results"][0]["aer"] < 7


def test_the_readmes_call_gives_the_readmes_reply(client):
    readme = (ROOT / "README.md").read_text()
    route, body = re.search(r"curl \S*8000(\S+) -d '(.*)'", readme).groups()
    reply = client.post(route, content=body, headers={"Content-Type": "application/x-www-form-urlencoded"})
    shown = re.search(r"```json\n(.*?)```", readme, re.S)[1]
    assert reply.json() == json.loads(shown, parse_float=lambda number: pytest.approx(float(number), abs=0.03))


def test_the_examples_in_docstrings_and_docs_run():
    results = [doctest.testmod(module) for module in (translator_module, normalise, memory)]
    results += [
        doctest.testfile(str(ROOT / "docs" / page), False, encoding="utf-8")
        for page in ("python.md", "network.md", "memory.md", "why.md", "states.md")
    ]
    assert all(result.attempted and not result.failed for result in results)


@needs_shared
def test_int8_costs_little_bleu(translator):
    lines = (SHARED / "data/test/tatoeba-dev.tsv").read_text().splitlines()
    sources, references = zip(*(line.split("\t") for line in lines), strict=True)

    def bleu(precision):
        outputs = [each.translation for each in translator.translate_batch(sources, precision=precision, include=[])]
        return sacrebleu.corpus_bleu(outputs, [references]).score

    assert bleu("int8") > max(50, bleu("float32") - 0.2)


@pytest.mark.parametrize("name", folders_in(SHIPPED))
def test_every_shipped_model_translates(name):
    text, word = (TEXT, "voiture rouge") if name.startswith("lab") else ("Are you ready?", "prêt")
    assert word in Translator.load(name).translate(text).translation.replace("pret", "prêt")


def test_the_labs_attention_goes_from_a_blur_to_an_alignment_that_crosses_over():
    before, after = (
        Translator.load(model).trace(TEXT, target="Il a une voiture rouge.")["attention.weights"][:5]
        for model in ("lab@0", "lab")
    )
    assert before.max() < 0.2
    assert after[range(5), [0, 1, 2, 4, 3]].min() > 0.9


def test_the_labs_fixed_vector_fails_as_sentences_grow():
    def right(model, words):
        sentences = held_out_sentences([words] * 20)
        results = Translator.load(model).translate_batch([each.pair[0] for each in sentences])
        return sum(str(ours).split()[:-1] == [*each.french] for ours, each in zip(results, sentences, strict=True))

    assert min(right("lab", 6), right("lab", 35), right("lab-fixed", 6)) >= 18
    assert right("lab-fixed", 35) == 0


@pytest.mark.parametrize("beam", [1, 3])
def test_masking_a_word_takes_it_out_of_the_translation(translator, beam):
    mask = {"point": "attention.weights", "op": "mask", "positions": [3, 4]}
    assert "rouge" not in translator.trace(TEXT, beam=beam, edits=[mask]).translation
