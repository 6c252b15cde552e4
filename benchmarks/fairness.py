"""How long a short request waits beside the heaviest that the service accepts, and training beside another job."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

from benchmarks.inputs import Inputs
from benchmarks.side_by_side import seconds
from tools.server import VITRAIL, Server, serving
from vitrail.model.machine import cpu_count
from vitrail.model.store.folder import Folder
from vitrail.model.text.vocabulary import END

_WATCHED = 5  # seconds
_SHORT = {"text": "Thank you for your letter, which arrived this morning."}


def fairness(inputs: Inputs, _: int) -> None:
    document, words = "\n".join(source for source, _ in inputs.news)[:400_000], " ".join(inputs.many).split()
    longest, edit = " ".join(words[:330]), {"point": "attention.weights", "op": "uniform"}
    ids = [*inputs.translator.model.blueprint.source.encode(longest)[:159], END]
    patching = {"source_ids": [*ids[:79], END], "other": " ".join(words[1:25]), "step": 50}
    heavy: dict[str, tuple[str, dict[str, object]]] = {
        "Influence on 160 tokens": ("/influence", {"source_ids": ids}),
        "Integrated gradients on the same": (
            "/attribute",
            {"source_ids": ids, "step": 90, "method": "integrated_gradients"},
        ),
        "Patching 80 tokens": ("/patch", patching),
        "A survey of 800 sentences": ("/units/top-words", {"texts": inputs.many[:800], "unit": 0}),
        "A batch of 150 traces": ("/trace/batch", {"texts": inputs.many[:150], "output": "npz"}),
        "A document of 400,000 characters": ("/translate", {"text": document}),
        "The same on one line, aligned": (
            "/translate",
            {"text": document.replace("\n", " "), "include": ["alignment"]},
        ),
        "HTML, 10,000 sentences": ("/translate", {"text": "<p>The <b>red</b> cat sat.</p>" * 10_000, "format": "html"}),
        "330 words, bare, beam 16": ("/translate", {"text": longest, "bare": True, "beam": 16}),
        "The same with an edit": ("/trace", {"text": longest, "beam": 16, "points": [], "edits": [edit]}),
        "Aligning 330 words": ("/align", {"source": longest, "target": longest}),
        "A trace of 3 million numbers": ("/trace", {"text": "\n".join(inputs.many[:5]), "points": ["output.logits"]}),
    }
    print("\nThe longest wait of a short request, in seconds, beside one of these for each CPU")
    with serving() as server:
        for title, (route, body) in heavy.items():
            print(f"  {title:36}{_longest_wait(server, route, body):5.2f}", flush=True)


def _longest_wait(server: Server, route: str, body: dict[str, object]) -> float:
    """The heavy requests' clients leave afterwards, so any work that failed to stop shows in the next row."""
    content = json.dumps(body).encode()
    head = f"POST {route} HTTP/1.1\r\nHost: bench\r\nAccept-Encoding: gzip\r\nContent-Length: {len(content)}\r\n\r\n"
    with ExitStack() as stack:
        for _ in range(cpu_count()):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", server.client.base_url.port)))
            connection.sendall(head.encode() + content)
        waits, end = [], time.monotonic() + _WATCHED
        while time.monotonic() < end:
            waits.append(seconds(lambda: server.client.post("/translate", json=_SHORT).raise_for_status()))
            time.sleep(0.05)
        connection.setblocking(False)
        with suppress(BlockingIOError):  # it is still at work
            assert (reply := connection.recv(1000)).startswith(b"HTTP/1.1 200"), reply
    return max(waits)


def crowded(inputs: Inputs, _: int) -> None:
    corpus, out = inputs.folder / "crowded.tsv", inputs.folder / "crowded"
    corpus.write_text("".join(f"{source}\t{target}\n" for source, target in inputs.training[:1000]))

    def speed(**variables: str) -> float:
        command = [*VITRAIL, "train", str(corpus), f"--out={out}", "--steps=60", "--overwrite"]
        subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
        return float(Folder(out).history()[-1]["tokens_per_second"])

    alone, one_thread = speed(), speed(OMP_NUM_THREADS="1")
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as other:
        try:
            beside = speed()
        finally:
            other.kill()
    print(
        f"\nTokens a second in training a small network: {alone:,.0f} alone, {one_thread:,.0f} on one thread, "
        f"and {beside:,.0f} beside a job that keeps one CPU busy"
    )
