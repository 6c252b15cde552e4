"""A foreign model's vocabulary and weights, under our ids and names."""

import numpy as np

from vitrail.model.errors import InputError, ModelError
from vitrail.model.importing.checkpoint import Checkpoint
from vitrail.model.importing.foreign import Foreign
from vitrail.model.network.transformer.architecture import TransformerArchitecture
from vitrail.model.network.transformer.shapes import depths
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.store.config import ModelConfig
from vitrail.model.store.weights import Tensors
from vitrail.model.text.imported import ImportedPieces
from vitrail.model.text.vocabulary import PAD, SPECIALS, START

STEM = "ZX"  # of the placeholders; benchmarks/placeholders.py compares some

_LONGEST = 128  # tokens: these models learnt from single sentences, and leave out parts of longer texts
_NEVER = -100.0  # a bias that takes all probability from a token
_TABLE, _OUTPUT, _BIAS = "encoder.embedding.weight", "decoder.output.weight", "decoder.output.bias"


def convert(checkpoint: Checkpoint, foreign: Foreign) -> tuple[Blueprint, Tensors]:
    words = sorted((row, piece) for piece, row in foreign.pieces.items() if row not in foreign.specials)
    rows, tokens = [*foreign.specials, *(row for row, _ in words)], [*SPECIALS, *(piece for _, piece in words)]
    with checkpoint.reading("SentencePiece model"):
        source, target = (ImportedPieces.of(model, tokens, STEM) for model in foreign.sentencepieces)
    if strangers := [piece for piece in foreign.prefix if piece not in tokens]:
        raise InputError(f"The prefix has '{strangers[0]}', which is not in the vocabulary of '{checkpoint.name}'.")

    theirs = checkpoint.tensors()
    # A file may keep a shared table under any one of its names.
    shared = [name for name in theirs if name.endswith(("shared.weight", "embed_tokens.weight", "lm_head.weight"))]
    if not shared:
        raise ModelError(f"'{checkpoint.name}' has no embedding among its weights.")
    table = theirs[min(shared, key=lambda name: name.endswith("lm_head.weight"))]
    output = theirs.get("lm_head.weight", table)
    if max(rows) >= len(table):
        raise ModelError(f"'{checkpoint.name}' has more tokens in its vocabulary than rows in its embedding.")
    bias = theirs.get("final_logits_bias", np.zeros(len(table), np.float32)).flatten()[rows]
    bias[PAD] += _NEVER * (rows[PAD] == rows[START])  # one token of theirs is now two, and must not count twice

    chosen = {"tied": np.array_equal(output, table), "prefix": [tokens.index(piece) for piece in foreign.prefix]}
    with checkpoint.reading("config.json"):
        architecture = TransformerArchitecture.model_validate(foreign.architecture | chosen)
    config = ModelConfig(
        preset="transformer",
        languages=foreign.languages,
        text_form="pieces",
        placeholders=not any(each.cannot_spell(f"{STEM}012345678") for each in (source, target)),
        longest_source=_LONGEST,
        longest_target=_LONGEST,
        architecture=architecture,
        origin=checkpoint.origin(),
    )
    blueprint = Blueprint(config, source, target)
    by_token, weights = {_TABLE: table[rows], _OUTPUT: output[rows], _BIAS: bias}, {}
    for name, shape in blueprint.design.shapes.items():
        tensor = by_token.get(name, theirs.get(foreign.name_of(name)))
        if tensor is None or list(tensor.shape) != shape:
            found = "absent" if tensor is None else list(tensor.shape)
            raise ModelError(f"In '{checkpoint.name}', {foreign.name_of(name)} is {found}; its config implies {shape}.")
        weights[name] = np.ascontiguousarray(tensor)
    for stack, depth in depths(architecture).items():
        if foreign.name_of(f"{stack}.layers.{depth}.feed_forward.contract.weight") in theirs:
            raise ModelError(f"'{checkpoint.name}' has more layers in its weights than its config says.")
    return blueprint, weights
