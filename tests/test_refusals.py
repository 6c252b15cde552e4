"""Refusing a request costs little, however much is wrong with it."""

import json
import re
import socket
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from fastapi import HTTPException
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from tools.server import serving
from vitrail.app import limits, parsing
from vitrail.app.routes import explanation, inspection, libretranslate, translation, units

MANY = 1000
FORM = "application/x-www-form-urlencoded"
LIBRE = "/libretranslate/translate"
REQUESTS = [
    translation.TranslateRequest,
    translation.BatchRequest,
    inspection.TraceRequest,
    inspection.TraceQuery,
    inspection.AlignRequest,
    explanation.InfluenceRequest,
    explanation.AttributionRequest,
    explanation.PatchingRequest,
    inspection.TraceBatchRequest,
    units.TopWordsRequest,
    units.TellingRequest,
    units.NearestRequest,
    libretranslate.TranslateFields,
]
UNKNOWN_KEYS = {f"k{number}": None for number in range(MANY)}


def edit(value):
    return {"text": "a", "edits": [{"point": "decoder.state", "op": "set", "value": value}]}


def errors(kind, fields):
    with pytest.raises(ValidationError) as refusal:
        kind.model_validate(fields)
    return refusal.value.error_count()


@pytest.mark.parametrize("kind", REQUESTS)
def test_no_field_gathers_an_error_for_each_item(kind):
    for bad in ([None] * 8, [None] * 200, [None] * MANY, [[None] * MANY] * 8, UNKNOWN_KEYS, [UNKNOWN_KEYS]):
        for name in kind.model_fields:
            assert errors(kind, {name: bad}) < 8, name
    assert errors(kind, UNKNOWN_KEYS) < 8


@pytest.mark.parametrize("name", ["value", "positions"])
@pytest.mark.parametrize("bad", [[None] * 500, [[None] * 500] * 8], ids=["flat", "rows"])
def test_nor_does_a_field_of_an_edit(name, bad):
    assert errors(inspection.TraceRequest, {"text": "a", "edits": [{"point": "a", "op": "set", name: bad}]}) <= 2


@pytest.fixture(scope="module")
def server():
    with serving() as running:
        yield running


BODIES = {
    "nulls": ("/trace", lambda: edit([None] * 900_000), 422, "edits.0.value: it must be"),
    "rows of nulls": ("/trace", lambda: edit([[None] * 5] * 190_000), 422, "edits.0.value: it must be"),
    "numbers": ("/trace", lambda: edit([0] * 2_500_000), 413, "values"),
    "lists": ("/trace", lambda: edit([[]] * 900_000), 413, "lists"),
    "keys": ("/translate", lambda: {"text": "a"} | dict.fromkeys(range(190_000)), 422, "0: this field is unknown"),
    "more keys": ("/translate", lambda: dict.fromkeys(range(500_000), 0), 413, "strings"),
    "glossary": ("/translate", lambda: {"text": "a", "glossary": dict.fromkeys(range(190_000))}, 422, "glossary.0"),
    "texts": (LIBRE, lambda: {"q": [None] * 900_000}, 400, "a list of 1 to 10,000 texts"),
    "fields": (LIBRE, lambda: b"&" * 7_000_000, 400, "fields"),
    "percent signs": (LIBRE, lambda: b"q=" + b"%" * 7_000_000, 400, "characters"),
    "escapes": (LIBRE, lambda: b"source=en&target=fr&q=" + b"%41" * 2_600_000, 400, "characters"),
    "query": ("/trace?" + "a&" * limits.MAX_FIELDS, dict, 413, "query string"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's peak memory from /proc")
@pytest.mark.parametrize("case", BODIES)
def test_a_refusal_names_its_cause_and_takes_little_memory(server, case):
    route, make, status, cause = BODIES[case]
    process, body = Path(f"/proc/{server.process.pid}"), make()

    def peak_megabytes():
        return int(re.search(r"VmHWM:\s+(\d+)", (process / "status").read_text())[1]) / 1000

    (process / "clear_refs").write_text("5")
    before = peak_megabytes()
    content, kind = (body, FORM) if isinstance(body, bytes) else (json.dumps(body), "application/json")
    reply = server.client.post(route, content=content, headers={"Content-Type": kind})
    assert (reply.status_code, cause in reply.json()["error"]) == (status, True), reply.text
    assert peak_megabytes() - before < 150


@pytest.mark.parametrize(("start", "unit"), [(b"", b"a"), (b" HTTP/1.1\r\n", b"a:b\r\n"), (b" HTTP/1.1\r\na: ", b"b")])
def test_an_endless_url_or_header_is_cut_off(server, start, unit):
    with socket.create_connection(("127.0.0.1", server.client.base_url.port), timeout=30) as connection:
        with suppress(ConnectionError):
            connection.sendall(b"GET /" + start + unit * (limits.MAX_HEAD_BYTES // len(unit)))
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


def test_marks_inside_strings_are_not_counted():
    fields = {"text": '[{:,"\\' * limits.MAX_JSON_VALUES, "model": "\\"}
    assert parsing._json(json.dumps(fields).encode()) == fields
    with pytest.raises(HTTPException, match="lists"):
        parsing._json(json.dumps(["\\", '"', [[]] * limits.MAX_JSON_PARTS]).encode())


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*"%=&+_ \r\n\t\0;a4é", "%41", "%c3%A9", "%E9", "%3D", "%25", "%26"])).map("".join))
def test_forms_are_read_as_the_standard_library_reads_them(form):
    assert parsing._urlencoded(form.encode()) == parse_qsl(form, keep_blank_values=True)


def test_a_form_may_hold_unescaped_accents_as_curl_sends_them(server):
    reply = server.client.post(LIBRE, content="q=Déjà 100%&source=fr&target=fr", headers={"Content-Type": FORM})
    assert reply.json() == {"translatedText": "Déjà 100%"}
