"""Greedy search: the likeliest token at every step, after any that are forced."""

from collections.abc import Sequence
from itertools import count

import torch

from vitrail.model.network.network import Network
from vitrail.model.network.packing import Packed
from vitrail.model.network.probe import Probe, unwatched
from vitrail.model.search.hypothesis import Found, Hypothesis, Task, forbidden
from vitrail.model.speed.selection import best, indexes
from vitrail.model.text.vocabulary import START


@torch.inference_mode()
def greedy_search(
    network: Network,
    tasks: Sequence[Task],
    probe: Probe = unwatched,
    *,
    scored: bool = True,
    padding_ends: bool = False,
) -> list[Found]:
    """Without `scored`, the softmax over the vocabulary is skipped: the tokens are the same."""
    device = network.device
    state, memory = network.encode(Packed([task.source for task in tasks], device), probe)
    hypotheses = [Hypothesis() for _ in tasks]
    running = list(zip(tasks, hypotheses, strict=True))
    previous = torch.full((len(tasks),), START, device=device)

    for step in count():
        logits, state = network.decoder.step(previous, state, memory, probe)
        logprobs = logits.log_softmax(-1) if scored else None
        choices = zip(running, best(logits, forbidden(step, padding_ends=padding_ends)), strict=True)
        tokens = [task.forced[step] if step < len(task.forced) else token for (task, _), token in choices]
        previous = indexes(tokens, device)
        chosen = [[]] * len(tokens) if logprobs is None else logprobs.gather(1, previous.unsqueeze(1)).tolist()

        unfinished = []
        for row, (task, hypothesis) in enumerate(running):
            hypothesis.ids.append(tokens[row])
            hypothesis.logprobs += chosen[row]
            hypothesis.rows.append(row)
            if not hypothesis.finished and step + 1 < task.limit:
                unfinished.append(row)

        if not unfinished:
            break
        if len(unfinished) < len(running):
            rows = indexes(unfinished, device)
            previous, state, memory = previous.index_select(0, rows), state.index_select(0, rows), memory[rows]
            running = [running[row] for row in unfinished]
    return [Found([hypothesis]) for hypothesis in hypotheses]
