"""A draft that fails a check is searched for again: with more of it hidden, with a wider beam, and then in halves."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from vitrail.model.engines.engine import Engine
from vitrail.model.pipeline.decoding import Attempt, Draft, decode
from vitrail.model.pipeline.planning import Settings
from vitrail.model.text.segments import Reader, Source
from vitrail.model.text.vocabulary import PLACEHOLDERS

_HID, _WIDENED = "hid a span that the network had changed", "searched again with a wider beam"
_SPLIT = "split a sentence, as a part of it had been lost"
_WIDER_BEAM, _MOST_SPLITS = 4, 3
_SHORT = 12  # tokens: such a sentence is soon searched again, and is spoilt by one word that does not exist


def needs_retry(settings: Settings, draft: Draft) -> bool:
    is_soon_redone = settings.beam < _WIDER_BEAM and len(draft.source.ids) <= _SHORT
    return settings.repair and bool(draft.faults or (is_soon_redone and any(draft.flaws)))


def retry_faulty(
    settings: Settings, engine: Engine[Any], attempts: Sequence[Attempt], splits: int = _MOST_SPLITS
) -> list[list[Attempt]]:
    """For each attempt, the one that takes its place; or several, if its sentence was split."""
    latest = _search_again(settings, engine, attempts)
    halves = [_halves(settings.model.reader, attempt.drafts[0]) if splits else [] for attempt in latest]
    parts = decode(settings, engine, [source for sources in halves for source in sources])
    marked = [replace(part, retries=(_SPLIT,)) for part in parts]
    groups = iter(retry_faulty(settings, engine, marked, splits - 1) if parts else ())
    return [[each for _ in own for each in next(groups)] or [whole] for whole, own in zip(latest, halves, strict=True)]


def _search_again(settings: Settings, engine: Engine[Any], attempts: Sequence[Attempt]) -> list[Attempt]:
    latest, wider = list(attempts), replace(settings, beam=max(settings.beam, _WIDER_BEAM))

    def again(remedy: str, how: Settings, is_needed: Callable[[Draft], object]) -> None:
        drafts = {place: each.drafts[0] for place, each in enumerate(latest) if is_needed(each.drafts[0])}
        sources = [_with_more_hidden(settings.model.reader, draft, every=how is wider) for draft in drafts.values()]
        for place, attempt in zip(drafts, decode(how, engine, sources), strict=True):
            latest[place] = replace(attempt, retries=(*latest[place].retries, remedy))

    again(_HID, settings, lambda draft: draft.faults.guards)
    again(_WIDENED, wider, partial(needs_retry, settings))
    # The wider beam may itself change a span that the first search had kept.
    again(_WIDENED, wider, lambda draft: draft.faults.guards and len(draft.source.hidden) < len(PLACEHOLDERS))
    return latest


def _with_more_hidden(reader: Reader, draft: Draft, *, every: bool) -> Source:
    """The spans that came out wrong; and with `every`, if there are any, all the others too."""
    source, wrong = draft.source, draft.faults.guards
    return reader.read(source.segment, [*source.hidden.values(), *wrong, *(source.visible if wrong and every else ())])


def _halves(reader: Reader, draft: Draft) -> list[Source]:
    faults = draft.faults
    is_incomplete = faults.guards or faults.is_cut or faults.has_misread_clause
    return reader.halves(draft.source.segment, between_clauses=not faults.guards) if is_incomplete else []
