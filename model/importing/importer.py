"""From a name on the hub, or a local folder, to a model folder."""

import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np

from vitrail.model.errors import InputError, ModelError
from vitrail.model.importing.checkpoint import Checkpoint
from vitrail.model.importing.conversion import convert
from vitrail.model.importing.foreign import Languages
from vitrail.model.importing.marian import read_marian
from vitrail.model.importing.t5 import read_t5
from vitrail.model.store.blueprint import CONFIG, Blueprint
from vitrail.model.store.claim import Claim
from vitrail.model.store.folder import CARD, WEIGHTS, Folder

_READERS = {"t5": read_t5, "marian": read_marian}


def import_model(
    source: str,
    out: Path,
    *,
    languages: Languages | None = None,
    prefix: str | None = None,
    revision: str | None = None,
    storage: Literal["float32", "float16"] = "float32",
    overwrite: bool = False,
    note: Callable[[str], None] = lambda _: None,
) -> Folder:
    """`prefix` is what the network reads before each sentence, if the model's own files do not say."""
    if languages and not re.fullmatch(r"[a-z]{2,3},[a-z]{2,3}", ",".join(languages)):
        raise InputError(f"The languages must be two codes, such as en,fr, and not '{','.join(languages)}'.")
    folder = Folder(out.resolve())
    claim = Claim(folder)
    try:
        if not overwrite and ((folder.path / CONFIG).exists() or claim.draft.exists()):
            raise InputError(f"{folder.path} already holds a model: add --overwrite, or choose another --out.")
        claim.check_vacant(overwrite=True)
        note(f"Reading {source}...")
        checkpoint = Checkpoint.find(source, revision)
        config = checkpoint.json(CONFIG)
        if (kind := str(config.get("model_type"))) not in _READERS:
            what = f"has the architecture '{kind}'" if "model_type" in config else "names no model_type"
            raise ModelError(f"'{checkpoint.name}' {what}, and only T5 and Marian models can be imported.")
        with checkpoint.reading(CONFIG):
            foreign = _READERS[kind](checkpoint, config, languages, prefix)
        note("Reading its weights...")
        blueprint, weights = convert(checkpoint, foreign)
        for name, tensor in weights.items():
            if not abs(tensor).max() <= np.finfo(storage).max:
                raise ModelError(f"'{checkpoint.name}' has numbers in {name} that {storage} cannot hold.")
        note(f"Writing {folder.path}...")
        card = _card(folder.name, kind, blueprint).encode()
        claim.create({WEIGHTS: blueprint.weights_file(weights, storage), CARD: card, **blueprint.files()})
    finally:
        claim.release()
    return folder


def _card(name: str, kind: str, blueprint: Blueprint) -> str:
    config, parameters = blueprint.config, sum(map(math.prod, blueprint.design.shapes.values()))
    assert config.origin is not None
    lines = [
        f"# {name}",
        "",
        f"A {kind.capitalize()} Transformer from `{config.languages[0]}` to `{config.languages[1]}`, with "
        f"{parameters:,} parameters. Vitrail imported it, and did not train it.",
        "",
        *config.origin.credit(),
    ]
    return "\n".join(lines) + "\n"
