"""Each draft is mended, and given back what was hidden from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from vitrail.model.alignment.links import Alignment, Side
from vitrail.model.engines.engine import Engine
from vitrail.model.inspection.diagnosis import Diagnosis
from vitrail.model.pipeline.decoding import Attempt, Draft
from vitrail.model.pipeline.planning import Settings
from vitrail.model.pipeline.remembering import Exact
from vitrail.model.search.hypothesis import Branch
from vitrail.model.text.finishing import Output, finish

_PASSED_OVER = "passed over a likelier translation that failed a check"
_NO_LINKS = Alignment([], [], np.zeros((0, 0)))


@dataclass
class Finished:
    draft: Draft
    output: Output
    alternatives: list[tuple[str, float]] | None  # with their log-probabilities
    tree: list[list[Branch]]
    diagnosis: Diagnosis | None
    alignment: Alignment | None = None  # for the reply
    tag_links: Alignment | None = None  # exact only around its tags
    exact: Exact | None = None


def finish_attempts(settings: Settings, engine: Engine[Any], attempts: Sequence[Attempt]) -> list[Finished]:
    offered = [[attempt.drafts[0], *_runners_up(settings, attempt)] for attempt in attempts]
    outputs = finish_drafts(settings, engine, [draft for drafts in offered for draft in drafts])
    results = []
    for attempt, (best, *others) in zip(attempts, offered, strict=True):
        output = outputs[best]
        output.repairs[:0] = [*attempt.retries, *[_PASSED_OVER] * (best.hypothesis is not attempt.result.hypotheses[0])]
        distinct: dict[str, float] = {}
        for draft in (best, *others):
            distinct.setdefault(outputs[draft].text.text, draft.hypothesis.logprob)
        alternatives = list(distinct.items())[1 : 1 + settings.alternatives] if settings.alternatives else None
        results.append(Finished(best, output, alternatives, attempt.result.tree, attempt.diagnosis))
    return results


def finish_drafts(settings: Settings, engine: Engine[Any], drafts: Sequence[Draft]) -> dict[Draft, Output]:
    """A lost placeholder or a stressed word finds its place by word alignment, so those drafts are aligned first."""
    linked = [draft for draft in drafts if _has_words_to_place(settings, draft)]
    found = settings.model.aligner.align(engine, [_as_the_network_saw(draft) for draft in linked])
    alignments, language = dict(zip(linked, found, strict=True)), settings.model.reader.target_language
    return {
        draft: finish(
            draft.source,
            draft.written,
            alignments.get(draft, _NO_LINKS).partner,
            language,
            draft.faults if settings.repair else None,
        )
        for draft in drafts
    }


def _runners_up(settings: Settings, attempt: Attempt) -> list[Draft]:
    others = attempt.drafts[1:] if settings.alternatives else []
    return [draft for draft in others if not (settings.repair and draft.faults.guards)]


def _has_words_to_place(settings: Settings, draft: Draft) -> bool:
    has_lost_one = settings.repair and any(placeholder not in draft.written for placeholder in draft.source.hidden)
    return has_lost_one or bool(draft.source.casing.stressed)


def _as_the_network_saw(draft: Draft) -> tuple[Side, Side]:
    read = Side.of(draft.source.text.text, draft.source.ids[:-1], draft.source_spans)
    return read, Side.of(draft.written, draft.hypothesis.words, draft.target_spans)
