import os
from urllib.error import HTTPError

import httpx
import pytest
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI

from tools.server import serving

ROUTE = "/libretranslate/translate"
FIELDS = {"q": "I am cold.", "source": "en", "target": "fr"}


def test_libretranslatepy(server, french):
    api = LibreTranslateAPI(f"{server.url}/libretranslate")
    assert api.translate("I am cold.\nIt is raining.", "en", "fr") == french("I am cold.\nIt is raining.")
    assert api.translate("red cat", "en", "xx") == "nu ka"
    assert {"code": "en", "name": "English", "targets": ["fr", "xx"]} in api.languages()
    for text, language in (("Il fait très froid ce matin.", "fr"), ("It is very cold this morning.", "en")):
        best = api.detect(text)[0]
        assert (best["language"], best["confidence"] > 80) == (language, True)
    with pytest.raises(HTTPError, match="400") as refusal:
        api.translate("I am cold.")
    assert "from 'en' to 'es'" in refusal.value.read().decode()


@pytest.mark.parametrize("source", ["en", "auto"])
def test_deep_translator(server, french, source):
    translator = LibreTranslator(source=source, target="fr", api_key="any", custom_url=f"{server.url}/libretranslate/")
    assert translator.translate_batch(["I am cold.", "It is raining."]) == [
        french("I am cold."),
        french("It is raining."),
    ]


def test_every_encoding_gives_the_same_reply(client, french):
    replies = [
        client.post(ROUTE, json=FIELDS | {"format": "", "unknown": 1, "alternatives": -1}),
        client.post(ROUTE, data=FIELDS | {"source": "EN", "alternatives": "0"}),
        client.post(ROUTE, files={name: (None, value) for name, value in FIELDS.items()}),
        client.post(f"{ROUTE}?q=I+am+cold.&q=No", data=FIELDS | {"q": "No"}),
    ]
    assert [reply.json() for reply in replies] == [{"translatedText": french("I am cold.")}] * 4


def test_lists_detection_alternatives_and_html(client, french):
    reply = client.post(
        ROUTE, json={"q": ["He has a red car. I am cold.", ""], "source": "auto", "target": "fr", "alternatives": 2}
    ).json()
    assert reply["translatedText"] == [french("He has a red car. I am cold.", alternatives=2), ""]
    assert [each["language"] for each in reply["detectedLanguage"]] == ["en", "en"]
    assert [len(set(each) - set(reply["translatedText"])) for each in reply["alternatives"]] == [2, 0]
    reply = client.post(ROUTE, json=FIELDS | {"q": "<b>I am cold.</b>", "format": "html", "alternatives": 1}).json()
    assert reply == {"translatedText": f"<b>{french('I am cold.')}</b>", "alternatives": []}


@pytest.mark.parametrize(("text", "language"), [("🎉 🎉", "en"), ("Nous sommes déjà arrivés à la maison.", "fr")])
def test_auto_echoes_what_needs_no_translation(client, text, language):
    reply = client.post(ROUTE, json=FIELDS | {"q": text, "source": "auto"}).json()
    assert (reply["translatedText"], reply["detectedLanguage"]["language"]) == (text, language)


@pytest.mark.parametrize(
    "change",
    [
        {"q": ""},
        {"q": []},
        {"q": 3},
        {"target": None},
        {"source": "en-US"},
        {"source": "fr", "target": "en"},
        {"format": "pdf"},
        {"alternatives": "x"},
        {"q": "a" * 600_000},
    ],
    ids=lambda change: str(change)[:30],
)
def test_every_refusal_is_a_400(client, change):
    reply = client.post(ROUTE, json=FIELDS | change)
    assert (reply.status_code, list(reply.json())) == (400, ["error"])


def test_auto_judges_each_item_of_a_list(client, french):
    items = ["Nous avons reçu votre lettre hier soir, et nous vous en remercions.", "The door of the house is open."]
    reply = client.post(ROUTE, json=FIELDS | {"q": items, "source": "auto"}).json()
    assert reply["translatedText"] == [items[0], french(items[1])]
    assert [each["language"] for each in reply["detectedLanguage"]] == ["fr", "en"]


def test_a_file_can_be_fetched_from_any_worker_until_it_expires(french, tmp_path):
    with serving("--workers", "2", "--downloads", tmp_path, variables={"VITRAIL_API_KEY": "k"}) as server:
        upload = {"files": {"file": ("a b.txt", b"I am cold.\n")}, "data": {"source": "auto", "target": "fr"}}
        assert server.client.post("/libretranslate/translate_file", **upload).status_code == 400
        url = server.client.post("/libretranslate/translate_file?api_key=k", **upload).json()["translatedFileUrl"]
        assert {httpx.get(url, trust_env=False, verify=False).text for _ in range(6)} == {french("I am cold.\n")}
        [kept] = tmp_path.iterdir()
        assert server.client.get(url.replace(kept.name, "0" * 32)).status_code == 404
        os.utime(kept, (0, 0))
        assert server.client.get(url).status_code == 404
        server.client.post("/libretranslate/translate_file?api_key=k", **upload)
        assert not kept.exists()


def test_what_dialect_asks_before_it_connects(client):
    spec, settings = (client.get(f"/libretranslate/{route}").json() for route in ("spec", "frontend/settings"))
    assert (spec["info"]["title"], "/translate_file" in spec["paths"]) == ("LibreTranslate", True)
    assert (settings["keyRequired"], settings["language"]["target"]) == (False, {"code": "fr", "name": "French"})
    assert client.get("/libretranslate/health").json() == {"status": "ok"}
    assert client.post(ROUTE, json=FIELDS | {"q": 3}).json()["error"].startswith("Invalid request: q: give a text")
