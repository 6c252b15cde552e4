"""CTranslate2: t5-small in int8, counted in its own pieces."""

import sys
import time
from pathlib import Path

import ctranslate2
import transformers

folder, name = Path(sys.argv[1]), sys.argv[2]
size, beam, threads = map(int, sys.argv[3:])
model = Path(sys.prefix) / "t5-small"
if not model.exists():
    ctranslate2.converters.TransformersConverter("google-t5/t5-small").convert(str(model), quantization="int8")

translator = ctranslate2.Translator(str(model), inter_threads=threads, intra_threads=1)
tokeniser = transformers.AutoTokenizer.from_pretrained("google-t5/t5-small")
lines = (folder / f"{name}.txt").read_text().splitlines()
sources = [[*tokeniser.tokenize(f"translate English to French: {line}"), "</s>"] for line in lines]
translator.translate_batch(sources[:2])
start = time.perf_counter()
results = translator.translate_batch(sources, max_batch_size=size, beam_size=beam)
print(sum(len(result.hypotheses[0]) + 1 for result in results) / (time.perf_counter() - start))
