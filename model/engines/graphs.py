"""Where the int8 engine's graphs come from: the package, the user's cache, or else the compiler.

They are made from the architecture and hold no weights. None is ever read from a model's folder.
"""

import functools
import hashlib
import logging
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from vitrail.model.errors import ModelError
from vitrail.model.network.design import Design

SHIPPED_GRAPHS = Path(__file__).with_name("shipped")

_LIBRARY = Path(__file__).parent.parent
_SOURCES = ("network/**/*.py", "engines/compiler/*.py", "engines/quantisation.py")


@functools.cache
def graphs_for(design: Design) -> dict[str, bytes]:
    name, cache = name_of(design), platformdirs.user_cache_path("vitrail") / "graphs"
    for parent in (SHIPPED_GRAPHS, cache):
        with suppress(OSError):
            if graphs := _read(parent / name):
                return graphs

    logging.getLogger("vitrail").warning("Compiling this architecture for int8. It is done once, in some seconds.")
    with tempfile.TemporaryDirectory() as scratch:
        compile_to(Path(scratch), design)
        graphs = _read(Path(scratch))
    with suppress(OSError):  # the cache may be read-only, or another process may have been first
        _keep(graphs, cache / name)
    return graphs


def name_of(design: Design) -> str:
    """It follows the source code too, so a change to an equation reaches the int8 engine by itself."""
    files = sorted(file for pattern in _SOURCES for file in _LIBRARY.glob(pattern) if file.stem != "points")
    parts = [*_arguments(design), *(file.read_text(encoding="utf-8") for file in files)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:16]


def compile_to(folder: Path, design: Design) -> None:
    """In another process: the exporter takes hundreds of megabytes, and would hold Python's lock for seconds."""
    command = [sys.executable, "-P", "-m", "vitrail.model.engines.compiler", str(folder), *_arguments(design)]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ModelError(f"This architecture could not be compiled for int8 ({cause}); ask for float32.")


def _arguments(design: Design) -> list[str]:
    return [design.architecture.model_dump_json(), str(design.source_tokens), str(design.target_tokens)]


def _read(folder: Path) -> dict[str, bytes]:
    return {file.stem: file.read_bytes() for file in folder.glob("*.onnx")}


def _keep(graphs: dict[str, bytes], folder: Path) -> None:
    """All at once, so that no reader finds only some."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch) / folder.name
        staged.mkdir()
        for name, graph in graphs.items():
            (staged / f"{name}.onnx").write_bytes(graph)
        staged.rename(folder)
