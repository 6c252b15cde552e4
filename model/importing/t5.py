"""T5, with the gated feed-forward layers of version 1.1 and Flan-T5."""

import re

import sentencepiece

from vitrail.model.errors import InputError
from vitrail.model.importing.checkpoint import Checkpoint
from vitrail.model.importing.foreign import Foreign, Languages, activation_of, choose_pair
from vitrail.model.store.folder import Json

_TASK = re.compile(r"translation_([a-z]{2,3})_to_([a-z]{2,3})")
_PREFIX_ADVICE = " If it was trained for another pair, give the words that ask for it with --prefix."
_ATTENTION = {"query": "q", "key": "k", "value": "v", "mix": "o"}


def read_t5(checkpoint: Checkpoint, config: Json, languages: Languages | None, prefix: str | None) -> Foreign:
    if prefix is None:
        languages, prefix = _task(checkpoint.name, config, languages)
    elif languages is None:
        raise InputError("With --prefix, also name the pair with --languages.")
    with checkpoint.reading("spiece.model") as path:
        model = path.read_bytes()
        processor = sentencepiece.SentencePieceProcessor(model_proto=model)

    feed_forward = config.get("feed_forward_proj", "relu")
    gated, depth = feed_forward.startswith("gated-"), config.get("num_decoder_layers") or config["num_layers"]
    architecture = {
        "state_size": config["d_model"],
        "heads": config["num_heads"],
        "head_size": config["d_kv"],
        "feed_forward_size": config["d_ff"],
        "encoder_layers": config["num_layers"],
        "decoder_layers": depth,
        "norm": "rms",
        "norm_epsilon": config.get("layer_norm_epsilon", 1e-6),
        "norm_first": True,
        "bias": False,
        "activation": activation_of("gelu_new" if feed_forward == "gated-gelu" else feed_forward.split("-")[-1]),
        "gated": gated,
        "positions": "relative",
        "buckets": config.get("relative_attention_num_buckets", 32),
        "farthest": config.get("relative_attention_max_distance", 128),
        "scaled_embedding": False,
        "scaled_scores": False,
        "scaled_readout": config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True)),
        "attention_layer": 2
        * depth
        // 3,  # in t5-small and t5-base, the heads there follow the words best or nearly so
    }
    # The rows after the pieces are sentinels for pre-training. They are not text, so they are left behind.
    pieces = {processor.id_to_piece(row): row for row in range(processor.get_piece_size())}
    padding: int = config.get("pad_token_id", 0)
    specials = padding, config.get("decoder_start_token_id", padding), config.get("eos_token_id", 1), processor.unk_id()
    asking = processor.encode(prefix, out_type=str)
    return Foreign(languages, architecture, (model, model), pieces, specials, asking, lambda our: _name(our, gated))


def _task(name: str, config: Json, asked: Languages | None) -> tuple[Languages, str]:
    tasks = ((_TASK.fullmatch(task), each) for task, each in (config.get("task_specific_params") or {}).items())
    prefixes = {(match[1], match[2]): each["prefix"] for match, each in tasks if match}
    if not prefixes:
        raise InputError(f"'{name}' names no pair of languages that it translates.{_PREFIX_ADVICE}")
    pair = choose_pair(name, list(prefixes), asked, _PREFIX_ADVICE)
    return pair, prefixes[pair]


def _name(ours: str, gated: bool) -> str:
    match ours.split("."):
        case [stack, "distances", *_]:
            return f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        case [stack, "norm", _]:
            return f"{stack}.final_layer_norm.weight"
        case [stack, "layers", index, sublayer, part, _]:
            place, module = {
                "self_attention": (0, "SelfAttention"),
                "cross_attention": (1, "EncDecAttention"),
                "feed_forward": (1 + (stack == "decoder"), "DenseReluDense"),
            }[sublayer]
            parts = _ATTENTION | {"expand": "wi_0" if gated else "wi", "gate": "wi_1", "contract": "wo"}
            layer = "layer_norm" if part == "norm" else f"{module}.{parts[part]}"
            return f"{stack}.block.{index}.layer.{place}.{layer}.weight"
    return "shared.weight"
