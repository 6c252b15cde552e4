"""The view "Why this word" is held to what the API says."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.page.browsing import TEXT, figure, ids, posts, press, refusals, resize, settle, values, visit
from tests.support import write_pairs
from tools.server import serving


def pick(page, row, place):
    page.get_by_role("group", name=row).get_by_role("button").nth(place).click()
    settle(page)


def test_a_word_and_its_rival_get_their_attribution(page, post):
    [sentence] = post("/trace", text=TEXT, precision="float32", points=[])["sentences"]
    visit(page, view="why")
    pick(page, "Why", 2)
    pick(page, "Rather than", 1)
    rival = sentence["target_tokens"][2]["top"][2]["id"]
    found = post("/attribute", text=TEXT, step=2, rather_than=rival)
    expected = found["attribution"] + found["target_attribution"]
    np.testing.assert_allclose(values(figure(page, "attribution")), expected, atol=1e-3)
    assert figure(page, "attribution").locator("rect.low").count() == sum(value < 0 for value in expected)

    page.get_by_label("Another word").fill("ta")
    resize(page, 400)
    press(page, "Compare")
    expect(figure(page, "attribution")).to_contain_text("for “ta”")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_refused_rival_takes_only_its_panel(page, french):
    visit(page, view="why", word=0, rival=french(TEXT).split()[0])
    expect(page.get_by_role("alert")).to_contain_text("name another")
    pick(page, "Rather than", 4)
    expect(figure(page, "attribution")).to_contain_text("With no rival")
    assert refusals(page)


def test_a_changed_sentence_is_swept_for_the_shown_tokens(page, post):
    asked, other = posts(page), "He has a red <b>bus."
    visit(page, view="why", question="patching", beam=3)
    page.get_by_label("with a word changed").fill(other)
    press(page, "Sweep")
    [shown] = post("/translate", text=TEXT, beam=3)["sentences"]
    assert dict(asked)["patch"]["target_ids"] == ids(shown["target_tokens"])
    found = post("/patch", text=TEXT, other=other, beam=3)
    expected = [*np.ravel(found["source_effects"]), *np.ravel(found["target_effects"])]
    np.testing.assert_allclose(values(figure(page, "patching")), expected, atol=1e-3)
    expect(figure(page, "patching")).to_contain_text("<b>bus")


class TestUnits:
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls, tmp_path_factory):
        folder = tmp_path_factory.mktemp("memories")
        pairs = [("🙂 She has a blue <i>bus.", "🙂 Elle a un <i>bus bleu."), ("We had a dog.", "Nous avions un chien.")]
        write_pairs(folder / "past.tsv", pairs)
        with serving("--memories", folder) as running:
            yield running

    def test_a_memory_is_surveyed(self, page, server):
        visit(page, view="why", question="units")
        expect(page.locator("#view")).to_contain_text("Choose a memory")
        page.select_option("#memory", "past")
        settle(page)
        pick(page, "Word", 1)
        expect(page.locator(".occurrences tr").first).to_contain_text("🙂 She has a blue <i>bus.")
        expect(page.locator(".occurrences b").first).to_have_text("has")

        page.get_by_label("These words").fill("has, had")
        page.get_by_label("From these").fill("dog")
        press(page, "Find units")
        pick(page, "Telling units", 0)
        question = {"memory": "past", "first": ["has", "had"], "second": ["dog"]}
        unit = server.client.post("/units/telling", json=question).json()["units"][0]["unit"]
        top = server.client.post("/units/top-words", json={"memory": "past", "unit": unit, "count": 6}).json()
        shown = page.locator("section", has_text=f"What excites unit {unit}").locator("b").all_inner_texts()
        assert shown == [each["word"] for each in top["highest"] + top["lowest"]]
