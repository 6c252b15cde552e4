"""What a worker does with a batch of sentences, from first to last."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from vitrail.model.alignment.links import Side
from vitrail.model.engines.engine import Engine, Pause
from vitrail.model.pipeline.decoding import Attempt, decode
from vitrail.model.pipeline.experiments import recite, steer
from vitrail.model.pipeline.planning import PlannedSentence, Settings
from vitrail.model.pipeline.repairing import Finished, finish_attempts
from vitrail.model.pipeline.retrying import needs_retry, retry_faulty
from vitrail.model.text.rewrite import Span, shift


class Faulty(NamedTuple):
    """A sentence whose first attempt failed a check. It waits for its request's others, and they share a search."""

    sentence: PlannedSentence
    attempt: Attempt


def translate_sentences(
    settings: Settings, sentences: list[PlannedSentence], pause: Pause
) -> list[list[Finished] | Faulty]:
    engine = settings.engine(pause)
    known = {place: each for place, each in enumerate(sentences) if each.exact}
    plain = {place: each for place, each in enumerate(sentences) if not (each.exact or each.is_steered)}
    sources, forced = [each.source for each in plain.values()], [each.forced for each in plain.values()]
    attempts = dict(zip(plain, decode(settings, engine, sources, forced), strict=True))
    attempts |= {place: steer(settings, each, pause) for place, each in enumerate(sentences) if each.is_steered}

    sound = {place: each for place, each in attempts.items() if not needs_retry(settings, each.drafts[0])}
    finished = [*finish_attempts(settings, engine, [*sound.values()]), *recite(settings, engine, [*known.values()])]
    results = {place: [each] for place, each in zip([*sound, *known], finished, strict=True)}
    _align(settings, engine, [sentences[place] for place in results], [*results.values()])
    return [results.get(place) or Faulty(each, attempts[place]) for place, each in enumerate(sentences)]


def retry_sentences(settings: Settings, faulty: list[Faulty], pause: Pause) -> list[list[Finished]]:
    """A sentence that had to be split gives a result for each part."""
    engine = settings.engine(pause)
    groups = retry_faulty(settings, engine, [each.attempt for each in faulty])
    finished = iter(finish_attempts(settings, engine, [attempt for group in groups for attempt in group]))
    results = [list(islice(finished, len(group))) for group in groups]
    _align(settings, engine, [each.sentence for each in faulty], results)
    return results


def _align(
    settings: Settings, engine: Engine[Any], sentences: list[PlannedSentence], results: list[list[Finished]]
) -> None:
    align = partial(settings.model.aligner.align, engine)
    tagged = [
        (each, sentence.tagged)
        for parts, sentence in zip(results, sentences, strict=True)
        for each in parts
        if sentence.tagged
    ]
    for (result, _), links in zip(tagged, align([_as_the_caller_sees(*each) for each in tagged]), strict=True):
        result.tag_links = links
    wanting = [each for parts in results for each in parts if settings.detail.alignment]
    for result, alignment in zip(wanting, align([_as_the_caller_sees(each) for each in wanting]), strict=True):
        result.alignment = alignment


def _as_the_caller_sees(result: Finished, tagged: Sequence[Span] = ()) -> tuple[Side, Side]:
    """The caller's own sentence and the finished translation, ready to align."""
    draft, source, text = result.draft, result.draft.source, result.output.text
    hidden = [(guard.start, guard.end) for guard in source.hidden.values()]
    spans = list(map(source.text.to_original, draft.source_spans))
    read = Side.of(source.segment.text, source.ids[:-1], spans, hidden)
    if tagged:
        marked = [shift(span, -source.segment.start) for span in tagged]
        read = replace(read, watched=[any(start < b and a < end for a, b in marked) for start, end in spans])
    written = map(text.from_original, draft.target_spans)
    return read, Side.of(text.text, draft.hypothesis.words, written, result.output.restored)
