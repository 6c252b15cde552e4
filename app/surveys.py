"""Surveys for the service. Those of memories are kept, as a user asks one question after another."""

import threading
import weakref
from collections.abc import Sequence

from cachetools import LRUCache

from vitrail.app.limits import MAX_SURVEY_CHARACTERS, SURVEY_UNITS, SURVEYS_KEPT
from vitrail.model.errors import TooLargeError
from vitrail.model.inspection.units import Survey
from vitrail.model.memory.memory import Memory
from vitrail.model.network.points import Point
from vitrail.model.pipeline.jobs import Job
from vitrail.model.pipeline.translator import Translator


class Surveys:
    def __init__(self) -> None:
        self._kept: LRUCache[object, Survey] = LRUCache(SURVEYS_KEPT)
        self._lock = threading.Lock()

    def start(self, translator: Translator, corpus: Memory | Sequence[str], point: Point) -> Job[Survey]:
        characters = MAX_SURVEY_CHARACTERS * SURVEY_UNITS // max(SURVEY_UNITS, point.size or 0)
        if not isinstance(corpus, Memory):
            if sum(map(len, corpus)) > characters:
                raise TooLargeError(f"For {point.name}, the texts can have {characters:,} characters.")
            return translator.start_survey(corpus, None, point)

        key = weakref.ref(corpus), translator.model.weights.revision, point.name
        with self._lock:
            if kept := self._kept.get(key):
                return Job.done(kept)

        def keep(survey: Survey) -> Survey:
            with self._lock:
                self._kept[key] = survey
            return survey

        pairs = corpus.sample(characters)
        return translator.start_survey([each.source for each in pairs], [each.target for each in pairs], point).then(
            keep
        )
