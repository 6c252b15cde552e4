import shutil
import time

import numpy as np
import pytest

from tests.page.browsing import TEXT
from tests.page.firefox import running

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
HOME = "\ue011"  # the key, as WebDriver names it


def downloaded(folder, pattern):
    for _ in range(300):
        if files := [path for path in folder.glob(pattern) if path.stat().st_size]:
            return files[0]
        time.sleep(0.1)
    pytest.fail(f"Firefox saved no {pattern}.")


@pytest.mark.skipif(PROGRAM is None, reason="needs firefox on PATH")
def test_the_main_flows_in_firefox(server, post, tmp_path):
    reply = post("/translate", text=TEXT, include=["attention"])
    with running(PROGRAM, tmp_path) as firefox:

        def assert_draws_attention():
            firefox.press("Pieces")
            drawn = firefox.all("[data-figure=attention] [data-value]", "Number(each.dataset.value)")
            np.testing.assert_allclose(drawn, np.ravel(reply["sentences"][0]["attention"]), atol=1e-3)

        def assert_shows(name):
            assert firefox.text(f"//*[@data-figure='{name}']")
            firefox.settle()
            assert firefox.all("[role=alert]") == []

        firefox.visit(f"{server.url}/#text=")
        firefox.type("//*[@id='text']", TEXT)
        firefox.text("//*[@data-figure='links']//*[@data-s][. = '.']")
        assert firefox.all("#output") == [reply["translation"]]
        assert_draws_attention()
        firefox.press("PNG")
        assert downloaded(tmp_path, "*.png").read_bytes().startswith(b"\x89PNG")
        firefox.press("Save as HTML")
        saved = downloaded(tmp_path, "*.html")

        firefox.press("Step through")
        assert_shows("the-network")
        firefox.press("What if")
        firefox.press("Force a reference")
        firefox.type("//form//input[@class='word']", "Il a un vélo.\ue007")
        assert_shows("attention-forced")
        firefox.press("With and without")
        assert_shows("influence-by-step")
        firefox.press("Training")
        firefox.type("//*[@aria-label='Snapshot']", HOME)
        assert_shows("lab-epoch-0")

        firefox.visit(saved.as_uri())
        assert_draws_attention()
        firefox.press("Step through")
        assert_shows("the-network")
