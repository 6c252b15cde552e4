import csv
import functools
import io
import json
import math
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.page.browsing import (
    TEXT,
    assert_draws,
    columns,
    download,
    figure,
    ids,
    press,
    refusals,
    settle,
    values,
    visit,
)
from tests.support import write_pairs
from tools.server import serving
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.network.transformer.architecture import PRESET
from vitrail.model.network.transformer.positions import RelativeBias
from vitrail.model.text.vocabulary import END


def assert_operands_rebuild(page, at_least, tolerance):
    """In each card, a number of the last row: any head, position or prefix that is miscounted shows there."""
    expect(page.locator("[data-point='encoder.annotations']")).to_be_visible()
    pairs = page.locator("[data-point]:not([data-point='output.logits'])").evaluate_all(
        """cards => Promise.all(cards.map(async card => {
            const strip = card.querySelector("svg"), box = strip.getBoundingClientRect();
            const place = { clientX: box.left + 0.7 * box.width, clientY: box.bottom - 2 };
            strip.dispatchEvent(new MouseEvent("click", place));
            while (!card.querySelector(".result, .error")) await new Promise(requestAnimationFrame);
            const value = selector => Number(card.querySelector(selector)?.dataset.value);
            return [card.dataset.point, value(".result"), value("[aria-pressed=true]")];
        }))"""
    )
    assert len(pairs) >= at_least
    rebuilt, traced = ({pair[0]: pair[side] for pair in pairs} for side in (1, 2))
    assert rebuilt == pytest.approx(traced, abs=tolerance)


def assert_best_logit_is_rebuilt(page, client, model, text, step):
    best = page.locator("[data-point='output.logits']")
    best.locator("button").first.click()
    query = {"text": text, "model": model, "precision": "float32", "points": "output.logits"}
    logits = client.get("/trace", params=query).json()["sentences"][0]["tensors"]["output.logits"][step]
    assert float(best.locator(".result").get_attribute("data-value")) == pytest.approx(max(logits), abs=1e-3)


def test_translate(page, post, french):
    page.goto("/")
    expect(page.locator("#text")).not_to_have_value("")
    expect(page.locator("#output")).to_have_text(french(page.input_value("#text")))
    page.fill("#text", f"🎉 I am cold. {TEXT}")
    expect(page.locator("#output")).to_have_text(french(f"🎉 I am cold. {TEXT}"))
    press(page, "Next sentence")
    press(page, "Pieces")
    [sentence] = post("/translate", text=TEXT, include=["attention", "alignment"])["sentences"]
    assert_draws(page, "attention", sentence["attention"])
    doubts = page.locator("#output .current .shaded").evaluate_all(
        "all => all.map(each => Number(each.style.getPropertyValue('--doubt')))"
    )
    assert doubts == pytest.approx([1 - math.exp(token["logprob"]) for token in sentence["target_tokens"][:-1]])

    lit = figure(page, "links").locator("text.lit")
    written, attention = (
        [token["text"].strip("▁") for token in sentence["target_tokens"]],
        np.array(sentence["attention"]),
    )
    page.locator("#output").get_by_text(written[attention[:, 3].argmax()]).hover()
    expect(lit).to_have_text(["red", written[attention[:, 3].argmax()]])
    figure(page, "links").get_by_text("He", exact=True).focus()
    for _ in range(4):
        page.keyboard.press("ArrowRight")
    expect(lit.first).to_have_text("car")
    expect(page.locator("#output .lit").last).to_have_text(written[attention[:, 4].argmax()])

    press(page, "Word alignment")
    page.reload()
    settle(page)
    assert_draws(page, "word-alignment", sentence["alignment"]["weights"])


def test_words_merge_their_pieces(page):
    visit(page, text="The zorblewick is here.")
    table = json.loads(download(page, "attention", "JSON"))
    assert table["columns"] == ["", "The", "zorblewick", "is", "here", ".", "</s>"]
    assert [sum(row[1:]) for row in table["rows"]] == pytest.approx([1] * len(table["rows"]), abs=1e-4)


def test_words_are_the_users_own_where_the_network_read_others(page):
    visit(page, text="I have seventy-seven cats.")
    assert "seventy-seven" in columns(page, "attention")
    press(page, "Pieces")
    assert "seventy-seven" not in columns(page, "attention")


def test_step_through(page, post):
    asked = []
    page.on(
        "request", lambda request: request.url.endswith("/trace") and asked.append(request.post_data_json.get("steps"))
    )
    visit(page, view="step", step=2)
    press(page, "Next")
    assert asked == [None, "1:3", "2:4"]
    [sentence] = post("/trace", text=TEXT, precision="float32", points=["attention.*", "decoder.state"])["sentences"]
    assert values(figure(page, "the-network")) == pytest.approx(sentence["attention"][3], abs=1e-4)
    assert values(page, '[data-point="attention.scores"] button') == pytest.approx(
        sentence["tensors"]["attention.scores"][3], abs=1e-3
    )
    assert page.locator(".badge").all_inner_texts() == list("12234567")

    states = np.array(sentence["tensors"]["decoder.state"])
    np.testing.assert_allclose(
        [row[1:] for row in json.loads(download(page, "decoder-states", "JSON"))["rows"]], states, atol=1e-4
    )
    annotations = np.array([row[1:] for row in json.loads(download(page, "encoder-states", "JSON"))["rows"]])
    left, sizes, _ = np.linalg.svd(annotations - annotations.mean(0), full_matrices=False)
    drawn = [row[1:] for row in json.loads(download(page, "the-encoder-s-path", "JSON"))["rows"]]
    np.testing.assert_allclose(np.abs(drawn), np.abs(left[:, :2] * sizes[:2]), atol=0.02)

    page.get_by_role("button", name="Play").click()
    expect(page.locator(".player")).to_contain_text("step 6 of 6")
    expect(page.get_by_role("button", name="Play")).to_be_visible()


@pytest.mark.parametrize(
    ("model", "step"),
    [("en-fr", 2), ("random-tutorial-attention", 0), ("random-rnnencdec", 1), ("random-tutorial-plain", 1)],
)
def test_every_number_is_rebuilt_from_its_operands(page, client, model, step):
    visit(page, view="step", model=model, step=step, layer=1, text="red cat sun")
    expect(page.locator("[data-point='decoder.initial_state']")).to_be_visible()
    assert_operands_rebuild(page, at_least=14, tolerance=1e-3)
    assert_best_logit_is_rebuilt(page, client, model, "red cat sun", step)


def test_what_if(page, post):
    visit(page, view="whatif")
    post = functools.partial(post, precision="float32")
    [first, second, *_] = post("/trace", text=TEXT)["sentences"][0]["target_tokens"]
    page.get_by_role("group", name="Step 1").locator("button").nth(1).click()
    expect(page.locator("#view .sentence").last).to_have_text(
        post("/trace", text=TEXT, prefix_ids=[first["id"], second["top"][1]["id"]])["translation"]
    )

    press(page, "Force a reference")
    page.get_by_label("Reference").fill("Il a une voiture verte.")
    press(page, "Score it")
    [forced] = post("/trace", text=TEXT, target="Il a une voiture verte.")["sentences"]
    assert values(page, "tr[data-value]") == pytest.approx([token["logprob"] for token in forced["target_tokens"]])
    expect(page.locator("#view")).to_contain_text(forced["diagnosis"]["verdict"].replace("_", " "))

    press(page, "Change the attention")
    figure(page, "attention-before").locator('[data-t="4"][data-s="3"]').click()
    for name, change in (
        ("Mask", {"op": "mask", "positions": [3]}),
        ("Flatten", {"op": "uniform"}),
        ("Move all to", {"op": "set", "value": [0, 0, 0, 1, 0, 0, 0]}),
    ):
        press(page, name)
        [edited] = post("/trace", text=TEXT, edits=[{"point": "attention.weights", "step": 4, **change}])["sentences"]
        assert_draws(page, "attention-after", edited["attention"])

    press(page, "Open the beam")
    tree = post("/trace", text=TEXT, beam=4, alternatives=3, precision=None)["sentences"][0]["tree"]
    assert page.locator("[data-fate]").evaluate_all("all => all.map(each => each.dataset.fate)") == [
        node["fate"] for nodes in tree for node in nodes
    ]

    press(page, "Influence")
    assert_draws(page, "influence", post("/influence", text=TEXT)["influence"])


def test_with_and_without_attention(page, post, client):
    visit(page, view="compare", corpus="newstest2014.en,newstest2014.fr, bare")
    replies = [post("/influence", text=TEXT, model=model) for model in ("en-fr", "en-fr-fixed")]
    expect(page.locator("#view .sentence")).to_have_text([reply["translation"] for reply in replies])
    assert_draws(page, "influence-in-en-fr-fixed", replies[1]["influence"])
    assert values(figure(page, "influence-by-step")) == pytest.approx(
        [v for reply in replies for v in reply["source_influence"]], abs=1e-3
    )
    saved = [
        client.get(f"/models/{reply['model']}").json()["evaluation"]["newstest2014.en,newstest2014.fr, bare"]
        for reply in replies
    ]
    assert values(figure(page, "bleu-by-length")) == [
        group["bleu"] for report in saved for group in report["by_length"]
    ]


def test_users_text_stays_text_in_the_page_and_in_every_export(page):
    hostile = "<img src=x onerror=a()>"
    visit(page, text=f"Write {hostile} and @cmd here.")
    expect(page.locator("#output")).to_contain_text(hostile)
    expect(page.locator("main img")).to_have_count(0)
    assert hostile in list(ElementTree.fromstring(download(page, "attention", "SVG")).itertext())
    assert download(page, "attention", "PNG").startswith(b"\x89PNG")
    header = next(csv.reader(io.StringIO(download(page, "attention", "CSV").decode("utf-8-sig"))))
    assert {hostile, "'@cmd"} <= set(header)


def test_a_slow_reply_never_overwrites_a_newer_one(page, french):
    visit(page)
    held = []
    page.route(
        "**/translate", lambda route: held.append(route) if "cold" in route.request.post_data else route.continue_()
    )
    with page.expect_request("**/translate"):
        page.fill("#text", "I am cold.")
    expect(page.locator("#view")).to_have_attribute("aria-busy", "true")
    page.fill("#text", "It is raining.")
    expect(page.locator("#output")).to_have_text(french("It is raining."))
    held[0].continue_()
    page.wait_for_timeout(500)
    expect(page.locator("#output")).to_have_text(french("It is raining."))


def test_empty_and_error_states(page):
    visit(page, text="")
    expect(page.locator("#view")).to_contain_text("Type a sentence")
    visit(page, model="missing")
    expect(page.get_by_role("alert")).to_contain_text("no model “missing”")


@pytest.mark.parametrize("view", ["translate", "step", "whatif", "why", "compare", "training"])
def test_no_view_overflows_a_phone(page, view):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, view=view, text="The old man sold his white horse to a young farmer from the next village.")
    expect(page.get_by_role("alert")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") == 390


class TestFiles:
    def drag(self, page, target, *, files=(), text=None):
        """Through the browser's own handling of a drag, which a dispatched event would skip."""
        box, devtools = page.locator(target).bounding_box(), page.context.new_cdp_session(page)
        items = [{"mimeType": "text/plain", "data": text}] if text else []
        data = {"items": items, "files": list(map(str, files)), "dragOperationsMask": 1}
        place = {"x": box["x"] + box["width"] - 5, "y": box["y"] + 10}
        for kind in ("dragEnter", "dragOver", "drop"):
            devtools.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})

    def test_dropped_files_are_saved_and_disturb_nothing(self, page, client, tmp_path):
        notes, refused = tmp_path / "l'été 100%.md", tmp_path / "<b>.docx"
        for path in (notes, refused):
            path.write_text(f"# I am cold.\n\n{TEXT}\n")
        examples = json.dumps([{"source": TEXT, "target": "Il a une bagnole rouge."}])
        visit(page, beam=2)
        page.evaluate("pairs => localStorage.setItem('vitrail-corrections:en:fr', pairs)", examples)
        url, shown = page.url, page.query_selector("#output > *")
        with page.expect_download() as saving:
            self.drag(page, "#text", files=[refused, tmp_path, notes])

        def ask(path):
            form = {"beam": 2, "examples": examples}
            return client.post("/translate/file", files={"file": (path.name, path.read_bytes())}, data=form)

        assert saving.value.suggested_filename == "l'été 100%.fr.md"
        assert saving.value.path().read_bytes() == ask(notes).content
        assert b"bagnole" in saving.value.path().read_bytes()
        expect(page.locator("#files b")).to_have_text([refused.name, tmp_path.name, notes.name])
        expect(page.locator("#files .problem")).to_contain_text([ask(refused).json()["error"], "folder"])
        assert (page.url, page.input_value("#text"), shown.is_visible()) == (url, TEXT, True)
        assert page.locator("#invitation").is_hidden()
        self.drag(page, "#text", text=" I am cold.")
        expect(page.locator("#text")).to_have_value(f"{TEXT} I am cold.")
        assert refusals(page) == 1

    def test_chosen_files_take_turns_and_can_be_cancelled(self, page):
        held, statuses = [], page.locator("#files").get_by_role("status")
        page.route("**/translate/file", lambda route: held.append(route))
        visit(page, text="")
        with page.expect_file_chooser() as choosing:
            page.get_by_role("button", name="Translate a file").press("Enter")
        with page.expect_request("**/translate/file"):
            choosing.value.set_files([{"name": name, "mimeType": "text/plain", "buffer": b"Hi."} for name in "abc"])
        expect(statuses).to_have_text(["Translating…", "Waiting…", "Waiting…"])
        page.get_by_label("Cancel b").press("Enter")
        with page.expect_request("**/translate/file"):
            page.get_by_label("Cancel a").press("Enter")
        expect(statuses).to_have_text(["Cancelled.", "Cancelled.", "Translating…"])
        expect(page.get_by_label("Retry a")).to_be_focused()
        assert len(held) == 2

        warnings = {"Vitrail-Left-Out": "3,14", "Vitrail-Truncated": "true"}
        with page.expect_download():
            held[1].fulfill(
                body="Salut.", headers={"Content-Disposition": "attachment; filename*=UTF-8''c.fr"} | warnings
            )
        expect(statuses.last).to_contain_text(re.compile("Saved as c.fr.*lines 3, 14.*length limit"))


def test_the_page_asks_for_the_key_under_a_prefix_and_the_docs_load_offline(page, french):
    with serving("--root-path", "/mt", variables={"VITRAIL_API_KEY": "open"}) as server:
        page.goto(f"{server.url}/mt/")
        for key, refusal in (("“open”", "curly quote"), ("op\u200ben", "invisible space"), ("shut", "not accepted")):
            page.get_by_label("API key").fill(key)
            page.keyboard.press("Enter")
            expect(page.locator("#key")).to_contain_text(refusal)
        page.get_by_label("API key").fill("open")
        page.keyboard.press("Enter")
        expect(page.locator("#text")).to_be_focused()
        expect(page.locator("#text")).not_to_have_value("")
        expect(page.locator("#output")).to_have_text(french(page.input_value("#text")))
        page.get_by_role("link", name="API").click()
        expect(page.get_by_text("/translate/batch")).to_be_visible()
    assert refusals(page)


@pytest.fixture(scope="module")
def second_server(imported, tmp_path_factory):
    """With imported models and a memory."""
    folder = shutil.copytree(imported, tmp_path_factory.mktemp("page") / "models")
    shutil.copytree(folder / "marian", folder / "fr-en")
    config = folder / "fr-en/config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"languages": ["fr", "en"]}))
    memories = tmp_path_factory.mktemp("memories")
    write_pairs(memories / "past.tsv", TestMemory.PAST)
    with serving("--models", folder, "--memories", memories) as running:
        yield running


class TestMemory:
    """Each view is held to what the API says of the same memory and examples."""

    CORRECTED = "Il a une bagnole rouge."
    SIMILAR = "She has a blue car."
    PAST = ((TEXT, CORRECTED), ("She has a big dog.", "Elle a un gros toutou."))

    @pytest.fixture
    def server(self, second_server):
        return second_server

    @pytest.fixture
    def trace(self, server):
        def trace(**body):
            reply = server.client.post("/trace", json={"text": self.SIMILAR, "memory": "past", "points": []} | body)
            assert reply.status_code == 200, reply.text
            return reply.json()["sentences"][0]

        return trace

    def correct(self, page, translation):
        page.get_by_role("button", name="Correct this sentence").click()
        page.get_by_label("Your translation").fill(translation)
        page.keyboard.press("Enter")
        settle(page)
        expect(page.locator("#output .current")).to_have_text(translation)

    def test_a_correction_is_followed_kept_exported_and_deleted(self, page, tmp_path):
        visit(page)
        self.correct(page, "Il a un tacot rouge.")
        self.correct(page, self.CORRECTED)
        expect(page.locator("#confidence")).to_have_text("Exact match, from your correction")
        assert "bagnole" not in page.url

        hostile = ('Type <b> & "x" here.', 'Tapez <b> & "x" &amp; ]]> <img src=x> 🎉 ici.')
        visit(page, text=hostile[0])  # a fresh load
        self.correct(page, hostile[1])
        page.get_by_text("Your corrections (2)").click()
        expect(page.locator("#corrections .word")).to_have_text([*hostile, TEXT, self.CORRECTED])
        expect(page.locator("main b, main img")).to_have_count(0)
        with page.expect_download() as saving:
            page.get_by_role("button", name="Download as TMX").click()
        saving.value.save_as(saved := tmp_path / saving.value.suggested_filename)
        assert list(open_corpus(saved, ("en", "fr")).pairs) == [(TEXT, self.CORRECTED), hostile]

        page.fill("#text", self.SIMILAR)
        expect(page.locator("#output")).to_contain_text("bagnole")
        press(page, f"Delete {TEXT}")
        expect(page.locator("#output")).not_to_contain_text("bagnole")

    def test_nothing_typed_is_lost_and_only_the_newest_corrections_are_sent(self, page):
        visit(page)
        page.get_by_role("button", name="Correct this sentence").click()
        page.get_by_label("Your translation").fill(long := "x" * 5001)
        press(page, "Save")
        expect(page.locator(".editor")).to_contain_text("5,000 characters")
        page.evaluate(
            """async () => {
                const { correct } = await import("./web/core/corrections.js");
                const old = Array.from({ length: 1000 }, (_, n) => ({ source: `Old ${n}`, target: `Vieux ${n}` }));
                localStorage.setItem("vitrail-corrections:en:fr", JSON.stringify(old));
                correct(["en", "fr"], "New", "Neuf");
                correct(["fr", "en"], "Autre", "Other");
            }"""
        )
        page.route("**/translate", lambda route: route.fulfill(status=503, json={"error": "Busy."}), times=1)
        with page.expect_request("**/translate") as asking:
            page.fill("#text", "I am cold.")
        expect(page.get_by_role("alert")).to_have_text("Busy.")
        sent = [pair["source"] for pair in asking.value.post_data_json["examples"]]
        assert sent == [*(f"Old {n}" for n in range(1, 1000)), "New"]
        expect(page.locator("#corrections")).to_contain_text("(1,001)")
        page.locator("#theme").click()
        settle(page)
        expect(page.get_by_label("Your translation")).to_have_value(long)
        assert refusals(page) == 1

    def test_a_word_shows_the_pairs_behind_it(self, page, trace):
        page.set_viewport_size({"width": 390, "height": 800})
        visit(page, text=f"{self.SIMILAR} {TEXT}")
        page.get_by_label("Memory").select_option("past")
        settle(page)
        expect(page.locator("#output [data-exact]")).to_have_text(self.CORRECTED)
        sentence = trace()
        expect(page.locator("#confidence")).to_have_text(f"Confidence {sentence['confidence']:.2f}")

        words, behind = page.locator("#output .current .pick"), page.locator("#behind")
        words.first.focus()
        page.keyboard.press("ArrowRight")
        expect(behind.locator("h3")).to_contain_text(f"“{words.nth(1).inner_text()}”")
        word = page.locator("#output .current .swayed", has_text="bagnole")
        word.hover()
        steps = word.locator(".shaded").evaluate_all("all => all.map(each => Number(each.dataset.token))")
        pairs, tokens = sentence["examples"]["pairs"], [sentence["examples"]["tokens"][step] for step in steps]
        shares = [each["share"] for own in tokens for each in own["support"] if pairs[each["pair"]]["source"] == TEXT]
        assert values(behind)[0] == pytest.approx(sum(shares) / len(steps))
        expect(behind.locator("li").first).to_contain_text(self.CORRECTED)
        expect(behind).to_contain_text(f"alone would have written “{tokens[0]['alone'].strip('▁')}”")
        assert page.evaluate("document.documentElement.scrollWidth") == 390

    def test_the_views_explain_the_translation_that_is_shown(self, page, trace):
        mixed = trace(precision="float32", points=["memory.shares", "memory.weight"])
        written = ids(mixed["target_tokens"])
        step = next(i for i, token in enumerate(mixed["examples"]["tokens"]) if token["alone_id"] != written[i])
        visit(page, view="step", text=self.SIMILAR, memory="past", step=step)
        assert values(page, "[data-point='memory.shares'] td:last-child") == pytest.approx(
            mixed["tensors"]["memory.shares"][step], abs=1e-4
        )
        [weight] = values(page.locator("[data-point='memory.weight']"))
        network, memory, mixture = np.reshape(values(page.locator("[data-point='memory.mixture']")), (-1, 3)).T
        np.testing.assert_allclose((1 - weight) * network + weight * memory, mixture, atol=1e-4)
        alone = trace(precision="float32", memory=None, target_ids=written)["target_tokens"][step]["top"]
        expect(page.locator("[data-point='output.logits'] button")).to_have_text([t["text"].strip("▁") for t in alone])

        visit(page, view="whatif", memory="past")
        expect(page.locator("#view")).to_contain_text("exact match")
        pieces = [token["text"].removeprefix("▁") for token in trace(text=TEXT)["target_tokens"]]
        expect(page.locator(".choices [aria-pressed=true] .word")).to_have_text(pieces)
        press(page, "Influence")
        expect(page.locator("#view")).to_contain_text("the network alone")
        assert [row[0] for row in json.loads(download(page, "influence", "JSON"))["rows"]] == pieces


class TestTransformer:
    """Tiny random models. Their output is noise, so each view is held to what the API says."""

    TEXT = "red cat"

    @pytest.fixture
    def server(self, second_server):
        return second_server

    @pytest.fixture(autouse=True)
    def in_float32(self, page):
        """Compiling each model for int8 would take longer than all these tests."""
        page.add_init_script(
            """const send = fetch;
            window.fetch = (path, { body, ...rest }) =>
                send(path, { ...rest, body: body && JSON.stringify({ ...JSON.parse(body), precision: "float32" }) });"""
        )

    @pytest.fixture
    def trace(self, server):
        def trace(**body):
            reply = server.client.post("/trace", json={"text": self.TEXT, "model": "t5", "precision": "float32"} | body)
            assert reply.status_code == 200, reply.text
            return reply.json()["sentences"][0]

        return trace

    def visit(self, page, **state):
        visit(page, **{"text": self.TEXT, "model": "t5"} | state)
        expect(page.get_by_role("alert")).to_have_count(0)

    def test_any_head_of_any_layer_is_shown(self, page, trace):
        self.visit(page, weights="heads", unit="pieces")
        tensors = {name: np.array(each) for name, each in trace(points=["*_attention.weights"])["tensors"].items()}
        expect(figure(page, "all-heads").locator(".pick")).to_have_count(4 * (3 + 1))
        press(page, "Layer 3, head 1")
        assert_draws(page, "cross-attention-layer-3-head-1", tensors["decoder.layers.3.cross_attention.weights"][:, 1])
        press(page, "Decoder self-attention")
        page.get_by_label("Head", exact=True).select_option("mean")
        settle(page)
        mean = tensors["decoder.layers.3.self_attention.weights"].mean(1)
        assert_draws(page, "decoder-self-attention-layer-3-mean-of-the-heads", mean)
        press(page, "Encoder self-attention")
        press(page, "Layer 0, head 2")
        name = "encoder-self-attention-layer-0-head-2"
        assert_draws(page, name, tensors["encoder.layers.0.self_attention.weights"][2])
        press(page, "Words")
        assert columns(page, name) == ["[task prefix]", "red", "cat", "</s>"]

    @pytest.mark.parametrize(("model", "depth", "step"), [("t5", 1, 3), ("gated", 3, 0), ("marian", 0, 2)])
    def test_every_number_is_rebuilt_from_its_operands(self, page, server, model, depth, step):
        self.visit(page, view="step", model=model, depth=depth, head=1, step=step, layer=1)
        assert_operands_rebuild(page, at_least=44, tolerance=1e-4)
        assert_best_logit_is_rebuilt(page, server.client, model, self.TEXT, step)

    def test_the_diagram_follows_the_layer_and_the_head(self, page, trace):
        self.visit(page, view="step", step=2, head=2)
        press(page, "Open layer 0")
        tensors = trace(points=["decoder.layers.0.*.weights"])["tensors"]
        cross, own = (tensors[f"decoder.layers.0.{kind}_attention.weights"][2][2] for kind in ("cross", "self"))
        assert values(figure(page, "the-network")) == pytest.approx(cross + own[:3], abs=1e-4)
        assert values(page, '[data-point="decoder.layers.0.self_attention.weights"] button') == pytest.approx(own[:3])

        # At T5's real sizes, some distances lie on the very edge of a bucket.
        for both_ways, distances in ((True, range(-128, 129)), (False, range(-128, 1))):
            buckets = page.evaluate(
                """async ([distances, shape, bothWays]) => {
                    const { bucketOf } = await import("./web/views/transformer-operands.js");
                    return distances.map(distance => bucketOf(distance, shape, bothWays));
                }""",
                [list(distances), PRESET.model_dump(include={"buckets", "farthest"}), both_ways],
            )
            assert buckets == RelativeBias(PRESET, both_ways=both_ways).buckets[: len(distances)].tolist()

    def test_edits_reach_the_chosen_heads(self, page, trace):
        self.visit(page, view="whatif", experiment="edit", op="blank", position=1, step=1, depth=1, head=2)
        held = ids(trace()["target_tokens"])[:1]  # the steps before an edit stay as they are shown
        blanked = trace(edits=[{"point": "encoder.embedding", "op": "zero", "step": 1}])
        assert_draws(page, "attention-after", blanked["attention"])
        for button, name, change in (
            ("One layer or head", "decoder.layers.1.cross", {"op": "mask", "positions": [1], "step": 1}),
            ("Decoder self-attention", "decoder.layers.1.self", {"op": "set", "value": [0, 1], "step": 1}),
            ("Encoder self-attention", "encoder.layers.1.self", {"op": "mask", "positions": [1], "step": 1}),
            ("Every row", "encoder.layers.1.self", {"op": "mask", "positions": [1]}),
        ):
            press(page, button)
            point = f"{name}_attention.weights"
            edits = [{"point": point, "head": 2, **change}]
            edited = trace(points=[point], edits=edits, prefix_ids=held if "decoder" in point else None)
            weights = np.array(edited["tensors"][point])
            assert_draws(page, "attention-after", weights[2] if "encoder" in point else weights[:, 2])

    def test_three_acts(self, page, server, trace):
        self.visit(page, view="compare")
        expect(page.locator("#view section h3")).to_have_text(
            ["en-fr-fixed, without attention", "en-fr, with attention", "t5, with nothing but attention"]
        )
        shown = {"text": self.TEXT, "model": "t5", "target_ids": [*ids(trace()["target_tokens"])[:-1], END]}
        influence = server.client.post("/influence", json=shown).json()["influence"]
        np.testing.assert_allclose(values(figure(page, "influence-in-t5")), np.ravel(influence), atol=1e-4)
        expect(figure(page, "bleu-by-length")).to_contain_text("no saved scores for t5")

    def test_placeholders_and_repairs_are_shown(self, page, trace):
        text = "red bob@x.org"
        self.visit(page, text=text)
        assert columns(page, "attention") == ["red", "bob@x.org", "</s>"]
        repairs = trace(text=text)["repairs"]
        assert repairs
        expect(page.locator("#remarks")).to_contain_text("; ".join(repairs))

    def test_the_sample_is_in_the_models_language(self, page):
        # A random model would write on and on for a whole sample, and hold up the next test too.
        page.route("**/translate", lambda to: to.continue_(post_data=to.request.post_data_json | {"text": ""}))
        page.goto("/#view=training&model=fr-en")
        expect(page.locator("#view")).to_contain_text("was imported from")
        expect(page.get_by_label("French")).to_have_value(re.compile("^Ma sœur"))
        expect(page.locator("#target-language")).to_have_text("English")
        page.locator("#model").select_option("t5")
        expect(page.get_by_label("English")).to_have_value(re.compile("^My sister"))

    def test_the_other_views_work_and_fit_a_phone(self, page):
        page.set_viewport_size({"width": 390, "height": 800})
        self.visit(page, weights="heads", target="chat")
        for name in ("Word alignment", "Step through", "What if", "Force a reference", "Open the beam", "Influence"):
            before = page.query_selector("#view > *")
            page.get_by_text(name, exact=True).dispatch_event("click")
            before.wait_for_element_state("hidden")
            settle(page)
            assert page.get_by_role("alert").all_inner_texts() == [], name
            assert page.evaluate("document.documentElement.scrollWidth") == 390, name
