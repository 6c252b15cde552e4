"""Greedy search: the likeliest token at every step, after any that are forced."""

from collections.abc import Sequence
from itertools import count

from vitrail.model.engines.engine import Engine
from vitrail.model.search.hypothesis import Hypothesis, Prompt, SearchResult, forbidden
from vitrail.model.search.ranking import best
from vitrail.model.text.vocabulary import START


def greedy_search[State](
    engine: Engine[State], prompts: Sequence[Prompt], *, scored: bool = True, padding_ends: bool = False
) -> list[SearchResult]:
    """Without `scored`, the softmax over the vocabulary is skipped: the tokens are the same."""
    state, _ = engine.encode([prompt.source for prompt in prompts])
    hypotheses = [Hypothesis() for _ in prompts]
    running, previous = list(zip(prompts, hypotheses, strict=True)), [START] * len(prompts)

    for position in count():
        step = engine.step(previous, state)
        likeliest = best(
            step.logits, forbidden(position, padding_ends=padding_ends, writes_unknown=engine.writes_unknown)
        )
        unfinished = []
        for row, (prompt, hypothesis) in enumerate(running):
            token = prompt.forced[position] if position < len(prompt.forced) else likeliest[row]
            hypothesis.ids.append(token)
            hypothesis.rows.append(row)
            if scored:
                hypothesis.logprobs.append(step.logprobs.item(row, token))
            if not hypothesis.finished and position + 1 < prompt.limit:
                unfinished.append(row)

        if not unfinished:
            break
        state = step.state if len(unfinished) == len(running) else engine.select(step.state, unfinished)
        running = [running[row] for row in unfinished]
        previous = [hypothesis.ids[-1] for _, hypothesis in running]
    return [SearchResult([hypothesis]) for hypothesis in hypotheses]
