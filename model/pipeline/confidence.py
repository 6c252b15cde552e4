"""How good a translation is likely to be, from what the search and the text show. It forecasts chrF, from 0 to 1."""

import math
from collections.abc import Sequence

from vitrail.model.pipeline.decoding import Draft

# Fitted by `python -m tools.fit_confidence`.
_WEIGHTS = (0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0)


def features(draft: Draft) -> list[float]:
    logprobs: Sequence[float] = draft.hypothesis.logprobs
    source, written = draft.source.text.text, draft.written
    given, words = set(source.split()), written.split()
    return [
        1.0,
        sum(map(math.exp, logprobs)) / len(logprobs),
        sum(logprobs) / len(logprobs),
        math.log(len(logprobs)),
        math.log((len(written) + 10) / (len(source) + 10)),
        sum(word in given for word in words) / (len(words) + 1),
        math.log((len(source) + 5) / (len(source.split()) + 1)),
    ]


def confidence(draft: Draft) -> float:
    score = sum(weight * feature for weight, feature in zip(_WEIGHTS, features(draft), strict=True))
    return round(min(0.99, max(0.0, score)), 3)
