"""Sentences that are not simply searched for: steered by the caller, or recited from a memory."""

from dataclasses import replace
from typing import Any

from vitrail.model.engines.engine import Engine, Pause
from vitrail.model.inspection.diagnosis import diagnose
from vitrail.model.inspection.edits import Editor
from vitrail.model.memory.memory import Match
from vitrail.model.pipeline.decoding import Attempt, decode
from vitrail.model.pipeline.options import Detail
from vitrail.model.pipeline.planning import PlannedSentence, Settings
from vitrail.model.pipeline.repairing import Finished, finish_attempts, finish_drafts
from vitrail.model.text.finishing import Output
from vitrail.model.text.segments import LONGEST_KNOWN
from vitrail.model.text.vocabulary import END


def steer(settings: Settings, sentence: PlannedSentence, pause: Pause) -> Attempt:
    """A diagnosis sets the forced target against what the search finds by itself."""
    model, source = settings.model, sentence.source

    def search(settings: Settings, forced: list[int]) -> tuple[Attempt, Editor]:
        editor = Editor(sentence.edits, model.points, len(source.ids))
        engine = model.reference(pause, editor.changes) if sentence.edits else settings.engine(pause)
        return decode(settings, engine, [source], [forced], unedited=settings.engine(pause))[0], editor

    is_whole = END in sentence.forced
    attempt, editor = search(replace(settings, beam=1) if is_whole else settings, list(sentence.forced))
    steered = attempt.drafts[0].hypothesis
    editor.check_reached(len(steered.ids))
    if not sentence.is_diagnosed:
        return attempt
    own, _ = search(replace(settings, detail=Detail(tree=True)), [])
    [output] = finish_drafts(settings, settings.engine(pause), own.drafts[:1]).values()
    result = replace(attempt.result, tree=own.result.tree)
    return replace(attempt, result=result, diagnosis=diagnose(steered, own.result, output.text.text))


def recite(settings: Settings, engine: Engine[Any], sentences: list[PlannedSentence]) -> list[Finished]:
    """Sentences that a memory has. Their translations are forced for the trace, and given back exactly."""
    known = [each.exact for each in sentences if each.exact]
    forcing = replace(settings, beam=1, repair=False, detail=replace(settings.detail, tree=False))
    sources, targets = [each.source for each in sentences], [each.forced for each in sentences]
    attempts = decode(forcing, engine, sources, targets, [[Match(each.example, 1.0)] for each in known])
    results = finish_attempts(forcing, engine, attempts)
    for result, exact in zip(results, known, strict=True):
        target = exact.example.target
        text = result.output.text.become(target[:LONGEST_KNOWN])
        result.output, result.exact = (
            Output(text.replace([(len(text.text), len(text.text), target[LONGEST_KNOWN:])]), []),
            exact,
        )
    return results
