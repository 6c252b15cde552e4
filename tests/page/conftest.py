import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import program

_LOCAL = ("http://127.0.0.1:", "file:", "null/")

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-background-networking"])


@pytest.fixture
def page(browser, server):
    """An error in its console fails the test, and so does a request that leaves the machine."""
    page = browser.new_page(base_url=server.url, viewport={"width": 1440, "height": 900}, has_touch=True)
    page.complaints = []
    page.on("console", lambda message: message.type == "error" and page.complaints.append(message.text))
    page.on("pageerror", lambda error: page.complaints.append(str(error)))
    page.on(
        "request",
        lambda request: request.url.removeprefix("blob:").startswith(_LOCAL) or page.complaints.append(request.url),
    )
    yield page
    complaints = list(page.complaints)
    page.close()
    assert complaints == []
