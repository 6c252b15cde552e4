"""The running service: start-up, latency, load and memory. Memory is read from Linux's /proc."""

import asyncio
import http.client
import json
import random
import re
import shutil
import statistics
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.inputs import Inputs
from benchmarks.side_by_side import over_http, seconds, spread
from tools.server import Server, serving
from vitrail.model.machine import cpu_count

_CLIENTS = 32
_THIRTY_WORDS = (
    "Although the report was published late, most of the members who had read it agreed that the new proposal "
    "would help small farmers in the poorest regions of the country."
)


def megabytes(pid: int, field: str = "VmRSS") -> float:
    match = re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert match is not None
    return int(match[1]) / 1024


def service(inputs: Inputs, runs: int) -> None:
    def start_up() -> float:
        start = time.perf_counter()
        with serving(variables={"PYTHONDONTWRITEBYTECODE": ""}) as server:
            server.client.post("/translate", json={"text": "I am cold."}).raise_for_status()
            return time.perf_counter() - start

    start_up()  # Python compiles the source once, as installing would
    print(f"\nFrom starting the service to its first translation: {spread([start_up() for _ in range(runs)], '.2f')} s")
    with serving() as server:
        connection = http.client.HTTPConnection("127.0.0.1", server.client.base_url.port)

        def call(route: str, text: str) -> float:
            start = time.perf_counter()
            connection.request("POST", route, json.dumps({"text": text}), {"Accept-Encoding": "gzip"})
            reply = connection.getresponse()
            assert reply.read() and reply.status == http.HTTPStatus.OK
            return time.perf_counter() - start

        def in_process(text: str) -> float:
            return seconds(lambda: inputs.translator.translate(text))

        short = ["Good night!", "I am cold.", "It is raining."] * 100  # so that the model's own jitter is small
        extra = statistics.median(call("/translate", text) - in_process(text) for text in short)
        print(f"One client: {1000 * extra:.1f} ms on top of the library call")
        ratio = statistics.median(call("/trace", text) / call("/translate", text) for text in inputs.few[:50])
        print(f"A default trace takes {ratio:.2f} x the time of its translation")

        bodies = [("/translate", {"text": text}) for text in inputs.many]
        tokens, speeds, medians, tails, shares = inputs.many_tokens, [], [], [], []
        for run in range(runs):
            start = time.perf_counter()
            latencies = sorted(asyncio.run(_load(server, bodies)))
            speeds.append(tokens / (time.perf_counter() - start))
            medians.append(statistics.median(latencies))
            tails.append(latencies[int(0.99 * len(latencies))] / medians[-1])
            if run == 0:
                print(f"Peak memory under that load: {megabytes(server.process.pid, 'VmHWM'):.0f} MB")
            shares.append(speeds[-1] / over_http(server, inputs))
        print(
            f"{_CLIENTS} clients: {spread(speeds, ',.0f')} tokens a second, {spread(shares, '.0%')} of a batch's; "
            f"median {spread(medians, '.2f')} s, p99 {spread(tails, '.1f')} x that"
        )
        print(f"Peak memory after those batches: {megabytes(server.process.pid, 'VmHWM'):.0f} MB")


def workers(inputs: Inputs, runs: int) -> None:
    """The same load on one process for each CPU, against the batch speed of a single process."""
    bodies = [("/translate", {"text": text}) for text in inputs.many]
    with serving() as single, serving(f"--workers={cpu_count()}") as several:
        asyncio.run(_load(several, bodies[:200]))  # until every worker is up
        speeds, shares = [], []
        for _ in range(runs):
            speeds.append(inputs.many_tokens / seconds(lambda: asyncio.run(_load(several, bodies))))
            shares.append(speeds[-1] / over_http(single, inputs))
    print(
        f"\n{_CLIENTS} clients on {cpu_count()} workers: {spread(speeds, ',.0f')} tokens a second, "
        f"{spread(shares, '.0%')} of a batch's"
    )


def soak(inputs: Inputs, _: int) -> None:
    """20,000 varied requests, a few of them faulty."""
    rng, words = random.Random(0), " ".join(inputs.many).split()

    def request() -> tuple[str, dict[str, object]]:
        text = " ".join(rng.choices(words, k=rng.randint(1, 4))) + rng.choice(["", f" {rng.randrange(10**5)}", " 🎉"])
        kinds: list[tuple[str, dict[str, object]]] = [
            ("/translate", {"text": text}),
            ("/translate", {"text": text, "model": "rnnsearch", "beam": rng.randint(1, 3)}),
            ("/translate", {"text": f"<b>{text}</b> now", "format": "html"}),
            ("/translate", {"text": text, "model": text}),
            ("/trace", {"text": text, "model": "tutorial-attention", "points": ["attention.*"]}),
            ("/align", {"source": text, "target": text}),
            ("/libretranslate/translate", {"q": text, "source": "en", "target": "fr"}),
        ]
        return rng.choices(kinds, [8, 4, 1, 2, 2, 1, 2])[0]

    with serving() as server:
        print("\nMemory after each 2,000 varied requests, in MB:", end="")
        for _ in range(10):
            asyncio.run(_load(server, [request() for _ in range(2000)], (200, 404)))
            print(f" {megabytes(server.process.pid):.0f}", end="", flush=True)
        print()


def page(_: Inputs, runs: int) -> None:
    """From the request to the frame after the one that paints the heat map."""
    script = """text => new Promise(resolve => {
        const heatMap = () => document.querySelector("[data-figure=attention]"), before = heatMap();
        const observer = new MutationObserver(() => {
            if (!heatMap() || heatMap() === before) return;
            observer.disconnect();
            const [request] = performance.getEntriesByType("resource");
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - request.startTime)));
        });
        observer.observe(document.querySelector("#view"), {childList: true, subtree: true});
        performance.clearResourceTimings();
        location.hash = new URLSearchParams({text});
    })"""
    with serving() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.goto(server.url)
        tab.wait_for_selector("figure")
        times = [tab.evaluate(script, _THIRTY_WORDS + " " * run) for run in range(5 * runs)]
    print(f"\nThe page draws a 30-word sentence in {spread(times, '.0f')} ms")


async def _load(
    server: Server, requests: Sequence[tuple[str, Mapping[str, object]]], statuses: tuple[int, ...] = (200,)
) -> list[float]:
    """Bare sockets, because the clients share the server's cores."""
    waiting, latencies = list(requests), []

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.client.base_url.port)
        while waiting:
            route, body = waiting.pop()
            content, start = json.dumps(body), time.perf_counter()
            head = f"POST {route} HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json"
            writer.write(f"{head}\r\nContent-Length: {len(content)}\r\n\r\n{content}".encode())
            reply = re.match(rb"HTTP/1.1 (\d+).*content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"), re.S)
            assert reply is not None and int(reply[1]) in statuses, reply
            await reader.readexactly(int(reply[2]))
            latencies.append(time.perf_counter() - start)
        writer.close()

    await asyncio.gather(*(client() for _ in range(_CLIENTS)))
    return latencies
