"""What a network reveals, token by token, about which source token a target token translates."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from vitrail.model.alignment.heads import pooled
from vitrail.model.engines.engine import Array, Engine, Values
from vitrail.model.network.design import Design
from vitrail.model.network.points import ATTENTION
from vitrail.model.search.greedy import greedy_search
from vitrail.model.search.hypothesis import Prompt
from vitrail.model.search.recorder import Recorder, Recording
from vitrail.model.text.vocabulary import END

_EMBEDDINGS = ("encoder.embedding", "decoder.embedding")
_FOR_FOCUS = ("encoder.annotations", "attention.query_state", ATTENTION)
_RIVALS = 8  # from each step; together they stand in for the whole vocabulary in a softmax
_SOME = 0.03
_CELLS = 1024  # steps times source tokens, worked on at once


class Evidence(NamedTuple):
    """[target, source] each. The last source column is the end token."""

    attention: Array  # in the step that wrote the token
    next_attention: Array  # in the step after it
    likelihood: Array  # log p(token | context = h[j]), or what stands in for it
    similarity: Array  # of the two tokens' embeddings, where both languages share a table


def gather_evidence(
    engine: Engine[Any],
    design: Design,
    pairs: Sequence[tuple[Sequence[int], Sequence[int]]],
    watched: Sequence[Sequence[bool] | None] = (),
) -> list[Evidence]:
    """For sources and targets without their end tokens, forced through the network as one batch.

    Most of the cost is in `focus`. It is spent only on the steps that gave some attention to a `watched` token.
    """
    if not pairs:
        return []
    points = tuple(design.points[name] for name in (*_EMBEDDINGS, *(design.cross_attention or _FOR_FOCUS)))
    recorder = Recorder(engine, Recording(points, candidates=0 if design.cross_attention else _RIVALS))
    prompts = [Prompt([*source, END], len(target) + 1, [*target, END]) for source, target in pairs]
    evidence = []
    for place, result in enumerate(greedy_search(recorder, prompts, scored=False)):
        [hypothesis] = result.hypotheses
        trace = recorder.tensors(place, hypothesis)
        if design.cross_attention:
            evidence.append(_from_heads(trace, design))
            continue
        likeliest = [token for ranking in recorder.candidates(hypothesis)[:-1] for token, _ in ranking]
        likelihood = _likelihood(engine, trace, hypothesis.words, likeliest, watched[place] if watched else None)
        similarity = _similarity(trace) if design.architecture.tied else np.zeros_like(likelihood)
        evidence.append(Evidence(trace[ATTENTION][:-1], trace[ATTENTION][1:], likelihood, similarity))
    return evidence


def _from_heads(trace: Values, design: Design) -> Evidence:
    """The step after a token has read it, so some of its heads look for what that token translated."""
    by_step = np.concatenate([trace[name] for name in design.cross_attention], 1)
    weights = by_step[..., len(design.prefix) :].swapaxes(0, 1)
    writing, reading = pooled(weights[:, :-1]), pooled(weights[:, 1:])
    return Evidence(writing, reading, np.log(reading + 1e-3), _similarity(trace))


def _similarity(trace: Values) -> Array:
    """Each step embeds the token that the step before it wrote."""
    return np.asarray(_unit(trace["decoder.embedding"][1:]) @ _unit(trace["encoder.embedding"]).T)


def _likelihood(
    engine: Engine[Any], trace: Values, written: list[int], likeliest: list[int], watched: Sequence[bool] | None
) -> Array:
    """Redo each step once for every source position, as if attention had all been there."""
    words, queries, annotations = (
        trace["decoder.embedding"],
        trace["attention.query_state"],
        trace["encoder.annotations"],
    )
    rivals, places = np.unique([*written, *likeliest], return_inverse=True)
    attention, wanted = trace[ATTENTION][:-1], np.arange(len(written))
    if watched is not None:
        on_watched = trace[ATTENTION][:, :-1] @ np.array(watched, np.float32)
        wanted = np.flatnonzero(np.maximum(on_watched[:-1], on_watched[1:]) > _SOME)
    likelihood = np.log(attention + 1e-3)
    for steps in (
        np.array_split(wanted, min(len(wanted), -(-len(wanted) * len(annotations) // _CELLS))) if len(wanted) else ()
    ):
        logits = engine.focus(words[steps], queries[steps], annotations, rivals.tolist())
        logits -= logits.max(-1, keepdims=True)
        likelihood[steps] = logits[np.arange(len(steps)), :, places[steps]] - np.log(np.exp(logits).sum(-1))
    return np.asarray(likelihood)


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12))
