"""Beam search. A sentence's beam narrows by one for each translation that it finishes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from typing import Literal, NamedTuple

from vitrail.model.engines.engine import Engine
from vitrail.model.search.hypothesis import Branch, Hypothesis, Prompt, SearchResult, forbidden
from vitrail.model.search.ranking import top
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
    prompt: Prompt
    width: int
    paths: list[_Path]
    result: SearchResult

    def advance(self, candidates: list[_Candidate], *, keep_tree: bool) -> None:
        candidates.sort(key=lambda candidate: -candidate.logprob)
        room = self.width - len(self.result.hypotheses)
        self.paths, branches = [], []
        for place, (logprob, path, row, token, token_logprob) in enumerate(candidates[: room + _DROPPED_SHOWN]):
            fate: Literal["kept", "finished", "dropped"] = "dropped"
            if place < room:
                old = path.hypothesis
                new = Hypothesis([*old.ids, token], [*old.logprobs, token_logprob], [*old.rows, row])
                fate = "finished" if new.finished or len(new.ids) == self.prompt.limit else "kept"
                if fate == "finished":
                    self.result.hypotheses.append(new)
                else:
                    self.paths.append(_Path(new, logprob, place))
            if keep_tree:
                branches.append(Branch(path.branch, token, logprob, fate))
        if keep_tree:
            self.result.tree.append(branches)


def beam_search[State](
    engine: Engine[State], prompts: Sequence[Prompt], width: int, *, keep_tree: bool = False, padding_ends: bool = False
) -> list[SearchResult]:
    state, _ = engine.encode([prompt.source for prompt in prompts])
    beams = [_Beam(prompt, width, [_Path(Hypothesis(), 0.0, None)], SearchResult([])) for prompt in prompts]
    previous = [START] * len(prompts)

    for position in count():
        step = engine.step(previous, state)
        ruled_out = forbidden(position, padding_ends=padding_ends, writes_unknown=engine.writes_unknown)
        rankings = top(step.logprobs, width + _DROPPED_SHOWN * keep_tree, ruled_out)
        first_row = 0
        for beam in (beam for beam in beams if beam.paths):
            forced = beam.prompt.forced[position : position + 1]
            candidates = [
                _Candidate(path.logprob + logprob, path, row, token, logprob)
                for row, path in enumerate(beam.paths, first_row)
                for token, logprob in [(token, step.logprobs.item(row, token)) for token in forced] or rankings[row]
            ]
            first_row += len(beam.paths)
            beam.advance(candidates, keep_tree=keep_tree)

        alive = [path.hypothesis for beam in beams for path in beam.paths]
        if not alive:
            break
        previous = [hypothesis.ids[-1] for hypothesis in alive]
        state = engine.select(step.state, [hypothesis.rows[-1] for hypothesis in alive])

    for beam in beams:
        beam.result.hypotheses.sort(key=lambda hypothesis: (not hypothesis.finished, -hypothesis.score))
    return [beam.result for beam in beams]
