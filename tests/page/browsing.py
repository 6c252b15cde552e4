"""What a user does on the page, and what can be read off it."""

import json
from urllib.parse import urlencode

import numpy as np

TEXT = "He has a red car."
SETTLED = """async () => {
    const deadline = Date.now() + 30000;
    while (!document.querySelector("#view > *")?.checkVisibility() || document.querySelector("[aria-busy]")) {
        if (Date.now() > deadline) throw new Error("The page did not settle.");
        await new Promise(resolve => setTimeout(resolve, 15));
    }
}"""


def settle(page):
    """It polls in the page, since `expect` soon waits up to a second between looks."""
    page.evaluate(SETTLED)


def visit(page, **state):
    page.goto("about:blank")
    page.goto("/#" + urlencode({"text": TEXT} | state))
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def values(scope, selector="[data-value]"):
    return scope.locator(selector).evaluate_all("all => all.map(each => Number(each.dataset.value))")


def figure(page, name):
    return page.locator(f'[data-figure="{name}"]')


def assert_draws(page, name, matrix):
    drawn = figure(page, name)
    np.testing.assert_allclose(values(drawn), np.ravel(matrix), atol=1e-4)
    shades = drawn.locator(".cell").evaluate_all("all => all.map(each => Number(each.getAttribute('fill-opacity')))")
    assert np.corrcoef(shades, np.ravel(matrix))[0, 1] > 0.999


def download(page, name, kind):
    with page.expect_download() as saving:
        figure(page, name).get_by_text(kind, exact=True).click()
    return saving.value.path().read_bytes()


def columns(page, name):
    return json.loads(download(page, name, "JSON"))["columns"][1:]


def refusals(page):
    """Take the failed requests out of the page's complaints, for a test that caused them, and count them."""
    count = len(page.complaints)
    page.complaints[:] = [each for each in page.complaints if not each.startswith("Failed to load resource")]
    return count - len(page.complaints)


def posts(page):
    """A list that gains the route and the body of each POST from now on."""
    asked = []
    page.on(
        "request",
        lambda request: request.post_data and asked.append((request.url.rpartition("/")[2], request.post_data_json)),
    )
    return asked


def resize(page, width):
    """And wait until the view is drawn again."""
    before = page.query_selector("#view > *")
    page.set_viewport_size({"width": width, "height": 900})
    page.wait_for_function("before => !before.isConnected", arg=before)
    settle(page)


def ids(tokens):
    return [token["id"] for token in tokens]
