"""A million lines through `vitrail translate`. The smallest model keeps that to minutes."""

import itertools
import subprocess
import time

from benchmarks.inputs import LANGUAGES, Inputs
from benchmarks.service import megabytes
from tools.server import VITRAIL
from vitrail.model.corpora.reading import open_corpus

_LINES, _READINGS = 1_000_000, 10


def stream(inputs: Inputs, _: int) -> None:
    pairs = open_corpus(inputs.data / "train/tutorial-fra.txt", LANGUAGES).pairs
    file = inputs.folder / "million.txt"
    file.write_text("".join(f"{source}\n" for source, _ in itertools.islice(itertools.cycle(pairs), _LINES)))
    command, start = [*VITRAIL, "translate", "--model=tutorial-attention"], time.perf_counter()
    print(f"\nPeak memory as {_LINES:,} lines stream, in MB:", end="")
    with file.open() as lines, subprocess.Popen(command, stdin=lines, stdout=subprocess.PIPE) as run:
        assert run.stdout is not None
        count = 0
        for count, _line in enumerate(run.stdout, 1):
            if count % (_LINES // _READINGS) == _LINES // _READINGS // 2:
                print(f" {megabytes(run.pid, 'VmHWM'):.0f}", end="", flush=True)
    print(f"; {count:,} lines out in {time.perf_counter() - start:.0f} s")
