"""Hugging Face's transformers: t5-small in float32 through `generate`, on batches sorted by length."""

import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers

folder, name = Path(sys.argv[1]), sys.argv[2]
size, beam, threads = map(int, sys.argv[3:])
torch.set_num_threads(threads)
model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")
tokeniser = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
lines = [f"translate English to French: {line}" for line in (folder / f"{name}.txt").read_text().splitlines()]
lines.sort(key=lambda line: len(tokeniser.tokenize(line)))
batches = [tokeniser(lines[at : at + size], padding=True, return_tensors="pt") for at in range(0, len(lines), size)]


def tokens_for(batch: Any) -> int:
    written = model.generate(**batch, num_beams=beam, max_new_tokens=3 * batch.input_ids.shape[1])
    # Whatever follows a sentence's end token only fills the batch.
    ends = written[:, 1:] == model.config.eos_token_id
    return int((ends.cumsum(1) - ends.long() == 0).sum())


tokens_for(tokeniser(lines[:2], padding=True, return_tensors="pt"))
start = time.perf_counter()
print(sum(map(tokens_for, batches)) / (time.perf_counter() - start))
