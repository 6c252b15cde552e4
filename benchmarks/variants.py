"""Vitrail against itself: what each kernel gains, and what text handling costs."""

from functools import partial

from benchmarks.inputs import Inputs
from benchmarks.side_by_side import seconds, spread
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


def handling(inputs: Inputs, runs: int) -> None:
    """What splitting, guarding, checking and retrying cost."""
    translate = partial(inputs.translator.translate_batch, inputs.many, include=[])
    translate(bare=True)
    ratios = [seconds(translate) / seconds(partial(translate, bare=True)) for _ in range(runs)]
    print(f"\nText handling takes {spread(ratios, '.2f')} x the time of the bare network")
