"""OpenNMT-py: a barely trained attention GRU, made to write 1.2 tokens for each that it reads."""

import subprocess
import sys
import time
from pathlib import Path

import torch
from onmt.bin.translate import _get_parser
from onmt.translate.translator import build_translator

folder, lines = Path(sys.argv[1]), sys.argv[2]
size, beam, threads = map(int, sys.argv[3:])
model = folder / "opennmt_step_1.pt"
if not model.exists():
    pairs = f"{{path_src: {folder}/dev.en, path_tgt: {folder}/dev.fr}}"
    (folder / "opennmt.yaml").write_text(f"data: {{corpus: {pairs}}}\n")
    options = (
        "-share_vocab -share_embeddings -share_decoder_embeddings -encoder_type brnn -rnn_type GRU "
        "-global_attention mlp -layers 5 -hidden_size 384 -word_vec_size 384 -train_steps 1 -num_workers 0"
    )
    files = [
        "-config",
        f"{folder}/opennmt.yaml",
        "-src_vocab",
        f"{folder}/vocabulary.txt",
        "-save_model",
        f"{folder}/opennmt",
    ]
    subprocess.run([sys.executable, "-m", "onmt.bin.train", *files, *options.split()], check=True)

torch.set_num_threads(threads)
arguments = ["-model", str(model), "-src", "-", "-output", f"{folder}/opennmt.out", "-beam_size", str(beam)]
translator = build_translator(_get_parser().parse_args([*arguments, "-max_length_ratio", "0"]))
vocabulary = translator.vocabs["src"]
sources = sorted((vocabulary(line.split()) for line in (folder / f"{lines}.ids").read_text().splitlines()), key=len)


def translate(batch: list[list[int]]) -> int:
    lengths = torch.tensor([len(source) for source in batch])
    translator.min_length = translator.max_length = round(1.2 * lengths.float().mean().item())
    padded = torch.nn.utils.rnn.pad_sequence([torch.tensor(source) for source in batch], True, 1)
    results = translator.translate_batch({"src": padded[:, :, None], "srclen": lengths}, False)
    return sum(len(predictions[0]) for predictions in results["predictions"])


translate(sources[:2])
start = time.perf_counter()
tokens = sum(translate(sources[first : first + size][::-1]) for first in range(0, len(sources), size))
print(tokens / (time.perf_counter() - start))
