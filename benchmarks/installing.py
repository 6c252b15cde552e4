"""The peers, each in a virtual environment of its own, and the tuning that makes them fastest."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HOME = Path(__file__).parent.parent / ".peers"

# OpenNMT-py's tokeniser has no build for Vitrail's Python, and the peers were measured with this one and this torch.
_PYTHON = os.environ.get("PEER_PYTHON", "python3.11")
_TORCH = ["--retries=1", "--find-links=https://download.pytorch.org/whl/cpu/torch/", "torch==2.13.0"]
_OPENNMT_NEEDS = (
    "spacy configargparse ctranslate2 tensorboard flask waitress pyonmttok pyyaml sacrebleu rapidfuzz "
    "pyahocorasick fasttext-wheel six"
)
_INSTALLS = {
    "joeynmt": [_TORCH, ["joeynmt==2.3.0", "importlib_metadata"]],
    "opennmt": [_TORCH, ["--no-deps", "OpenNMT-py==3.5.1"], _OPENNMT_NEEDS.split()],
    "marian": [["pymarian==1.12.42", "numpy"]],
    "ctranslate2": [_TORCH, ["ctranslate2", "transformers", "sentencepiece"]],
}
_SHARED = {"transformers": "ctranslate2"}  # which installs it, to convert its models


def python_of(peer: str) -> Path:
    folder = HOME / (peer := _SHARED.get(peer, peer))
    if not (folder / "installed").exists():
        if not shutil.which(_PYTHON):
            sys.exit(f"The peers need {_PYTHON}: install Python 3.11, or set PEER_PYTHON to its path.")
        print(f"Installing {peer}...", file=sys.stderr)
        subprocess.run([_PYTHON, "-m", "venv", "--clear", folder], check=True)
        for packages in _INSTALLS[peer]:
            subprocess.run([folder / "bin/pip", "install", "--quiet", *packages], check=True, capture_output=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def tuned_environment() -> dict[str, str]:
    """Freed memory stays with the process, and MKL takes its fast paths on any maker's processor."""
    library = HOME / "any_maker.so"
    if not library.exists():
        HOME.mkdir(exist_ok=True)
        source = b"int mkl_serv_intel_cpu_true(void) { return 1; }"
        subprocess.run(["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library], input=source, check=True)
    tuning = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 34), "LD_PRELOAD": str(library)}
    return os.environ | tuning | {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}
