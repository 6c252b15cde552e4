"""What BLEU on news does not show: python -m recipes.en_fr.checks DATA MODEL..."""

import random
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from sacrebleu import corpus_chrf

from recipes.en_fr.interface import interface_pairs
from recipes.en_fr.mixture import WRITTEN, news_dev, read
from recipes.en_fr.variations import with_placeholders
from vitrail.model import Translator
from vitrail.model.corpora.corpus import Pair
from vitrail.model.text.vocabulary import PLACEHOLDERS


def check(translator: Translator, data: Path) -> dict[str, float]:
    def translate(pairs: list[Pair], *, bare: bool = False) -> list[str]:
        results = translator.translate_batch([source for source, _ in pairs], include=[], bare=bare)
        return [result.translation for result in results]

    def percent_as_listed(pairs: list[Pair]) -> float:
        return 100 * mean(ours == french for ours, (_, french) in zip(translate(pairs), pairs, strict=True))

    def chrf(pairs: list[Pair]) -> float:
        return corpus_chrf(translate(pairs), [[french for _, french in pairs]]).score

    words = list(read(WRITTEN / "words.tsv"))
    taught = {source.lower() for source, _ in (*words, *read(WRITTEN / "phrases.tsv"))}
    capitalised = [(english.capitalize(), french.capitalize()) for english, french in words if english.islower()]
    figures = {
        "Listed words, % as listed": percent_as_listed(words),
        "The same, capitalised": percent_as_listed(capitalised),
        "Unseen interface strings, chrF": chrf([p for p in interface_pairs()[1] if p[0].lower() not in taught]),
        "TICO-19, chrF": chrf(list(read(data / "formats/tico19.tmx"))),
    }

    hidden = list(with_placeholders(news_dev(data), dict(words), random.Random(0)))[:800]
    mistakes = defaultdict(list)
    for (source, _), written in zip(hidden, translate(hidden, bare=True), strict=True):
        given, copied = (sorted(char for char in text if char in PLACEHOLDERS) for text in (source, written))
        mistakes["2 or 3" if len(given) < 4 else "4 to 8"].append(given != copied)
    return figures | {f"{count} placeholders, % miscopied": 100 * mean(each) for count, each in mistakes.items()}


if __name__ == "__main__":
    for model in sys.argv[2:]:
        print(model)
        for name, figure in check(Translator.load(model), Path(sys.argv[1])).items():
            print(f"  {name:36}{figure:5.1f}")
