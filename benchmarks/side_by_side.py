"""Target tokens a second, for Vitrail and the peers in turn. Loading is never counted."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.inputs import LANGUAGES, Inputs, count_tokens
from benchmarks.installing import python_of, tuned_environment
from tools.server import VITRAIL, Server, serving
from vitrail.model import Translator
from vitrail.model.importing.importer import import_model
from vitrail.model.machine import cpu_count
from vitrail.model.store.folder import Folder

type Measure = Callable[[], float]

_DRIVERS = {"joeynmt": "joey", "opennmt": "opennmt", "marian": "marian", "ctranslate2": "ctranslate"}
_T5_DRIVERS = {"ctranslate2": "ctranslate", "transformers": "transformers"}
# What a driver is told: the lines to read, the batch size, the beam and the threads.
_TASKS: dict[str, tuple[str | int, ...]] = {
    "batch": ("many", 64, 1, cpu_count()),
    "single": ("few", 1, 1, 1),
    "beam": ("few", 16, 5, cpu_count()),
    "training": ("training",),
}


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def over_http(server: Server, inputs: Inputs) -> float:
    body = {"texts": inputs.many, "include": []}
    return inputs.many_tokens / seconds(lambda: server.client.post("/translate/batch", json=body).raise_for_status())


def batch(inputs: Inputs, runs: int) -> None:
    with serving() as server:
        ours: dict[str, Measure] = {
            "POST /translate/batch": lambda: over_http(server, inputs),
            "vitrail translate": lambda: _through_the_command(inputs),
        }
        _compare("Greedy, many sentences", ours, _peers(inputs, "batch"), runs)


def single(inputs: Inputs, runs: int) -> None:
    tokens, translate = inputs.tokens(inputs.few), inputs.translator.translate
    ours = {
        "Translator.translate": lambda: tokens / seconds(lambda: [translate(text, include=[]) for text in inputs.few])
    }
    _compare("Greedy, one sentence at a time", ours, _peers(inputs, "single"), runs)


def beam(inputs: Inputs, runs: int) -> None:
    tokens, translate = inputs.tokens(inputs.few, beam=5), inputs.translator.translate_batch
    ours = {"Translator.translate_batch": lambda: tokens / seconds(lambda: translate(inputs.few, beam=5, include=[]))}
    _compare("Beam 5", ours, _peers(inputs, "beam"), runs)


def training(inputs: Inputs, runs: int) -> None:
    corpus, dev, out = (inputs.folder / name for name in ("train.tsv", "dev.tsv", "trained"))
    corpus.write_text("".join(f"{source}\t{target}\n" for source, target in inputs.training))
    dev.write_text("One line is enough.\tUne ligne suffit.\n")

    def train() -> float:
        options = ["--init=en-fr", "--epochs=1", "--set=batch_tokens=3000", "--overwrite"]
        subprocess.run(
            [*VITRAIL, "train", corpus, "--dev", dev, "--out", out, *options], check=True, capture_output=True
        )
        return float(Folder(out).history()[-1]["tokens_per_second"])

    _compare("Training", {"vitrail train": train}, _peers(inputs, "training", {"joeynmt": "joey"}), runs)


def imported(inputs: Inputs, runs: int) -> None:
    """All three run the weights of t5-small, and count its pieces."""
    t5 = Translator.load(import_model("google-t5/t5-small", inputs.folder / "t5-small", languages=LANGUAGES).path)

    def speed(groups: list[list[str]], beam: int) -> Measure:
        tokens = count_tokens(t5, [text for texts in groups for text in texts], beam)
        return lambda: tokens / seconds(lambda: [t5.translate_batch(texts, beam=beam, include=[]) for texts in groups])

    for task, title, groups, beam in (
        ("batch", "greedy, many sentences", [inputs.many], 1),
        ("single", "greedy, one sentence at a time", [[text] for text in inputs.few], 1),
        ("beam", "beam 5", [inputs.few], 5),
    ):
        ours, peers = {"Translator.translate_batch": speed(groups, beam)}, _peers(inputs, task, _T5_DRIVERS)
        _compare(f"t5-small, {title}", ours, peers, runs, with_each=True)


def _through_the_command(inputs: Inputs) -> float:
    with subprocess.Popen([*VITRAIL, "translate"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdin is not None and run.stdout is not None
        print("Loaded?", file=run.stdin, flush=True)
        run.stdout.readline()
        with ThreadPoolExecutor() as pool:
            start = time.perf_counter()
            pool.submit(print, *inputs.many, sep="\n", file=run.stdin, flush=True)
            for _ in inputs.many:
                run.stdout.readline()
            return inputs.many_tokens / (time.perf_counter() - start)


def _peers(inputs: Inputs, task: str, names: Mapping[str, str] = _DRIVERS) -> dict[str, Measure]:
    def measure(name: str) -> Measure:
        command = [python_of(name), Path(__file__).parent / "peers" / f"{names[name]}_driver.py", inputs.folder]

        def run() -> float:
            done = subprocess.run(
                [*command, *map(str, _TASKS[task])],
                env=tuned_environment(),
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode:
                sys.exit(f"{name} failed:\n{done.stderr[-3000:]}")
            return float(done.stdout.split()[-1])

        return run

    return {name: measure(name) for name in names}


def _compare(
    title: str, ours: dict[str, Measure], peers: dict[str, Measure], runs: int, *, with_each: bool = False
) -> None:
    rounds = [{name: measure() for name, measure in (ours | peers).items()} for _ in range(runs)]
    print(f"\n{title}: target tokens a second, median (lowest to highest) of {runs}")
    for name in ours | peers:
        line = f"  {name:28}{spread([each[name] for each in rounds], ',.0f')}"
        if name in ours:
            ratios = [each[name] / max(each[peer] for peer in peers) for each in rounds]
            line += f"   {spread(ratios, '.2f')} x the fastest peer"
        elif with_each:
            ratios = [max(each[own] for own in ours) / each[name] for each in rounds]
            line += f"   Vitrail is {spread(ratios, '.2f')} x this"
        print(line, flush=True)


def spread(values: list[float], form: str) -> str:
    return f"{statistics.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"
