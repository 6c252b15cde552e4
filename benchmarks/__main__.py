"""Run the benchmarks on an otherwise idle machine: make bench"""

import argparse
import tempfile
from pathlib import Path

from benchmarks.fairness import crowded, fairness
from benchmarks.formats import formats
from benchmarks.growth import growth
from benchmarks.inputs import Inputs
from benchmarks.inspection import inspection
from benchmarks.memory import memory, million
from benchmarks.service import page, service, soak, workers
from benchmarks.side_by_side import batch, beam, imported, single, training
from benchmarks.stream import stream
from benchmarks.variants import handling, precisions
from vitrail.model.machine import keep_freed_memory

_BESIDE_PEERS = batch, single, beam, training, imported
_SERVED = service, workers, fairness, page, soak
_ALONE = crowded, precisions, handling, growth, stream, formats, memory, million, inspection
PARTS = {part.__name__: part for part in (*_BESIDE_PEERS, *_SERVED, *_ALONE)}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--data", type=Path, required=True, help="the data folder of docs/experiments.md")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--runs", type=int, default=3)
parser.add_argument("--training-pairs", type=int, default=30_000)
arguments = parser.parse_args()

keep_freed_memory()
with tempfile.TemporaryDirectory() as folder:
    inputs = Inputs(arguments.data, Path(folder), arguments.training_pairs)
    inputs.write_for_peers()
    for name in arguments.only:
        PARTS[name](inputs, arguments.runs)
