"""Marian: a barely trained attention GRU in int8, made to write 1.2 tokens for each that it reads."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pymarian

folder, name = Path(sys.argv[1]), sys.argv[2]
size, beam, threads = map(int, sys.argv[3:])
model, vocabulary = folder / "marian.npz", folder / "marian.txt"
if not model.exists():
    vocabulary.write_text("</s>\n<unk>\n" + (folder / "vocabulary.txt").read_text())
    options = "--type s2s --dim-emb 384 --dim-rnn 512 --tied-embeddings-all --after-batches 1 --cpu-threads 1"
    files = f"--model {model} --vocabs {vocabulary} {vocabulary} --train-sets {folder}/dev.en {folder}/dev.fr"
    subprocess.run(
        [sys.executable, "-c", f"import pymarian; pymarian.Trainer('{options} {files}').train()"], check=True
    )
    weights = dict(np.load(model))
    weights["decoder_ff_logit_l2_b"][0, :2] = -50  # it must never choose to stop
    np.savez(model, **weights)

translator = pymarian.Translator(
    f"--models {model} --vocabs {vocabulary} {vocabulary} --optimize --gemm-type packed8 --max-length-factor 1.2 "
    f"--beam-size {beam} --mini-batch {size} --maxi-batch 100 --maxi-batch-sort src --cpu-threads {threads} "
    f"--quiet --quiet-translation{' --skip-cost' * (beam == 1)}"
)
lines = (folder / f"{name}.ids").read_text().splitlines()
translator.translate(lines[: 2 * size])
start = time.perf_counter()
tokens = sum(len(line.split()) for line in translator.translate(lines))
print(tokens / (time.perf_counter() - start))
