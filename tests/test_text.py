import random
import re
import unicodedata

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support import CASES
from tests.test_syntax import SPANS
from vitrail.model import Translator
from vitrail.model.errors import InputError
from vitrail.model.text.checks import Faults, find_faults
from vitrail.model.text.detection import is_translated
from vitrail.model.text.finishing import finish
from vitrail.model.text.glossary import Glossary
from vitrail.model.text.languages import habits
from vitrail.model.text.layout import blocks
from vitrail.model.text.normalise import normal_form, normalise
from vitrail.model.text.rewrite import Rewrite


@pytest.mark.parametrize("model", ["en-fr-fixed", "rnnsearch", "rnnencdec", "toy"])
def test_weaker_models_lose_no_span_or_number_either(post, model):
    text = "The red cat sent {count} files to bob@x.org 🎉 and paid 48213 for {item}."
    translation = post("/translate", text=text, model=model)["translation"].replace("48 213", "48213")
    assert [translation.count(span) for span in ("{count}", "bob@x.org", "🎉", "{item}", "48213")] == [1] * 5


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Smith met J. K. Rowling at 5 p.m. on Friday.", "It cost 3.5 euros."],
        ["We left at 5 p.m.", "He stayed until 9 p.m. Friday."],
        ["We need fruit, e.g. apples.", "Do you agree?", "Yes!"],
        ["Open https://a.org/x?y=1.", "Then wait."],
        ["It failed.", "{name} will try again."],
        ["Run `a. B` first.", "Thanks."],
        ['He said "Stop."', "She left."],
        ['"Stop!" he said.', "“Why?", "It is late.”", "(We go.", "Now.)"],
    ],
)
def test_where_sentences_end(translator, sentences):
    text = " ".join(sentences)
    assert [text[slice(*each.source_span)] for each in translator.translate(text).sentences] == sentences


@pytest.mark.parametrize(
    "layout",
    [
        "\ufeff{}\r\n\r\n  {}\r\n",
        "- {}\n  * {}",
        "1. {}\n(b) {}",
        "> {}\u2028## {}",
        "{}\t{}",
        "| {} | {} |",
        "{}\n~~~~~\n{}",
        "{}\n~~~\n{}",
        "~~~ py\nthe cat\n~~~\nkey-name = {}\\n{}",
        "{} Nous avons reçu votre lettre. {}",
        "- [x] {}\n```\nthe cat\n```\n{}",
    ],
)
def test_layout_survives(french, layout):
    assert french(layout.format("I am cold.", "It is raining.")) == layout.format(
        french("I am cold."), french("It is raining.")
    )


@pytest.mark.parametrize(
    "text", ["", " \n", "12,345.6", "$5", "?!", "https://a.org", "🎉 🎉", "Привет, мир!", "x" * 5000, "-=" * 5000]
)
def test_text_without_words_is_unchanged(translator, text):
    result = translator.translate(text)
    assert (result.translation, result.sentences) == (text, [])


def test_typography_does_not_change_the_translation(french):
    plain = 'She didn\'t say "yes" at the café for 5 km.'
    fancy = unicodedata.normalize("NFD", "She didn’t say “yes” at\u00a0the café  for 5\u202fkm.")
    assert french(fancy) == french(plain)
    assert french("Ｔｈｅ ﬁrst ﬂoor of the 𝐨𝐥𝐝 oﬃce.") == french("The first floor of the old office.")


def test_a_sentence_in_quotes_or_brackets_is_translated_as_it_is_without(translator, french):
    plain = french("Go ahead.")
    assert french("“Go ahead.”\n(Go ahead.)") == f'"{plain}"\n({plain})'
    assert (
        translator.trace('"I am cold."', target=f'"{french("I am cold.")}"').sentences[0].diagnosis.verdict == "found"
    )


def test_a_sentence_with_no_punctuation_is_split_and_none_is_lost(translator):
    text = " ".join(f"the dog sees house {number} and" for number in range(100, 160))
    result = translator.translate(text)
    assert max(len(sentence.source_tokens) for sentence in result.sentences) <= 81
    assert " ".join(text[slice(*sentence.source_span)] for sentence in result.sentences) == text
    assert all(str(number) in result.translation for number in range(100, 160))


def test_a_cut_translation_says_so(translator):
    never_ending = [{"point": "output.logits", "op": "set", "value": [float(token == 500) for token in range(16000)]}]
    result = translator.trace("Go on.", edits=never_ending)
    assert (result.truncated, result.sentences[0].truncated) == (True, True)
    assert not translator.translate("Go on.").truncated


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("seldom", "rarement rarement rarement", "rarement"),
        ("the end of it", "la fin de la fin de la fin de ça", "la fin de ça"),
        ("We wash.", "Nous nous lavons.", "Nous nous lavons."),
        ("With us, we win.", "Avec nous, nous gagnons.", "Avec nous, nous gagnons."),
        ("a banana", "une banananananananane", "une bane"),
        ("No, no, no!", "Non, non, non !", "Non, non, non !"),
        ("Take {a}.", "Prends \ue000 \ue000 \ue005.", "Prends {a}."),
        ("Take {a}.", "Prends.", "Prends {a}."),
        ("{a} left.", "est parti.", "{a} est parti."),
        ("Take {a} now.", "Prends\ue000vite.", "Prends {a} vite."),
        ("Take {a}, now.", "Prends \ue000 , vite.", "Prends {a}, vite."),
        ("zorble", "...", "zorble"),
        ("the end", "la\nfin.", "la fin"),
    ],
)
def test_repairs(translator, source, written, expected):
    [read] = translator.model.reader.sources(source, Glossary({}))
    faults = find_faults(translator.model.reader, read, written)
    assert finish(read, written, lambda span: (0, 0), habits("fr"), faults).text.text == expected


@pytest.mark.parametrize(
    ("source", "written", "doubt"),
    [
        ("I have 3 cats.", "J'ai des chats.", "may be wrong"),
        ("I have cats.", "J'ai 12 chats.", "has a number"),
        ("I have cats.", "J'ai des chatrouilles.", "no lexicon"),
    ],
)
def test_what_is_still_wrong_is_said(translator, source, written, doubt):
    [read] = translator.model.reader.sources(source, Glossary({}))
    faults = find_faults(translator.model.reader, read, written)
    [repair] = finish(read, written, lambda span: (0, 0), habits("fr"), faults).repairs
    assert doubt in repair


ACTIONS = {
    "fed the dog": "chien",
    "called her son": "fils",
    "read a letter": "lettre",
    "washed the car": "voiture",
    "went to the market": "marché",
    "bought some milk": "lait",
    "cleaned the kitchen": "cuisine",
    "wrote a poem": "poème",
    "took a bath": "bain",
    "sold her horse": "cheval",
    "ate an apple": "pomme",
    "lost her hat": "chapeau",
}


def test_the_clauses_that_the_bare_network_drops_from_long_lists_come_back(translator):
    rng = random.Random(0)
    lists = [rng.sample(list(ACTIONS), 9) for _ in range(20)]

    def dropped(**options):
        results = translator.translate_batch([f"She {', '.join(each)}, and left." for each in lists], **options)
        return sum(
            ACTIONS[action] not in str(result) for each, result in zip(lists, results, strict=True) for action in each
        )

    assert dropped() <= 1 < dropped(bare=True)


@pytest.mark.parametrize(
    ("sentence", "languages", "expected"),
    [
        ("Nous avons reçu votre lettre.", "en fr", True),
        ("Bonjour", "en fr", True),
        ("Merci beaucoup, Tom Baker !", "en fr", True),
        ("Pour water on the table.", "en fr", False),
        ("She had a certain je ne sais quoi.", "en fr", False),
        ("Important information", "en fr", False),
        ("Chat", "en fr", False),
        ("We got your letter.", "fr en", True),
        ("Le week-end du marketing", "fr en", False),
        ("Wir haben Ihren Brief gestern Abend erhalten.", "en de", True),
        ("We got your letter last night.", "en de", False),
    ],
)
def test_a_sentence_in_the_target_language_is_recognised(sentence, languages, expected):
    assert is_translated(sentence, *map(habits, languages.split())) == expected


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_choice_in_fenced_code_is_copied(french, fence):
    code = f"{fence}\n{{n, plural,\none {{It is raining.}}\n}}\n{fence}\n"
    assert french(code + "I am cold.") == code + french("I am cold.")


LINES = ["```", "~~~", "~~~~~", "", "I am cold.", "{n, plural,", "one {It is raining.}", "}", "{ $n ->", " *[a] Yes."]


@given(st.lists(st.sampled_from(LINES), max_size=9), st.integers(0, 9))
@example(["{n, plural,", "```", "I am cold."], 0)
@example(["~~~", "{n, plural,", "~~~", " *[a] Yes.", "~~~", " *[a] Yes."], 9)
def test_lines_that_come_bit_by_bit_are_translated_as_the_whole_is(french, lines, arrived):
    first, held = blocks(lines[:arrived])
    second, held = blocks(held + lines[arrived:])
    texts = [*first, *second, *["\n".join(held)] * bool(held)]
    assert "\n".join(map(french, texts)) == french("\n".join(lines))


def test_spans_point_into_the_callers_text_and_the_translation(translator):
    text = "🎉 Hello!\r\n  - THE cafe\u0301 “opens” at {time},  near Łódź."
    result = translator.translate(text)
    sentence = result.sentences[1]
    read = [text[slice(*token.span)] for token in sentence.source_tokens[:-1]]
    assert {"THE", "“", "{time}", "Ł", "near"} <= set(read)
    assert any(part.endswith("e\u0301") for part in read)
    [placeholder] = [token for token in sentence.target_tokens if token.text == "\ue000"]
    assert result.translation[slice(*placeholder.span)] == "{time}"
    assert sentence.source_tokens[-1].span is sentence.target_tokens[-1].span is None


PARTS = st.one_of(
    st.sampled_from([*SPANS, "the cat", "RUNS", "$5.50", "3 pm", "**bold**", ". ", "\n", " ", " "]), st.text(max_size=4)
)


@given(st.lists(PARTS, max_size=10).map("".join))
def test_any_text_gives_a_sound_reply(translator, text):
    result = translator.translate(text, include=["attention", "alignment"])
    assert result.translation.count("\n") == text.count("\n")
    assert result.translation.count("\ufffd") <= text.count("\ufffd")
    source_done = target_done = 0
    for sentence in result.sentences:
        assert text[source_done : sentence.source_span[0]] == result.translation[target_done : sentence.target_span[0]]
        source_done, target_done = sentence.source_span[1], sentence.target_span[1]
        assert sentence.attention.shape == (len(sentence.target_tokens), len(sentence.source_tokens))
        for tokens, (start, end) in (
            (sentence.source_tokens, sentence.source_span),
            (sentence.target_tokens, sentence.target_span),
        ):
            assert start < end
            assert all(start <= token.span[0] <= token.span[1] <= end for token in tokens if token.span)
    assert text[source_done:] == result.translation[target_done:]


@given(
    st.text(st.sampled_from("ab É’«» \t\u00a0\u0301\u200b?!.:…3"), max_size=20), st.sampled_from(["pieces", "words"])
)
def test_normalising_twice_changes_nothing_and_letters_map_back(text, form):
    once = normalise(Rewrite(text), form, "fr")
    assert normal_form(once.text, form, "fr") == once.text
    assert all("b" in text[slice(*once.to_original(match.span()))] for match in re.finditer("b", once.text))


def test_a_lone_surrogate_is_named(translator):
    with pytest.raises(InputError, match="lone surrogate at 3"):
        translator.translate("abc\ud800")


@pytest.mark.parametrize(
    ("written", "expected", "is_lost"),
    [
        ("\ufffdcoutez mon c\ufffdur na\ufffdf.", "Écoutez mon cœur naïf.", False),
        ("\ufffd l'\ufffduvre, Zo\ufffd !", "À l'œuvre, Zoë !", False),
        ("Il dit «\xa0xq\ufffdz\xa0».", 'Il dit "xqz".', True),
    ],
)
def test_a_letter_that_a_model_cannot_write_is_filled_in_or_reported(translator, written, expected, is_lost):
    [read] = translator.model.reader.sources("Listen, Zoë.", Glossary({}))
    output = finish(read, written, lambda span: (0, 0), habits("fr"), Faults())
    assert (output.text.text, bool(output.repairs)) == (expected, is_lost)


def test_what_a_model_cannot_read_is_folded_or_copied():
    translator = Translator.load(CASES / "format-1-imported")
    [read] = translator.model.reader.sources("A naïve man left Łódź with ₹5.", Glossary({}))
    assert translator.model.blueprint.source.cannot_spell("ïŁ₹") == [(0, 3)]
    assert "naive" in read.text.text
    assert {"Łódź", "5 ₹"} <= {guard.rendering for guard in read.hidden.values()}
