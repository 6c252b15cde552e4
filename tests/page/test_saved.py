"""A trace as one HTML file."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.page.browsing import TEXT, figure, press, settle, values, visit
from vitrail.model import Translator
from vitrail.model.errors import InputError
from vitrail.model.inspection.bundling import bundle
from vitrail.model.inspection.standalone import drawn_points, in_frame, trace_html

TWENTY_WORDS = "My sister bought a small red car because the old train was too slow and she had to work early."
TWENTY_RARE_WORDS = (
    "Notwithstanding unprecedented macroeconomic uncertainties, Kazakhstan's telecommunications conglomerates "
    "overwhelmingly outperformed Scandinavian pharmaceutical manufacturers, reinvigorating disillusioned "
    "shareholders throughout 2019, astonishing sceptical commentators."
)


def saved(translator, text, **options):
    blueprint = translator.model.blueprint
    trace = translator.trace(text, **{"points": drawn_points(blueprint)} | options)
    return trace_html(trace.fields(), text, blueprint)


@pytest.fixture
def open_file(page, tmp_path):
    def open_file(content):
        (path := tmp_path / "trace.html").write_text(content, encoding="utf-8")
        page.context.set_offline(True)
        page.goto(path.as_uri())

    return open_file


def test_the_button_saves_a_file_that_draws_the_sentence_with_no_service(page, post, open_file):
    visit(page, text=f"{TEXT} {TWENTY_WORDS}", sentence=1)
    shown = page.locator("#output .current").inner_text()
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save as HTML").click()
    assert saving.value.path().stat().st_size < 3_000_000
    open_file(saving.value.path().read_text(encoding="utf-8"))
    settle(page)
    expect(page.locator("#output")).to_have_text(shown)
    expect(figure(page, "links")).to_contain_text("sister")

    [sentence] = post("/trace", text=TWENTY_WORDS, points=["attention.scores"])["sentences"]
    press(page, "Pieces")
    np.testing.assert_allclose(values(figure(page, "attention")), np.ravel(sentence["attention"]), atol=1e-3)
    press(page, "Step through")
    press(page, "Next")
    assert values(figure(page, "the-network")) == pytest.approx(sentence["attention"][1], abs=1e-3)
    scores = values(page, "[data-point='attention.scores'] button")
    assert scores == pytest.approx(sentence["tensors"]["attention.scores"][1], abs=1e-3)
    page.locator("[data-point='attention.weights'] button").first.click()
    assert values(page, ".operands .result") == pytest.approx([sentence["attention"][1][0]], abs=2e-3)
    expect(page.locator("#left-out")).to_be_hidden()


def test_twenty_words_of_many_pieces_stay_under_three_megabytes(page, translator, open_file):
    content = saved(translator, TWENTY_RARE_WORDS, bare=True)
    assert len(content.encode()) < 3_000_000
    open_file(content)
    press(page, "Step through")
    expect(figure(page, "the-network")).to_be_visible()
    expect(page.locator("#left-out")).to_contain_text("attention.sum")


def test_the_users_text_stays_text_in_a_notebooks_frame(page, translator, open_file):
    text = 'Type </script><script>a()</script> or "><img src=x onerror=a()> <!-- $trace &amp; 🎉 here. I am cold.'
    open_file(f"<meta charset=utf-8>{in_frame(saved(translator, text))}")
    frame = page.frame_locator("iframe")
    expect(frame.locator("#text")).to_have_text(text)
    expect(frame.locator("#output")).to_have_text(translator.translate(text).translation)
    assert (frame.locator("script").count(), frame.locator("main img").count()) == (1, 0)
    frame.get_by_role("button", name="Next sentence").click()
    expect(figure(frame, "links")).to_contain_text("cold")


@pytest.mark.parametrize("options", [{"points": []}, {"steps": "1:2"}, {"points": None, "pool": "mean"}], ids=str)
def test_a_partial_trace_draws_what_it_has(page, open_file, options):
    open_file(saved(Translator.load("lab"), TEXT, **options))
    expect(figure(page, "attention")).to_be_visible()
    press(page, "Step through")
    expect(page.locator("#view")).to_contain_text("lacks the values that the diagram draws")
    assert page.get_by_role("alert").count() == 0


def test_a_transformers_file_has_its_heads(page, imported, open_file):
    open_file(saved(Translator.load(imported / "t5"), "red cat", precision="float32"))
    press(page, "Layers and heads")
    expect(figure(page, "all-heads")).to_be_visible()
    press(page, "Step through")
    expect(figure(page, "the-network")).to_be_visible()
    assert page.get_by_role("alert").count() == 0


def test_a_text_with_no_words_has_no_file(translator, client):
    with pytest.raises(InputError, match="no trace to draw"):
        saved(translator, "42")
    assert client.post("/trace/html", json={"text": "42"}).status_code == 422


@pytest.mark.parametrize("source", ["export default 1;", 'const end = "</script>";'])
def test_a_module_that_cannot_be_inlined_is_refused(tmp_path, source):
    (tmp_path / "a.js").write_text(source)
    with pytest.raises(ValueError, match="inline script"):
        bundle(tmp_path, "a.js")
