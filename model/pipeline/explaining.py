"""Which of the user's pairs shaped a translation, token by token."""

import math
from collections import defaultdict

from vitrail.model.memory.memory import Example
from vitrail.model.pipeline.decoding import Draft
from vitrail.model.pipeline.results import Examples, Support, TokenExamples

_LEAST_SHARE = 0.01


def explain(draft: Draft, *, is_exact: bool) -> Examples | None:
    if draft.consulting is None:
        return None
    evidence, hypothesis = draft.consulting.evidence[draft.place], draft.hypothesis
    places: dict[Example, int] = {}
    tokens = []
    for step, (token, row, logprob) in enumerate(
        zip(hypothesis.ids, hypothesis.rows, hypothesis.logprobs, strict=True)
    ):
        advice, shares = draft.consulting.advice[step][row], defaultdict[Example, float](float)
        if evidence and advice:
            for owner, share in zip(
                *(each[advice.tokens == token] for each in (advice.owners, advice.shares)), strict=True
            ):
                shares[evidence.examples[owner]] += advice.weight * float(share) / max(1e-30, math.exp(logprob))
        support = [
            Support(places.setdefault(example, len(places)), round(min(1.0, share), 4))
            for example, share in sorted(shares.items(), key=lambda each: -each[1])
            if share >= _LEAST_SHARE
        ]
        alone = draft.consulting.alone[step][row]
        tokens.append(TokenExamples(support, draft.blueprint.target.tokens[alone], alone))
    nearest = max(draft.matches, key=lambda match: match.likeness, default=None)
    if is_exact and nearest:
        places.setdefault(nearest.example, len(places))
    return Examples(is_exact, list(places), nearest and nearest.example, tokens)
