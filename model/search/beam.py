"""Beam search. A sentence's beam narrows by one for each translation that it finishes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

import torch

from vitrail.model.network.network import Network
from vitrail.model.network.packing import Packed
from vitrail.model.network.probe import Probe, unwatched
from vitrail.model.search.hypothesis import Branch, Found, Hypothesis, Task, forbidden
from vitrail.model.speed.selection import indexes, top
from vitrail.model.text.vocabulary import START

_DROPPED_SHOWN = 3  # runners-up kept in the tree at each step


class _Path(NamedTuple):
    hypothesis: Hypothesis
    logprob: float
    branch: int | None


class _Candidate(NamedTuple):
    logprob: float  # of the whole path
    path: _Path
    row: int
    token: int
    token_logprob: float


@dataclass(slots=True)
class _Beam:
    task: Task
    width: int
    paths: list[_Path]
    found: Found

    def advance(self, candidates: list[_Candidate], *, keep_tree: bool) -> None:
        candidates.sort(key=lambda candidate: -candidate.logprob)
        room = self.width - len(self.found.hypotheses)
        self.paths, branches = [], []
        for place, (logprob, path, row, token, token_logprob) in enumerate(candidates[: room + _DROPPED_SHOWN]):
            fate: Literal["kept", "finished", "dropped"] = "dropped"
            if place < room:
                old = path.hypothesis
                new = Hypothesis([*old.ids, token], [*old.logprobs, token_logprob], [*old.rows, row])
                fate = "finished" if new.finished or len(new.ids) == self.task.limit else "kept"
                if fate == "finished":
                    self.found.hypotheses.append(new)
                else:
                    self.paths.append(_Path(new, logprob, place))
            if keep_tree:
                branches.append(Branch(path.branch, token, logprob, fate))
        if keep_tree:
            self.found.tree.append(branches)


@torch.inference_mode()
def beam_search(
    network: Network,
    tasks: Sequence[Task],
    width: int,
    probe: Probe = unwatched,
    *,
    keep_tree: bool = False,
    padding_ends: bool = False,
) -> list[Found]:
    device = network.device
    state, whole_memory = network.encode(Packed([task.source for task in tasks], device), probe)
    beams = [_Beam(task, width, [_Path(Hypothesis(), 0.0, None)], Found([])) for task in tasks]
    memory, owners, tokens = whole_memory, list(range(len(tasks))), [START] * len(tasks)

    for step in count():
        logits, state = network.decoder.step(indexes(tokens, device), state, memory, probe)
        logprobs = logits.log_softmax(-1)
        forced = {
            row: [(tasks[owner].forced[step], logprobs[row, tasks[owner].forced[step]].item())]
            for row, owner in enumerate(owners)
            if step < len(tasks[owner].forced)
        }
        logprobs.index_fill_(1, indexes(forbidden(step, padding_ends=padding_ends), device), -math.inf)
        values, ids = (part.tolist() for part in top(logprobs, width + (_DROPPED_SHOWN if keep_tree else 0)))

        first_row = 0
        for beam in (beam for beam in beams if beam.paths):
            candidates = [
                _Candidate(path.logprob + value, path, row, token, value)
                for row, path in enumerate(beam.paths, first_row)
                for token, value in forced.get(row) or zip(ids[row], values[row], strict=True)
                if value != -math.inf
            ]
            first_row += len(beam.paths)
            beam.advance(candidates, keep_tree=keep_tree)

        alive = [(owner, path.hypothesis) for owner, beam in enumerate(beams) for path in beam.paths]
        if not alive:
            break
        tokens = [hypothesis.ids[-1] for _, hypothesis in alive]
        state = state[indexes([hypothesis.rows[-1] for _, hypothesis in alive], device)]
        if owners != (new_owners := [owner for owner, _ in alive]):
            owners, memory = new_owners, whole_memory[indexes(new_owners, device)]

    for beam in beams:
        beam.found.hypotheses.sort(key=lambda hypothesis: (not hypothesis.finished, -hypothesis.score))
    return [beam.found for beam in beams]
