import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from tests.support import ROOT, save_random_model, vitrail
from tools.server import serving
from vitrail.app import limits
from vitrail.model.machine import cpu_count

DOCUMENT = "The committee approved the new European programme for small farmers in March.\n"


def requests_in_flight(client):
    return float(re.search(r"^vitrail_requests_in_flight (\S+)", client.get("/metrics").text, re.M)[1]) - 1


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def send_and_hold(server, body, route="/translate"):
    """A request whose client the test can cut off."""
    content = json.dumps(body).encode()
    connection = socket.create_connection(("127.0.0.1", server.client.base_url.port))
    connection.sendall(f"POST {route} HTTP/1.1\r\nHost: x\r\nContent-Length: {len(content)}\r\n\r\n".encode() + content)
    return connection


def test_the_reply_follows_the_contract(post, french):
    reply = post("/translate", text="I am cold.")
    assert (reply["model"], reply["precision"], reply["translation"]) == ("en-fr", "int8", french("I am cold."))
    [sentence] = reply["sentences"]
    assert (sentence["source_span"], sentence["target_span"]) == ([0, 10], [0, len(reply["translation"])])
    assert sentence["source_tokens"][0] == {"text": "▁I", "id": 322, "span": [0, 1]}
    assert sentence["target_tokens"][-1]["span"] is None
    assert sentence["logprob"] == pytest.approx(sum(token["logprob"] for token in sentence["target_tokens"]))
    assert [sum(row) for row in sentence["attention"]] == pytest.approx([1] * len(sentence["target_tokens"]), abs=1e-5)
    assert "sentences" not in post("/translate", text="I am cold.", include=[])
    assert post("/translate", text="I am cold.", model="en-fr-fixed")["sentences"][0]["attention"] is None
    assert post("/translate", text="I am cold.", model="tutorial-plain")["precision"] == "float32"
    assert post("/translate/batch", texts=[]) == {"results": []}


@pytest.mark.parametrize(
    ("route", "body", "status", "cause"),
    [
        ("/translate", b"{", 422, "not valid JSON"),
        ("/translate", b"", 422, "required"),
        ("/translate", b"[]", 422, "request body"),
        ("/translate", b'{"text": "\\ud800"}', 422, "surrogate"),
        ("/translate", b'{"text": "\xff"}', 422, "not valid JSON"),
        ("/translate", b"[" * 100_000, 422, "not valid JSON"),
        ("/translate", {"text": 3}, 422, "text"),
        ("/translate", {"text": "a", "bean": 2}, 422, "bean: this field is unknown"),
        ("/translate", {"text": "a", "beam": 17}, 422, "beam"),
        ("/translate", {"text": "a", "alternatives": 99}, 422, "alternatives"),
        ("/translate", {"text": "a", "model": "nope"}, 404, "the models are en-fr"),
        ("/translate", {"text": "a", "model": "en-fr@3"}, 404, "no snapshot 3"),
        ("/translate", {"text": "a", "model": "../artifacts/en-fr"}, 404, "no model"),
        ("/translate", {"text": "a", "model": str(ROOT / "artifacts/en-fr")}, 404, "no model"),
        ("/translate", {"text": "a", "model": "\0" + "x" * 280}, 404, "no model"),
        ("/translate", {"text": "a" * (limits.MAX_CHARACTERS + 1)}, 413, "characters"),
        ("/translate", {"text": "a\n" * (limits.MAX_SENTENCES + 1)}, 413, "sentences"),
        ("/translate", {"text": DOCUMENT * 500, "include": ["states"]}, 413, "numbers"),
        ("/translate", b" " * (limits.MAX_BODY_BYTES + 1), 413, "body"),
        ("/translate/batch", {"texts": [""] * (limits.MAX_TEXTS + 1)}, 413, "texts"),
        ("/trace", {"text": "cat " * 600, "prefix": "a"}, 413, "tokens"),
        ("/trace", {"text": "***", "target": "a"}, 422, "no words"),
        ("/align", {"source": "cat " * 600, "target": "a"}, 413, "tokens"),
        ("/influence", {"text": "cat " * 200}, 413, "tokens"),
        ("/nowhere", {}, 404, "Not Found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_one_sentence(client, route, body, status, cause):
    reply = client.post(route, content=body if isinstance(body, bytes) else json.dumps(body))
    assert (reply.status_code, list(reply.json())) == (status, ["error"])
    assert cause in reply.json()["error"]


def test_a_body_of_unstated_length_is_limited_too(client):
    assert client.post("/translate", content=(b" " * 100_000 for _ in range(81))).status_code == 413


def test_concurrent_and_batched_replies_equal_serial_ones(post):
    texts = [
        f"{'The old man ' * (n % 3)}We sold {n * 37} red apples{' in the north' * (n % 5)}. Why?" for n in range(24)
    ]
    requests = [{"text": text, "beam": 1 + n % 2} for n, text in enumerate(texts)]
    serial = [post("/translate", **request) for request in requests]
    with ThreadPoolExecutor(24) as pool:
        assert list(pool.map(lambda request: post("/translate", **request), requests)) == serial
    assert post("/translate/batch", texts=texts[::2])["results"] == serial[::2]


def test_a_long_document_goes_through_gzipped_while_short_requests_are_served(client, post):
    with ThreadPoolExecutor() as pool:
        long = pool.submit(client.post, "/translate", json={"text": DOCUMENT * 1300})
        wait_for(lambda: requests_in_flight(client) == 1)
        for _ in range(5):
            post("/translate", text="I am cold.")
        assert not long.done()
    assert len(DOCUMENT * 1300) > 100_000
    assert long.result().headers["content-encoding"] == "gzip"
    assert long.result().json()["translation"] == post("/translate", text=DOCUMENT)["translation"] * 1300


@pytest.mark.skipif(sys.platform != "linux", reason="reads the server's processor time from /proc")
@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/influence", {"text": "red cat " * 70, "target": "un chat " * 75}),
        ("/attribute", {"text": "red cat " * 70, "target": "un chat " * 75, "step": 149, "method": "occlusion"}),
        ("/patch", {"text": "red cat " * 39, "other": "a dog " * 39, "target": "un chat " * 39, "step": 77}),
    ],
)
def test_a_tool_on_every_worker_lets_short_requests_by_and_stops_when_its_clients_leave(
    server, client, post, route, body
):
    def ticks_in_a_moment():
        def ticks():
            return int(Path(f"/proc/{server.process.pid}/stat").read_text().split()[13])

        before = ticks()
        time.sleep(0.3)
        return ticks() - before

    post("/influence", text="Load the torch network.")
    held = [send_and_hold(server, body, route) for _ in range(min(8, cpu_count()))]
    wait_for(lambda: requests_in_flight(client) == len(held) and ticks_in_a_moment())
    for _ in range(5):
        post("/translate", text="Thanks")
    assert requests_in_flight(client) == len(held)
    for connection in held:
        connection.close()
    assert not all(ticks_in_a_moment() for _ in range(10))


def test_a_full_queue_says_to_retry_and_empties_when_its_clients_leave(server, client):
    held = [send_and_hold(server, {"text": DOCUMENT * 1000, "beam": 16}) for _ in range(4)]
    wait_for(lambda: client.post("/translate", json={"text": "Hi"}).status_code == 503)
    assert client.post("/translate", json={"text": "Hi"}).headers["retry-after"].isdigit()
    assert client.get("/health").json() == {"status": "ok"}
    for connection in held:
        connection.close()
    wait_for(lambda: requests_in_flight(client) == 0)
    assert client.post("/translate", json={"text": "Hi"}).status_code == 200


def test_users_text_stays_out_of_logs_and_metrics(server, client):
    client.get("/trace", params={"text": "zebrasecret"})
    client.post("/libretranslate/translate?q=zebrasecret&source=en&target=fr")
    client.post("/translate", json={"text": "zebrasecret", "zebrasecret": 1})
    client.get("/zebrasecret")
    client.get("/models/zebrasecret")
    log, metrics = server.log.read_text(), client.get("/metrics").text
    assert "/libretranslate/translate 200" in log
    assert 'route="/models/{name}",status="404"' in metrics
    assert "zebrasecret" not in log + metrics


def test_folders_are_picked_up_replaced_and_reported_without_a_restart(client, post, models):
    def revision(name):
        return post("/translate", text="red cat", model=name)["revision"]

    folder, shipped = save_random_model(models / "fresh", "rnnsearch"), revision("rnnencdec")
    first = revision("fresh")
    save_random_model(folder, "default")
    assert revision("fresh") != first
    (folder / "model.safetensors").write_bytes(b"cut")
    listing = client.get("/models").json()
    assert "unusable model.safetensors" in listing["broken"]["fresh"]
    assert {"en-fr", "toy"} <= {model["name"] for model in listing["models"]}
    assert "unusable" in client.post("/translate", json={"text": "a", "model": "fresh"}).json()["error"]
    shutil.rmtree(folder)
    assert client.get("/models").json()["broken"] == {}

    clash = save_random_model(models / "rnnencdec", "rnnencdec")
    assert revision("rnnencdec") != shipped
    shutil.rmtree(clash)
    assert revision("rnnencdec") == shipped


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_folder_with_a_latin_1_name_is_listed_as_broken(tmp_path):
    save_random_model(tmp_path / "sound", "rnnsearch")
    shutil.copytree(tmp_path / "sound", tmp_path / os.fsdecode(b"caf\xe9"))
    with serving("--models", tmp_path) as server:
        client = server.client
        listing = client.get("/models").json()
        assert listing["broken"] == {r"caf\xe9": r"The name of the folder 'caf\xe9' is not UTF-8; rename it."}
        assert "sound" in [model["name"] for model in listing["models"]]
        assert client.get("/libretranslate/languages").is_success
        for route in ("/models/caf%E9", "/models/caf%E9/weights/a", "/trace?text=a&model=caf%E9"):
            assert r"caf\xe9, sound" in client.get(route).json()["error"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_gpu_that_is_not_there_is_refused_at_start_up(workers):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = vitrail("serve", "--port=0", "--device=cuda", f"--workers={workers}", env=hidden, timeout=60)
    assert (done.returncode, done.stderr.count("\n"), "cuda" in done.stderr.lower()) == (1, 1, True)


def test_weights_come_by_rows(client):
    route = "/models/en-fr/weights/encoder.embedding.weight"
    reply = client.get(route, params={"rows": "5:7"}).json()
    assert (reply["shape"], len(reply["values"]), len(reply["values"][0])) == ([16000, 384], 2, 384)
    assert (client.get(route).status_code, client.get(f"{route}s").status_code) == (413, 404)


def test_a_key_origins_a_prefix_workers_and_the_users_own_default(models):
    variables = {
        "VITRAIL_API_KEY": "sésame",
        "VITRAIL_CORS_ORIGINS": "https://a.test, https://b.test",
        "VITRAIL_DEFAULT_MODEL": "toy",
    }
    with serving("--models", models, "--root-path", "/mt/", "--workers", "2", variables=variables) as server:
        client, key = server.client, {"Authorization": "Bearer sésame".encode("latin-1")}
        for route in ("/models", "/metrics", "/trace?text=a", "/trace/points"):
            assert (
                client.get(route).status_code
                == client.get(route, headers={"Authorization": "Bearer no"}).status_code
                == 401
            )
        # A proxy may strip the prefix or leave it on.
        for prefix in ("", "/mt"):
            assert (
                client.post(f"{prefix}/translate", json={"text": "red cat"}, headers=key).json()["translation"]
                == "nu ka"
            )
            assert all(client.get(prefix + route).is_success for route in ("/health", "/", "/web/main.js", "/docs"))
        assert client.get("/openapi.json").json()["servers"] == [{"url": "/mt"}]

        fields = {"q": "red cat", "source": "en", "target": "xx"}
        statuses = [
            client.post("/libretranslate/translate", data=fields | extra).status_code
            for extra in ({}, {"api_key": "no"}, {"api_key": "sésame"})
        ]
        assert statuses == [400, 403, 200]
        assert 'route="/translate",status="200"} 2.0' in client.get("/metrics", headers=key).text
        allowed = [
            client.get("/health", headers={"Origin": origin}).headers.get("access-control-allow-origin")
            for origin in ("https://b.test", "https://c.test")
        ]
        assert allowed == ["https://b.test", None]


def test_it_listens_on_loopback_and_sigterm_finishes_what_is_in_flight():
    with serving() as server, ThreadPoolExecutor() as pool:
        assert "http://127.0.0.1:" in server.log.read_text()
        long = pool.submit(
            httpx.post,
            f"{server.url}/translate",
            json={"text": DOCUMENT * 300, "include": []},
            timeout=120,
            trust_env=False,
        )
        wait_for(lambda: requests_in_flight(server.client) == 1)
        server.process.terminate()
        assert long.result().json()["translation"].count("\n") == 300
        server.process.wait(30)


def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(server, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--checks", checks]
    options = ["--max-examples=25", "--seed=1", "--phases=examples,coverage,fuzzing", "--suppress-health-check=all"]
    done = subprocess.run([*command, *options], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stdout[-6000:]
