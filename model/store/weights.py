"""Safetensors files with a checksum, and the weights that one holds."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

type Tensors = dict[str, NDArray[Any]]

_FLOAT16_EXPONENT = 0x7C00


class Weights:
    """A weights file, held in memory as stored, so that it stays whole whatever happens on disk."""

    def __init__(self, path: Path) -> None:
        content = path.read_bytes()
        self.tensors, metadata = read_tensors(content)
        self.vocabulary_digest = metadata.get("vocabulary")
        self.revision = hashlib.sha256(content).hexdigest()[:16]
        self.shapes = {name: list(tensor.shape) for name, tensor in self.tensors.items()}
        if not all(map(_is_finite, self.tensors.values())):
            raise ValueError("some weights are not finite")


def tensors_file(tensors: Mapping[str, NDArray[Any]], metadata: Mapping[str, str]) -> bytes:
    """The header is written here because the library puts metadata in a random order, and a revision must repeat."""
    header, data = _split(safetensors.numpy.save(dict(tensors)))
    text = json.dumps({"__metadata__": {**metadata, "sha256": hashlib.sha256(data).hexdigest()}, **header}).encode()
    text += b" " * (-len(text) % 8)
    return b"".join([len(text).to_bytes(8, "little"), text, data])


def read_tensors(content: bytes) -> tuple[Tensors, dict[str, str]]:
    """The tensors and the metadata. The checksum is optional."""
    try:
        tensors = safetensors.numpy.load(content)
    except KeyError as error:
        raise ValueError(f"it holds numbers of the type {error}, not float32 or float16") from None
    header, data = _split(content)
    metadata = header.get("__metadata__", {})
    if "sha256" in metadata and metadata["sha256"] != hashlib.sha256(data).hexdigest():
        raise ValueError("its checksum is wrong, so it was damaged after it was saved")
    return tensors, metadata


def _is_finite(tensor: NDArray[Any]) -> bool:
    """NumPy tests float16 one number at a time. Infinity and NaN are those with every bit of the exponent set."""
    if tensor.dtype != np.float16:
        return bool(np.isfinite(tensor).all())
    return bool((tensor.view(np.uint16) & _FLOAT16_EXPONENT).max() < _FLOAT16_EXPONENT)


def _split(content: bytes) -> tuple[dict[str, Any], memoryview]:
    start = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:start]), memoryview(content)[start:]
