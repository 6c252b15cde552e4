"""CTranslate2: t5-small in int8, counted in its own pieces."""

import os
import sys
import time
from pathlib import Path

import ctranslate2
import transformers

folder, task = Path(sys.argv[1]), sys.argv[2]
model = Path(sys.prefix) / "t5-small"
if not model.exists():
    ctranslate2.converters.TransformersConverter("google-t5/t5-small").convert(str(model), quantization="int8")

name, size, beam = {"batch": ("many", 64, 1), "single": ("few", 1, 1), "beam": ("few", 16, 5)}[task]
threads = 1 if task == "single" else len(os.sched_getaffinity(0))
translator = ctranslate2.Translator(str(model), inter_threads=threads, intra_threads=1)
tokeniser = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
lines = (folder / f"{name}.txt").read_text().splitlines()
sources = [[*tokeniser.tokenize(f"translate English to French: {line}"), "</s>"] for line in lines]
translator.translate_batch(sources[:2])
start = time.perf_counter()
results = translator.translate_batch(sources, max_batch_size=size, beam_size=beam)
print(sum(len(result.hypotheses[0]) + 1 for result in results) / (time.perf_counter() - start))
