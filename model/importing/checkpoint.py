"""Another program's model files, in a local folder or on the Hugging Face hub. No code in them is ever run."""

import json
import os
import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import huggingface_hub
import numpy as np
import safetensors.torch
import torch
from huggingface_hub import constants, errors
from numpy.typing import NDArray
from pydantic import ValidationError

from vitrail.model.errors import ModelError, VitrailError, first_problem
from vitrail.model.store.config import Origin
from vitrail.model.store.folder import Json

_DESCRIPTION = ["config.json", "tokenizer_config.json", "README.md", "spiece.model", "*.spm", "vocab.json"]
_SAFE, _PICKLED = "model*.safetensors", "pytorch_model*.bin"

# HF_HUB_ETAG_TIMEOUT is set to years to mean "wait", and the hub's client then overflows its poll.
constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 24 * 3600)


@dataclass(frozen=True)
class Checkpoint:
    """The weights are fetched last, so a model that cannot be imported is refused before the long download."""

    name: str
    path: Path
    revision: str | None = None  # the hub's commit

    @classmethod
    def find(cls, source: str, revision: str | None = None) -> Self:
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (it never raises)
        if not path.is_dir():
            path = _download(source, revision, _DESCRIPTION)
            return cls(source, path, path.name)
        if revision:
            raise ModelError(f"{source} is a folder, and only a model on the hub has revisions.")
        return cls(path.resolve().name, path)

    def origin(self) -> Origin:
        with self.reading("README.md") as path:
            card = (huggingface_hub.metadata_load(path) if path.exists() else None) or {}
        licence = card.get("license")
        return Origin(name=self.name, revision=self.revision, licence=licence and str(licence))

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def content(self, name: str) -> bytes:
        with self.reading(name) as path:
            return path.read_bytes()

    def json(self, name: str) -> Json:
        with self.reading(name) as path:
            return dict(json.loads(path.read_bytes()))

    def tensors(self) -> dict[str, NDArray[np.float32]]:
        for pattern in (_SAFE, _PICKLED):
            if self.revision:
                _download(self.name, self.revision, [pattern])
            if files := sorted(self.path.glob(pattern)):
                return {name: tensor for file in files for name, tensor in self._tensors_in(file.name).items()}
        raise ModelError(f"'{self.name}' has no model.safetensors and no pytorch_model.bin.")

    def _tensors_in(self, name: str) -> dict[str, NDArray[np.float32]]:
        with self.reading(name) as path:
            is_safe = path.suffix == ".safetensors"
            tensors = safetensors.torch.load_file(path) if is_safe else torch.load(path, "cpu", weights_only=True)
            return {name: torch.as_tensor(each).float().numpy(force=True) for name, each in dict(tensors).items()}

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.path / name
        except FileNotFoundError:
            raise ModelError(f"'{self.name}' has no {name}.") from None
        except pickle.UnpicklingError as error:
            raise ModelError(f"'{self.name}' has a {name} that is not plain weights, so it is not opened.") from error
        except VitrailError:
            raise
        except ValidationError as error:
            raise ModelError(f"'{self.name}' has an unusable {name}: {first_problem(error)}.") from error
        except Exception as error:  # each library has its own errors for a damaged file
            cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).partition("\n")[0]
            raise ModelError(f"'{self.name}' has an unusable {name}: {cause.rstrip('.')}.") from error


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    try:
        return Path(huggingface_hub.snapshot_download(name, revision=revision, allow_patterns=patterns))
    except errors.HFValidationError:
        raise ModelError(f"'{name}' is neither a folder nor a name on the hub, such as google-t5/t5-small.") from None
    except errors.GatedRepoError:
        raise ModelError(f"The hub asks you to accept the terms of '{name}', and to set HF_TOKEN.") from None
    except errors.RevisionNotFoundError:
        raise ModelError(f"'{name}' has no revision '{revision}' on the hub.") from None
    except errors.RepositoryNotFoundError:
        raise ModelError(f"'{name}' is not a folder, and the hub has no such model that you may read.") from None
    except Exception as error:  # the client lets those of its HTTP library through
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise ModelError(
            f"'{name}' could not be downloaded from the hub ({cause}). Check the network, or import a local folder."
        ) from error
