"""Training and With and without, while models come, go and change on the disk."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.page.browsing import assert_draws, figure, ids, press, refusals, settle, values, visit

SOURCE = "red cat sun"


@pytest.fixture
def copy(models):
    """Copies the toy model, or its twin, under a name that is gone again after the test."""
    made = []

    def copy(name):
        made.append(models / name)
        return shutil.copytree(models / ("toy-fixed" if name.endswith("-fixed") else "toy"), models / name)

    yield copy
    for folder in made:
        shutil.rmtree(folder, ignore_errors=True)


def look_again(page):
    """As when the user comes back to the window."""
    page.evaluate("dispatchEvent(new Event('focus'))")


def test_training_opens_on_the_lab_and_the_slider_marks_its_place(page, post, client):
    page.set_viewport_size({"width": 1366, "height": 768})
    lab = client.get("/models/lab").json()
    visit(page, text="My own words.")
    page.get_by_role("link", name="Training").click()
    expect(page.locator("#text")).to_have_value(lab["samples"][0])
    shown = ids(post("/translate", text=lab["samples"][0], model="lab")["sentences"][0]["target_tokens"])
    shares = {record["epoch"]: record["alignment"] for record in lab["history"]}
    for place in (0, 3):
        epoch = lab["snapshots"][place]
        page.get_by_label("Snapshot").fill(str(place))
        settle(page)
        [traced] = post("/trace", text=lab["samples"][0], model=f"lab@{epoch}", target_ids=shown)["sentences"]
        assert_draws(page, f"lab-epoch-{epoch}", traced["attention"])
        marks = figure(page, "loss").locator("[data-mark]")
        assert marks.evaluate_all("all => all.map(each => Number(each.dataset.mark))") == [lab["kept_epoch"], epoch]
        stated = float(figure(page, "alignment").locator("b").inner_text().removesuffix("%"))
        assert stated == pytest.approx(100 * shares[epoch], abs=0.5)
    assert values(figure(page, "alignment")) == list(shares.values())
    for part in (page.get_by_label("Snapshot"), figure(page, "loss").locator("svg")):
        expect(part).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Translate", exact=True).click()
    expect(page.locator("#text")).to_have_value("My own words.")


def test_the_tutorial_models_say_what_they_cannot_show(page):
    page.goto("/#view=training&model=tutorial-attention&epoch=10")
    expect(page.locator(".stop")).to_have_text("epoch 10")
    expect(page.locator("#view")).to_contain_text("need not align")
    page.get_by_role("link", name="With and without").click()
    expect(page.locator("#view")).to_contain_text("no curve by length")
    page.locator("#view").get_by_role("link", name="lab").click()
    expect(figure(page, "bleu-by-length")).to_contain_text("lab-fixed")


def test_a_run_appears_and_is_followed_without_moving_the_user(page, post, client, copy):
    page.clock.install()
    visit(page, view="training", model="running", text=SOURCE)
    expect(page.get_by_role("alert")).to_contain_text("no model “running”")
    folder = copy("running")
    page.clock.fast_forward(3000)
    history = client.get("/models/running").json()["history"]
    expect(figure(page, "loss")).to_be_visible()
    assert values(figure(page, "loss")) == [record[field] for field in ("loss", "dev_loss") for record in history]

    page.get_by_label("Snapshot").fill("1")
    settle(page)
    recipe, before = page.locator("article pre"), page.locator("#output").inner_text()
    recipe.evaluate("box => box.scrollTo(0, 60)")
    slider = page.get_by_label("Snapshot").element_handle()
    slider.hover()
    page.mouse.down()
    with (folder / "metrics.jsonl").open("a") as file:
        print(json.dumps(history[-1] | {"epoch": 99}), file=file)
    shutil.copy(folder / "snapshots/1.safetensors", folder / "next")
    (folder / "next").replace(folder / "model.safetensors")
    page.clock.fast_forward(3000)
    expect(page.locator("#output")).to_have_text(post("/translate", text=SOURCE, model="running")["translation"])
    assert slider.is_visible()  # the one that is being dragged
    page.mouse.up()
    expect(figure(page, "loss").locator("circle")).to_have_count(2 * len(history) + 2)
    assert page.locator("#output").inner_text() != before
    assert (page.locator(".stop").inner_text(), recipe.evaluate("box => box.scrollTop")) == ("epoch 4", 60)


def test_a_damaged_file_takes_only_its_panel_and_a_removed_model_says_so(page, copy):
    folder = copy("frail")
    (folder / "README.md").write_bytes(b"\xff\xfe")
    visit(page, view="training", model="frail", text=SOURCE)
    expect(page.get_by_role("alert")).to_contain_text("README.md")
    expect(figure(page, "loss")).to_be_visible()

    (folder / "README.md").write_text("# Mended")
    (folder / "metrics.jsonl").write_text('{"epoch": 1, "lo')
    look_again(page)
    expect(page.get_by_role("alert")).to_contain_text("metrics.jsonl")
    expect(page.locator("article")).to_have_text("Mended")
    expect(figure(page, "frail")).to_be_visible()

    shutil.rmtree(folder)
    look_again(page)
    expect(page.get_by_role("alert")).to_contain_text("no model “frail”")
    page.locator("#model").select_option("en-fr")
    expect(page.locator("#view")).to_contain_text("began with weights that were trained already")
    refusals(page)


def test_scores_are_of_these_weights_and_one_test_set_and_a_broken_twin_stays_in_its_place(page, client, copy):
    folders = [copy(name) for name in ("pair", "pair-fixed")]

    def save(folder, *bleus, revision=None):
        revision = revision or client.get(f"/models/{folder.name}").json()["revision"]
        scores = {
            f"test.tsv ({bleu})": {
                "revision": revision,
                "test_set": str(bleu),
                "by_length": [{"words": "1-10", "bleu": bleu, "interval": [bleu - 2, bleu + 2]}],
            }
            for bleu in bleus
        }
        (folder / "evaluation.json").write_text(json.dumps(scores))

    save(folders[0], 10, 20)
    save(folders[1], 20, 30)
    visit(page, view="compare", model="pair", text=SOURCE)
    assert values(figure(page, "bleu-by-length")) == [20, 20]
    assert figure(page, "bleu-by-length").locator("[data-interval]").count() == 2

    save(folders[1], 20, revision="older")
    look_again(page)
    expect(page.locator("#view")).to_contain_text("scores for pair-fixed are of its older weights")

    (folders[1] / "model.safetensors").write_bytes(b"damaged")
    look_again(page)
    expect(page.get_by_role("alert")).to_contain_text("pair-fixed")
    expect(page.get_by_label("Compare pair with")).to_have_value("pair-fixed")
    expect(figure(page, "influence-in-pair")).to_be_visible()


def test_a_sentence_that_was_split_can_be_compared_whole(page, post):
    text = " and ".join(["the black cat sees a white house"] * 7) + "."
    visit(page, view="compare", model="lab", text=text)
    press(page, "Read the text as one sentence")
    whole = [post("/translate", text=text, model=name, bare=True)["translation"] for name in ("lab", "lab-fixed")]
    expect(page.locator("#view .sentence")).to_have_text(whole)
    expect(page.get_by_label("Bare")).to_be_checked()
