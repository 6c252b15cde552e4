"""A service that hangs, fails or cuts a reply. Its stand-in takes over one route, and the real one answers the rest."""

import pytest
from playwright.sync_api import expect

from tests.page.browsing import TEXT, figure, press, refusals, resize, settle, visit

OTHER = "I am cold."
FAULTS = {
    "is down": lambda route: route.abort("connectionrefused"),
    "is busy": lambda route: route.fulfill(status=503, json={"error": "Busy."}),
    "fails": lambda route: route.fulfill(status=500, body="<h1>Internal error</h1>"),
    "cuts": lambda route: route.fulfill(content_type="application/json", body=route.fetch().body()[:-40]),
    "hangs": lambda route: None,
}


def stand_in(page, route, fault):
    page.route(f"**/{route}", FAULTS[fault])


def test_a_failed_translation_says_why_leaves_no_stale_french_and_can_be_tried_again(page, french):
    page.clock.install()
    visit(page)
    for fault, message in (("fails", "answered 500"), ("cuts", "cut short"), ("hangs", "no answer in 30 seconds")):
        stand_in(page, "translate", fault)
        with page.expect_request("**/translate"):
            page.fill("#text", text := f"It {fault}.")
        if fault == "hangs":
            expect(page.locator("#output .sentence")).to_be_hidden()
            page.clock.fast_forward(31_000)
        settle(page)
        expect(page.get_by_role("alert")).to_contain_text(message)
        assert page.locator("#output .sentence, figure").count() == 0
        page.unroute("**/translate")
        press(page, "Try again")
        expect(page.locator("#output")).to_have_text(french(text))
        expect(figure(page, "links")).to_contain_text(fault)
    assert refusals(page) == 1


def test_the_page_outlasts_a_stopped_service(page, french):
    page.clock.install()
    visit(page)
    figures = page.locator("figure").count()
    stand_in(page, "*", "is down")
    page.locator("#theme").click()
    resize(page, 1100)
    assert (page.locator("figure").count(), page.get_by_role("alert").count()) == (figures, 0)

    page.fill("#text", OTHER)
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.unroute("**/*")
    page.clock.fast_forward(3000)
    expect(page.locator("#output")).to_have_text(french(OTHER))
    expect(figure(page, "links")).to_contain_text("cold")
    assert refusals(page)


@pytest.mark.parametrize(
    ("route", "lost", "kept"),
    [("influence", "influence-by-step", "bleu-by-length"), ("models/lab-fixed", "bleu-by-length", "influence-by-step")],
)
def test_a_failed_request_takes_only_its_panels(page, route, lost, kept):
    stand_in(page, route, "cuts")
    visit(page, view="compare", model="lab")
    assert [figure(page, name).count() for name in (lost, kept)] == [0, 1]
    assert page.locator("#view .sentence").count() == 2
    page.unroute(f"**/{route}")
    page.get_by_role("button", name="Try again").first.click()
    expect(figure(page, lost)).to_be_visible()


def test_a_hanging_request_holds_up_only_its_panels(page):
    stand_in(page, "influence", "hangs")
    page.goto("/#view=compare&model=lab")
    expect(figure(page, "bleu-by-length")).to_be_visible()
    expect(page.locator("#view .sentence")).to_have_count(2)
    page.get_by_role("link", name="Translate", exact=True).click()
    expect(figure(page, "links")).to_be_visible()
    settle(page)


def test_a_reference_outlasts_a_redraw_and_a_failure_but_not_its_source(page):
    visit(page, view="whatif", experiment="force", text=f"{TEXT} {OTHER}")
    reference = page.get_by_label("Reference")
    reference.fill(typed := "Il a une bagnole")
    resize(page, 1100)
    expect(reference).to_have_value(typed)
    expect(reference).to_be_focused()

    stand_in(page, "trace", "is busy")
    press(page, "Score it")
    expect(page.get_by_role("alert")).to_have_text("Busy.")
    expect(reference).to_have_value(typed)
    page.unroute("**/trace")
    press(page, "Score it")
    expect(page.locator("#view")).to_contain_text("The least likely word is")

    press(page, "Next sentence")
    expect(reference).to_have_value("")
    assert page.locator("tr[data-value]").count() == 0
    assert refusals(page)
