"""A draft that fails a check is searched for again. Then each is mended, and given back what was hidden from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from vitrail.model.alignment.links import Alignment, Side
from vitrail.model.engines.engine import Engine
from vitrail.model.inspection.diagnosis import Diagnosis
from vitrail.model.pipeline.decoding import Attempt, Draft, decode
from vitrail.model.pipeline.planning import Settings
from vitrail.model.search.hypothesis import Branch
from vitrail.model.text.finishing import Output, finish
from vitrail.model.text.guards import Guard
from vitrail.model.text.vocabulary import PLACEHOLDERS

_HID, _WIDENED = "hid a span that the network had changed", "searched again with a wider beam"
_PASSED_OVER = "passed over a likelier translation that failed a check"
_SPLIT = "split a sentence, as a part of it had been lost"
_WIDER_BEAM, _MOST_SPLITS = 4, 3
_SHORT = 12  # tokens: such a sentence is soon searched again, and is spoilt by one word that does not exist
_NO_LINKS = Alignment([], [], np.zeros((0, 0)))


@dataclass
class Finished:
    draft: Draft
    output: Output
    alternatives: list[tuple[str, float]] | None  # with their log-probabilities
    tree: list[list[Branch]]
    diagnosis: Diagnosis | None
    alignment: Alignment | None = None


def retry_faulty(
    settings: Settings, engine: Engine[Any], attempts: Sequence[Attempt], splits: int = _MOST_SPLITS
) -> list[list[Attempt]]:
    """A sentence that is still not all there is translated in halves, and so gives several attempts."""
    latest = _search_again(settings, engine, attempts)
    halves = {}
    for place, attempt in enumerate(latest if splits else ()):
        faults, segment = attempt.drafts[0].faults, attempt.drafts[0].source.segment
        if faults.guards or faults.is_cut or faults.has_misread_clause:
            halves[place] = settings.model.reader.halves(segment, between_clauses=not faults.guards) or []
    parts = [
        replace(each, retries=(_SPLIT,))
        for each in decode(settings, engine, [source for sources in halves.values() for source in sources])
    ]
    groups = iter(retry_faulty(settings, engine, parts, splits - 1) if parts else ())
    return [
        [each for _ in halves.get(place, ()) for each in next(groups)] or [attempt]
        for place, attempt in enumerate(latest)
    ]


def _search_again(settings: Settings, engine: Engine[Any], attempts: Sequence[Attempt]) -> list[Attempt]:
    """First hide the spans that came out wrong. If that is not enough, hide all and widen the beam."""
    latest, wider = list(attempts), replace(settings, beam=max(settings.beam, _WIDER_BEAM))

    def again(remedy: str, how: Settings, hiding: dict[int, Sequence[Guard]]) -> None:
        old = [latest[place].drafts[0].source for place in hiding]
        sources = [
            settings.model.reader.read(source.segment, [*source.hidden.values(), *guards])
            for source, guards in zip(old, hiding.values(), strict=True)
        ]
        for place, attempt in zip(hiding, decode(how, engine, sources), strict=True):
            latest[place] = replace(attempt, retries=(*latest[place].retries, remedy))

    def best() -> list[tuple[int, Draft]]:
        return [(place, attempt.drafts[0]) for place, attempt in enumerate(latest)]

    def needs_wider_beam(draft: Draft) -> bool:
        return bool(draft.faults) or (
            any(draft.flaws) and len(draft.source.ids) <= _SHORT and settings.beam < wider.beam
        )

    def all_guards(draft: Draft) -> list[Guard]:
        return draft.faults.guards and [*draft.faults.guards, *draft.source.segment.guards]

    again(_HID, settings, {place: draft.faults.guards for place, draft in best() if draft.faults.guards})
    again(_WIDENED, wider, {place: all_guards(draft) for place, draft in best() if needs_wider_beam(draft)})
    # The wider beam may itself change a span that the first search had kept.
    again(
        _WIDENED,
        wider,
        {
            place: all_guards(draft)
            for place, draft in best()
            if draft.faults.guards and len(draft.source.hidden) < len(PLACEHOLDERS)
        },
    )
    return latest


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
