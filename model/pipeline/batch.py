"""What a worker does with a batch of sentences, from first to last."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from vitrail.model.alignment.links import Side
from vitrail.model.engines.engine import Engine, Pause
from vitrail.model.pipeline.decoding import decode
from vitrail.model.pipeline.experiments import recite, steer
from vitrail.model.pipeline.planning import PlannedSentence, Settings
from vitrail.model.pipeline.repairing import Finished, finish_attempts
from vitrail.model.pipeline.retrying import retry_faulty
from vitrail.model.text.rewrite import Span, shift


def translate_sentences(settings: Settings, sentences: list[PlannedSentence], pause: Pause) -> list[list[Finished]]:
    """A sentence that had to be split gives a result for each part."""
    engine = settings.engine(pause)
    recited = iter(recite(settings, engine, [each for each in sentences if each.exact]))
    searched = iter(_search(settings, engine, [each for each in sentences if not each.exact], pause))
    results = [[next(recited)] if each.exact else next(searched) for each in sentences]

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
    return results


def _search(
    settings: Settings, engine: Engine[Any], sentences: list[PlannedSentence], pause: Pause
) -> list[list[Finished]]:
    plain = [each for each in sentences if not each.is_steered]
    together = iter(decode(settings, engine, [each.source for each in plain], [each.forced for each in plain]))
    attempts = [steer(settings, each, pause) if each.is_steered else next(together) for each in sentences]
    groups = retry_faulty(settings, engine, attempts) if settings.repair else [[attempt] for attempt in attempts]
    finished = iter(finish_attempts(settings, engine, [attempt for group in groups for attempt in group]))
    return [list(islice(finished, len(group))) for group in groups]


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
