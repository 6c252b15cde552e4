"""Results draw themselves, and the user's text stays text."""

import inspect
from xml.etree import ElementTree

import pytest
from IPython.core.formatters import DisplayFormatter
from lxml import html

from tests.support import vitrail
from vitrail.model import Translator
from vitrail.model.errors import InputError

HOSTILE = "Pay $5 or $6 <b>now</b> \x07 & \\alpha."


def labels(svg):
    return [text.text for text in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def shown(result):
    return DisplayFormatter().format(result)[0]


@pytest.mark.parametrize(
    ("make", "label"),
    [
        (lambda t: t.translate(HOSTILE), "Pay"),
        (lambda t: t.attribute(HOSTILE, 1), "Written"),
        (lambda t: t.patch("I am <b> cold.", "You are <b> cold.", points=["decoder.state"]), "I → You"),
        (lambda t: t.influence(HOSTILE), "Influence (nats)"),
        (lambda t: t.align("a $x$ car", "une <b>voiture"), "$x$"),
        (lambda t: t.weights("bridge.bias"), "bridge.bias"),
    ],
)
def test_a_result_is_a_figure_in_a_notebook(translator, make, label):
    assert label in labels(shown(make(translator))["image/svg+xml"])


def test_a_surveys_answers_are_tables(translator):
    survey = translator.survey([HOSTILE])
    for answer in (survey.top_words(0), survey.nearest(survey.states[0])):
        table = html.fromstring(shown(answer)["text/html"])
        assert HOSTILE[:20] in table.text_content()
        assert not table.findall(".//b")
    assert "Separation" in shown(survey.telling_units(["pay"], ["or"]))["text/html"]


@pytest.mark.parametrize("options", [{}, {"pool": "mean"}, {"steps": "1:2"}, {"include": []}])
def test_a_trace_is_its_own_page_in_a_frame(translator, options):
    trace = translator.trace(HOSTILE, **options)
    assert html.fromstring(shown(trace)["text/html"]).get("srcdoc") == trace.to_html()


def test_help_shows_real_arguments():
    for name in ("translate", "translate_batch", "trace", "trace_batch", "attribute", "patch", "influence", "survey"):
        parameters = inspect.signature(getattr(Translator, name)).parameters
        assert "bare" in parameters
        assert all(each.kind != each.VAR_KEYWORD for each in parameters.values())
    for name in ("network", "forced_pass"):  # their types come with torch, which is imported late
        assert "AnyNetwork" in str(inspect.signature(getattr(Translator, name)))


def test_a_figure_is_in_words_or_in_pieces_and_no_label_is_blank(translator, tmp_path):
    trace = translator.trace("Espace 1999 isn’t over.", target="Espace 1999 n'est pas fini.")
    trace.save(tmp_path / "words.svg")
    trace.save(tmp_path / "pieces.svg", pieces=True)
    words, pieces = (labels((tmp_path / f"{name}.svg").read_bytes()) for name in ("words", "pieces"))
    assert words[:6] == ["Espace", "1999", "isn’t", "over", ".", "</s>"]
    assert "Espace" not in pieces
    assert all(label.strip() for label in pieces)


@pytest.mark.parametrize(("name", "start"), [("a.PNG", b"\x89PNG"), ("a.pdf", b"%PDF"), ("a.svg", b"<?xml")])
def test_the_suffix_chooses_the_format(translator, tmp_path, name, start):
    translator.translate("It rains. I stay.").save(tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_what_cannot_be_drawn_leaves_no_file(translator, tmp_path):
    for text, name, cause in (("Yes.", "a.jpg", "end in .svg"), ("", "a.svg", "no attention")):
        with pytest.raises(InputError, match=cause):
            translator.trace(text).save(tmp_path / name)
    assert not any(tmp_path.iterdir())


def test_the_command_sets_epochs_side_by_side(tmp_path):
    done = vitrail("trace", "the red cat", "--model=lab@1", "--model=lab", "--figure", tmp_path / "a.svg")
    assert [line.split(":")[0] for line in done.stdout.splitlines()] == ["lab@1", "lab"]
    assert {"lab@1", "lab", "red"} <= {*labels((tmp_path / "a.svg").read_bytes())}


def test_the_command_saves_twenty_words_as_a_page_of_under_3_mb(tmp_path):
    text = "The committee, which met on a rainy morning in the old town hall, said the new bridge was too expensive."
    vitrail("trace", text, "--html", tmp_path / "a.html")
    assert 500_000 < (tmp_path / "a.html").stat().st_size < 3_000_000
