"""What a translation memory costs."""

import resource
from functools import partial
from itertools import chain, islice
from statistics import median

from benchmarks.inputs import LANGUAGES, Inputs
from benchmarks.side_by_side import seconds, spread
from vitrail.model import Memory, Translator
from vitrail.model.corpora.reading import open_corpus


def memory(inputs: Inputs, runs: int) -> None:
    file, translator = inputs.data / "test/python-docs-memory.tsv.xz", Translator.load()
    sources = [source for source, _ in open_corpus(inputs.data / "test/python-docs-test.tsv", LANGUAGES).pairs][:200]
    translate = partial(translator.translate_batch, sources, include=[])
    translate()
    first = seconds(partial(translator.translate, sources[0], memory=file))
    print(
        f"\nA new memory of {len(translator.open_memory(file) or ()):,} pairs, to its first translation: {first:.1f} s"
    )
    print(f"  Cold, it takes {seconds(partial(translate, memory=file)) / seconds(translate):.1f} x the time of none")
    ratios = [seconds(partial(translate, memory=file)) / seconds(translate) for _ in range(runs)]
    print(f"  Warm, it takes {spread(ratios, '.2f')} x")


def million(inputs: Inputs, _: int) -> None:
    """The peak is the whole process's, so run this part alone."""
    files = sorted((inputs.data / "train").glob("europarl-*.xz"))
    pairs = islice(chain.from_iterable(open_corpus(file, LANGUAGES).pairs for file in files), 1_000_000)
    memories: list[Memory] = []
    reading = seconds(lambda: memories.append(Memory(pairs, LANGUAGES)))
    waits = [seconds(partial(inputs.translator.translate, text, memory=memories[0])) for text in inputs.few]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"\nA memory of {len(memories[0]):,} pairs is read in {reading:.0f} s, with a peak of {peak:,.0f} MB")
    print(f"  A new news sentence takes {median(waits):.2f} s, and at most {max(waits):.2f}")
