"""Copy augmentation: teach a network to carry across what it has never seen."""

import random
import string
from collections import Counter

import regex

from vitrail.model.corpora.corpus import Pair
from vitrail.model.text.vocabulary import PLACEHOLDERS

_NAME_OR_NUMBER = regex.compile(r"\b(?:\p{Lu}\p{L}{2,}|\d+)\b")
_EURO = regex.compile(r"\bEUR (\d[\d,.]*)")
_SHORT = 40  # characters


def shared_spans(pair: Pair) -> list[str]:
    """Names and numbers that stand exactly once on each side."""
    source, target = (Counter(_NAME_OR_NUMBER.findall(side)) for side in pair)
    return [span for span, count in source.items() if count == 1 == target[span]]


def augment(pair: Pair, rng: random.Random) -> Pair:
    """The chances here are for a pair that was already drawn for augmentation, one in three by default."""
    free = rng.sample(PLACEHOLDERS, len(PLACEHOLDERS))
    swaps = {
        span: free.pop() if len(free) > 1 and rng.random() < 0.3 else _scramble(span, rng)
        for span in shared_spans(pair)
        if span != "EUR"
    }
    source, target = (_NAME_OR_NUMBER.sub(lambda match: swaps.get(match[0], match[0]), side) for side in pair)

    if "EUR" in source and "EUR" in target:
        sign = rng.choice("€$£")
        source, target = _EURO.sub(rf"{sign}\1", source).replace("EUR", sign), target.replace("EUR", sign)
    if len(source) < _SHORT and source[-1] == "." == target[-1] and rng.random() < 0.18:
        source, target = source[:-1] or source, target[:-1] or target
        if rng.random() < 0.5:
            source, target = source[0].lower() + source[1:], target[0].lower() + target[1:]
    if rng.random() < 0.03:
        layout = rng.choice(["{1} {0}", "{0} {1}"])
        source, target = layout.format(source, free[0]), layout.format(target, free[0])
    return source, target


def _scramble(span: str, rng: random.Random) -> str:
    if span[0].isdigit():
        return str(rng.randrange(10 ** (len(span[:12]) - 1), 10 ** len(span[:12])))
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(3, 8))).capitalize()
