"""One translation on a screen, and the user's place in it."""

import csv
import io
import json
import math
import re

import pytest
from playwright.sync_api import expect

from tests.page.browsing import (
    TEXT,
    assert_draws,
    columns,
    download,
    figure,
    ids,
    posts,
    press,
    resize,
    settle,
    values,
    visit,
)

URL = "https://example.org/a/rather/long/path/to/a/page.html"


def tab(page, name):
    before = page.query_selector("#view > *")
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_function("before => !before.isConnected", arg=before)
    settle(page)


def test_a_document_is_translated_once_and_the_user_keeps_their_place_in_it(page):
    asked = posts(page)
    visit(page, text="\n\n".join(f"I have {count} red cars." for count in range(2, 12)))
    page.get_by_role("button", name="Next sentence").click(click_count=4)
    expect(page.locator("#pager")).to_contain_text("5 of 10: I have 6")

    output, sentences = page.locator("#output"), page.locator("#output > p > span")
    sentences.nth(8).scroll_into_view_if_needed()
    assert (scrolled := output.evaluate("box => box.scrollTop")) > 0
    sentences.nth(8).click()
    settle(page)
    expect(figure(page, "links")).to_contain_text("10")
    press(page, "Next sentence")
    expect(page.get_by_role("button", name="Next sentence")).to_be_focused()
    sentences.nth(8).select_text()
    sentences.nth(8).dispatch_event("click")
    page.locator("#theme").click()
    resize(page, 1300)
    assert page.evaluate("String(getSelection())") == sentences.nth(8).inner_text()
    assert output.evaluate("box => box.scrollTop") >= scrolled
    expect(page.locator("#pager")).to_contain_text("10 of 10")
    assert [route for route, _ in asked] == ["translate"]

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == output.text_content()
    page.fill("#text", f"We lost. {TEXT}")
    expect(page.locator("#pager")).to_contain_text("1 of 2")


def test_every_view_explains_the_tokens_that_are_shown(page, post):
    """The stand-in shows a translation that no search would find, as a repair may."""
    reply = post("/trace", text=TEXT, target="Il possède un vélo.", points=[])
    [sentence] = reply["sentences"]
    pieces = [token["text"].removeprefix("▁") for token in sentence["target_tokens"]]
    page.route("**/translate", lambda route: route.fulfill(json=reply), times=1)

    def rows(name):
        return [row[0] for row in json.loads(download(page, name, "JSON"))["rows"]]

    visit(page, view="step", beam=4, step=2)
    assert rows("decoder-states") == pieces
    tab(page, "What if")
    expect(page.locator(".choices [aria-pressed=true] .word")).to_have_text(pieces)
    press(page, "Influence")
    influence = post("/influence", text=TEXT, target_ids=ids(sentence["target_tokens"]))["influence"]
    assert_draws(page, "influence", influence)
    maps = [figure(page, name).locator(".cell").first.bounding_box()["y"] for name in ("attention", "influence")]
    assert maps[0] == maps[1]
    press(page, "Change the attention")
    assert rows("attention-before") == pieces
    press(page, "Open the beam")
    expect(page.locator("#view")).to_contain_text("not this search's winner")
    tab(page, "With and without")
    assert rows("influence-in-en-fr") == pieces


def test_words_are_whole_in_the_users_case_and_in_every_export(page):
    visit(page, text=f"Hi, I don’t think the U.S. e-mail costs $1,250.50 at {URL}")
    words = ["Hi", ",", "I", "don’t", "think", "the", "U.S.", "e-mail", "costs", "$1,250.50", "at", URL, "</s>"]
    assert columns(page, "attention") == words
    assert URL in next(csv.reader(io.StringIO(download(page, "attention", "CSV").decode())))
    drawing = figure(page, "attention").locator("svg")
    frame, label = (each.bounding_box() for each in (drawing, drawing.locator("text[data-s]", has_text=URL)))
    assert frame["y"] <= label["y"] and label["x"] + label["width"] <= frame["x"] + frame["width"]


def test_a_tap_keeps_a_words_partners_in_view(page):
    page.set_viewport_size({"width": 390, "height": 700})
    visit(page)
    word = page.locator("#output .shaded").nth(3)
    word.tap()
    expect(page.locator(".peek")).to_be_in_viewport()
    expect(page.locator(".peek")).to_contain_text(f"“{word.inner_text()}” looked at")
    expect(figure(page, "links").locator("text.lit[data-s]")).not_to_have_count(0)


def test_experiments_show_the_users_own_words_and_can_be_undone(page):
    visit(page, view="whatif", text=f"He has a **red** car at {URL}.")
    expect(page.locator(".choices [aria-pressed=true]", has_text=URL)).to_have_count(1)
    lines, after = page.locator("#view .sentence"), []
    for step in (1, 2):
        page.get_by_role("group", name=f"Step {step}", exact=True).locator("[aria-pressed=false]").first.click()
        settle(page)
        after.append(lines.last.inner_text())
    expect(lines.first).to_have_text(page.locator("#output").inner_text())
    press(page, "Undo")
    assert lines.last.inner_text() == after[0] != after[1]

    press(page, "Open the beam")
    scores = values(page, "tr[data-value]")
    assert len(scores) > 1 and scores == sorted(scores, reverse=True)
    expect(page.locator("tr[data-value]").first).to_contain_text("winner")
    expect(page.locator("#view")).to_contain_text("parts from the runner-up at step")
    assert not re.search("[\ue000-\ue007]", page.locator("#view").text_content())

    press(page, "Force a reference")
    page.get_by_label("Reference").fill(reference := f"Voici {URL} ici.")
    press(page, "Score it")
    expect(lines).to_have_text(reference)
    expect(page.locator("tr[data-value] .word", has_text=URL)).to_have_count(1)


def test_a_small_model_offers_its_sentences_and_marks_unknown_words(page, client):
    page.goto("/#model=tutorial-attention&view=whatif&experiment=force")
    model = client.get("/models/tutorial-attention").json()
    samples = model["samples"]
    assert all(f"- {each}" in model["card"] for each in samples)
    expect(page.locator("#text")).to_have_value(samples[0])
    press(page, samples[1])
    expect(page.locator("#text")).to_have_value(samples[1])
    page.get_by_label("Reference").fill(reference := "Il est mon zorblou.")
    press(page, "Score it")
    expect(page.locator("#view .sentence")).to_have_text(reference)
    expect(page.locator("#view .problem")).to_contain_text("“zorblou”")
    assert "0.0%" not in page.locator("tr[data-value] .number").all_inner_texts()


def test_a_link_keeps_every_sheet_and_the_logits_sheet_ends_in_its_percentage(page, post):
    visit(page, view="step", model="lab", beam=6, step=1)
    for name in ("attention.weights", "output.logits"):
        page.locator(f"[data-point='{name}'] button").first.click()
    assert not page.url.endswith(".")
    page.reload()
    expect(page.locator(".operands")).to_have_count(2)
    expect(outcome := page.locator(".operands .outcome")).to_be_in_viewport()
    expect(page.locator("#beam")).to_have_value("6")
    best = post("/trace", text=TEXT, model="lab")["sentences"][0]["target_tokens"][1]["top"][0]
    assert float(outcome.get_attribute("data-value")) == pytest.approx(100 * math.exp(best["logprob"]), abs=0.01)


def test_the_theme_is_in_no_link_and_going_back_keeps_it(page):
    visit(page, text="42")
    expect(page.locator("#view")).to_contain_text("The network read none of this")
    tab(page, "What if")
    page.locator("#theme").click()
    page.go_back()
    expect(page.get_by_role("link", name="Translate", exact=True)).to_have_attribute("aria-current", "page")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    assert "dark" not in page.url
