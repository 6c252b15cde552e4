"""A model, less its weights."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vitrail.model.network.design import Design
from vitrail.model.store.config import ModelConfig
from vitrail.model.store.weights import tensors_file
from vitrail.model.text.forms import FORMS, IMPORTED
from vitrail.model.text.vocabulary import Vocabulary

CONFIG = "config.json"
VOCABULARY_FILES = [name for form in (*FORMS.values(), IMPORTED) for name in form.files]


@dataclass(frozen=True)
class Blueprint:
    config: ModelConfig
    source: Vocabulary
    target: Vocabulary

    @cached_property
    def design(self) -> Design:
        return Design(self.config.architecture, len(self.source), len(self.target), self.config.form is IMPORTED)

    @property
    def prefix(self) -> list[str]:
        """The tokens that the network reads before every source."""
        return [self.source.tokens[token] for token in self.design.prefix]

    def files(self) -> dict[str, bytes]:
        return {CONFIG: self.config.model_dump_json(indent=2).encode() + b"\n", **self._vocabulary_files}

    def weights_file(self, weights: Mapping[str, NDArray[np.floating]], storage: str = "float32") -> bytes:
        stored = {name: tensor.astype(storage, copy=False) for name, tensor in weights.items()}
        return tensors_file(stored, {"vocabulary": self.vocabulary_digest})

    @cached_property
    def vocabulary_digest(self) -> str:
        return hashlib.sha256(b"".join(self._vocabulary_files.values())).hexdigest()

    @property
    def _vocabulary_files(self) -> dict[str, bytes]:
        vocabularies = zip(self.config.form.files, (self.source, self.target), strict=False)
        return {name: vocabulary.to_bytes() for name, vocabulary in vocabularies}
