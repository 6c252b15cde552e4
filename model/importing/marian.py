"""Marian, as Helsinki-NLP publishes its OPUS-MT models."""

import re

from vitrail.model.errors import InputError, ModelError
from vitrail.model.importing.checkpoint import Checkpoint
from vitrail.model.importing.foreign import Foreign, Languages, activation_of
from vitrail.model.store.folder import Json
from vitrail.model.text.languages.codes import language_of, three_letter_code

_TAG = re.compile(r">>\w+<<")
_PARTS = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "mix": "out_proj", "expand": "fc1", "contract": "fc2"}


def read_marian(checkpoint: Checkpoint, config: Json, languages: Languages | None, prefix: str | None) -> Foreign:
    if not config.get("share_encoder_decoder_embeddings", True):
        raise ModelError(f"'{checkpoint.name}' has a vocabulary for each language, which is not supported.")
    for size in ("attention_heads", "ffn_dim"):
        if config[f"encoder_{size}"] != config[f"decoder_{size}"]:
            raise ModelError(f"'{checkpoint.name}' has another {size} in each stack, which is not supported.")
    pieces = checkpoint.json("vocab.json")
    if "<unk>" not in pieces:
        raise ModelError(f"'{checkpoint.name}' has an unusable vocab.json: it lacks <unk>.")
    tags = [piece for piece in pieces if _TAG.fullmatch(piece)]
    languages = _languages(checkpoint, languages, has_tags=len(tags) > 1)

    heads, depth = config["decoder_attention_heads"], config["decoder_layers"]
    architecture = {
        "state_size": config["d_model"],
        "heads": heads,
        "head_size": config["d_model"] // heads,
        "feed_forward_size": config["decoder_ffn_dim"],
        "encoder_layers": config["encoder_layers"],
        "decoder_layers": depth,
        "activation": activation_of(config.get("activation_function", "gelu")),
        "scaled_embedding": config.get("scale_embedding", False),
        "attention_layer": 2 * depth // 3,
    }
    models = checkpoint.content("source.spm"), checkpoint.content("target.spm")
    specials = config["pad_token_id"], config["decoder_start_token_id"], config.get("eos_token_id", 0), pieces["<unk>"]
    asking = _tag(checkpoint.name, tags, languages[1]) if prefix is None else prefix.split()
    return Foreign(languages, architecture, models, pieces, specials, asking, _name)


def _languages(checkpoint: Checkpoint, asked: Languages | None, *, has_tags: bool) -> Languages:
    """A model may name a group, such as `mul` or `ROMANCE`. Then the caller is believed."""
    settings = checkpoint.json("tokenizer_config.json") if checkpoint.has("tokenizer_config.json") else {}
    labels = [str(settings.get(f"{side}_lang") or "") for side in ("source", "target")]
    source, target = (language_of(label) or (label if len(label) == 2 else None) for label in labels)
    target = None if has_tags else target
    if asked is None and source and target:
        return source, target
    if asked is None:
        raise InputError(f"'{checkpoint.name}' does not name one pair of languages: choose it with --languages.")
    if asked != (source or asked[0], target or asked[1]):
        raise InputError(f"'{checkpoint.name}' does not translate {','.join(asked)}, only {','.join(labels)}.")
    return asked


def _tag(name: str, tags: list[str], target: str) -> list[str]:
    """A model with several targets is told which one by a first token."""
    own = [tag for tag in tags if tag[2:-2] in (target, three_letter_code(target))]
    if len(tags) > 1 and not own:
        raise InputError(f"'{name}' has no tag for {target}: give one of {' '.join(sorted(tags))} with --prefix.")
    return own[:1]


def _name(ours: str) -> str:
    match ours.split("."):
        case [stack, "layers", index, sublayer, part, kind]:
            module = {"self_attention": "self_attn", "cross_attention": "encoder_attn"}.get(sublayer)
            if part == "norm":
                return f"model.{stack}.layers.{index}.{module or 'final'}_layer_norm.{kind}"
            return ".".join(filter(None, ("model", stack, "layers", index, module, _PARTS[part], kind)))
    return "model.shared.weight"
