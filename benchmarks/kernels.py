"""The int8 kernel that this processor gets, and the portable one, beside plain float32."""

from functools import partial

from benchmarks.inputs import Inputs
from benchmarks.side_by_side import seconds
from vitrail.model import Translator
from vitrail.model.model import Model
from vitrail.model.speed.kernels import best_kernel, portable


def kernels(inputs: Inputs, _: int) -> None:
    texts = inputs.many[::2]
    tokens = inputs.tokens(texts)
    print("\nTarget tokens a second by kernel, in batches")
    for kernel in dict.fromkeys([best_kernel(), portable, None]):
        model = Model(inputs.translator.model.folder, kernel=kernel)
        precision = model.precision(None if kernel else "float32")
        model.network(precision)
        taken = seconds(partial(Translator(model).translate_batch, texts, precision=precision, include=[]))
        print(f"  {kernel.__name__ if kernel else 'float32':10}{tokens / taken:,.0f}", flush=True)
