"""Each feature at a usual size and at ten times it. Time should grow no faster than the job."""

from collections.abc import Callable
from functools import partial
from typing import Any

from benchmarks.inputs import LANGUAGES, Inputs
from benchmarks.side_by_side import seconds
from vitrail.model.corpora.corpus import Corpus
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.evaluation.scores import System, score
from vitrail.model.training.data import Examples, clean
from vitrail.model.training.recipe import resolve


def growth(inputs: Inputs, _: int) -> None:
    translator, lines = inputs.translator, inputs.many
    pieces, recipe = translator.model.blueprint.source, resolve({})
    europarl = list(open_corpus(inputs.data / "train/europarl-1.tsv.xz", LANGUAGES).pairs)

    def html(count: int) -> object:
        marked = (f"<p><b>{line.partition(' ')[0]}</b> {line.partition(' ')[2]}</p>" for line in lines[:count])
        return translator.translate("".join(marked), format="html", include=[])

    def corpus(count: int) -> object:
        return Examples(clean([Corpus("europarl", europarl[:count])], None, recipe), pieces, pieces, 80)

    def repeated(unit: str, **options: Any) -> Callable[[int], object]:
        return lambda count: translator.translate(unit * (count // len(unit)), include=[], **options)

    jobs: list[tuple[str, int, Callable[[int], object]]] = [
        (
            "A document on one line, sentences",
            80,
            lambda count: translator.translate(" ".join(lines[:count])).to_json(),
        ),
        ("HTML with a tag in each sentence", 20, html),
        ("A default trace, sentences", 5, lambda count: translator.trace("\n".join(lines[:count])).to_json()),
        ("Alignment, pairs", 30, lambda count: translator.start_aligning(inputs.news[:count]).result()),
        ("Influence, words", 6, lambda count: translator.influence(" ".join(" ".join(lines[1:9]).split()[:count]))),
        ("Evaluation, pairs", 100, lambda count: score([System.run(translator, inputs.news[:count])])),
        ("Corpus loading, pairs", 10_000, corpus),
        ("One word, characters", 50_000, repeated("a")),
        ("Punctuation, characters", 50_000, repeated('.!?"(- ')),
        ("Flag emoji, characters", 50_000, repeated("🇫🇷")),
        ("Joined emoji, characters", 50_000, repeated("👩\u200d")),
        ("Combining marks, characters", 50_000, repeated("\u0301")),
        ("Capitals and brackets, characters", 500, repeated("A(")),
        ("Unclosed braces, characters", 5_000, repeated("{{ {n, plural, a {")),
        ("Markers and escapes, characters", 5_000, repeated("*1 [2 \\n")),
        ("Unclosed tags, characters", 50_000, repeated("<a b='", format="html")),
    ]
    translator.influence("Load both precisions.")
    print("\nSeconds at the usual size, and at ten times it")
    for title, size, job in jobs:
        usual, large = seconds(partial(job, size)), seconds(partial(job, 10 * size))
        print(
            f"  {title:36}{size:>7,}: {usual:6.2f}   {10 * size:>7,}: {large:6.2f}   {large / usual:4.1f} x", flush=True
        )
