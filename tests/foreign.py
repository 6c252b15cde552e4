"""Tiny T5 and Marian models with seeded random weights, as `transformers` saves them."""

import io
import json

import sentencepiece
import torch
import transformers

from tests.support import TOY_WORDS, toy_pairs

PREFIX = "translate: "
_LETTERS = "abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ 0123456789 .,:!?'-é"


def sentencepiece_model(side, **ids):
    sentences = [pair[side] for pair in toy_pairs(200)] + [_LETTERS, " ".join(TOY_WORDS), PREFIX]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sentences),
        model_writer=model,
        vocab_size=120,
        hard_vocab_limit=False,
        character_coverage=1,
        num_threads=1,
        minloglevel=2,
        **ids,
    )
    return model.getvalue()


def randomised(model):
    """Norms and biases too, so that a weight under the wrong name shows."""
    generator = torch.Generator().manual_seed(0)
    for name, tensor in model.state_dict().items():
        if "embed_positions" not in name:
            tensor.normal_(name.endswith("norm.weight"), 0.13, generator=generator)
    return model.eval()


def save_t5(folder, *, gated=False):
    folder.mkdir()
    pieces = sentencepiece_model(1, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    (folder / "spiece.model").write_bytes(pieces)
    config = transformers.T5Config(
        vocab_size=sentencepiece.SentencePieceProcessor(model_proto=pieces).get_piece_size(),
        d_model=22,
        d_kv=7,
        num_heads=3,
        d_ff=37,
        num_layers=2,
        num_decoder_layers=4,
        relative_attention_num_buckets=8,
        relative_attention_max_distance=12,
        feed_forward_proj="gated-gelu" if gated else "relu",
        tie_word_embeddings=not gated,
        decoder_start_token_id=0,
        task_specific_params={f"translation_en_to_{target}": {"prefix": PREFIX} for target in ("fr", "de")},
    )
    model = transformers.T5ForConditionalGeneration(config)
    if gated:
        model.lm_head.weight = torch.nn.Parameter(model.lm_head.weight.detach().clone())
    randomised(model).save_pretrained(folder)
    (folder / "README.md").write_text("---\nlicense: apache-2.0\n---\n# A test model\n")
    return model, transformers.T5Tokenizer.from_pretrained(folder, extra_ids=0)


def save_marian(folder, tags=()):
    """Laid out as OPUS-MT is: two SentencePiece models, one list of ids that ends with padding, and pickled weights."""
    folder.mkdir()
    pieces = {"</s>", "<unk>", "<s>"}
    for side, name in enumerate(("source.spm", "target.spm")):
        (folder / name).write_bytes(sentencepiece_model(side))
        processor = sentencepiece.SentencePieceProcessor(str(folder / name))
        pieces.update(map(processor.id_to_piece, range(processor.get_piece_size())))
    tokens = ["</s>", "<unk>", *sorted(pieces - {"</s>", "<unk>", "<s>"}), *tags, "<pad>"]
    (folder / "vocab.json").write_text(json.dumps({token: row for row, token in enumerate(tokens)}))
    files = (str(folder / name) for name in ("source.spm", "target.spm", "vocab.json"))
    tokeniser = transformers.MarianTokenizer(*files, source_lang="en", target_lang="mul" if tags else "fr")
    tokeniser.save_pretrained(folder)

    sizes = {"layers": 3, "attention_heads": 3, "ffn_dim": 37}
    config = transformers.MarianConfig(
        vocab_size=len(tokens),
        d_model=18,
        **{f"{stack}_{name}": size for stack in ("encoder", "decoder") for name, size in sizes.items()},
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=len(tokens) - 1,
        decoder_start_token_id=len(tokens) - 1,
        forced_eos_token_id=None,
    )
    model = randomised(transformers.MarianMTModel(config))
    config.save_pretrained(folder)
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return model, tokeniser
