"""How good a translation is likely to be, from what the search and the text show. It forecasts chrF, from 0 to 1."""

import math

from vitrail.model.pipeline.decoding import Draft

# Fitted by `python -m tools.fit_confidence`.
_WEIGHTS = (-0.397, 0.687, -0.049, 0.034, -0.24, 0.215)


def features(draft: Draft) -> list[float]:
    logprobs, written = draft.hypothesis.logprobs, draft.written
    runs = _letter_runs(written)
    return [
        1.0,
        sum(math.exp(4 * each) for each in logprobs) / len(logprobs),  # about the share of tokens that were sure
        sum(logprobs) / (len(written) + 10),
        math.log(len(logprobs)),
        math.log(len(logprobs) / (len(written) + 4)),  # rare words take many pieces
        len(runs & _letter_runs(draft.source.text.text)) / (len(runs) + 5),  # names and cognates are seldom wrong
    ]


def _letter_runs(text: str) -> set[str]:
    lower = text.lower()
    return {lower[start : start + 4] for start in range(len(lower) - 3)}


def confidence(draft: Draft) -> float:
    score = sum(weight * feature for weight, feature in zip(_WEIGHTS, features(draft), strict=True))
    return round(min(0.99, max(0.0, score)), 3)
