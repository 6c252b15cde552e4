"""One search over a batch of sources, and its hypotheses as text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from vitrail.model.engines.engine import Array, Engine
from vitrail.model.inspection.diagnosis import Diagnosis
from vitrail.model.memory.consulting import Consulting, Evidence
from vitrail.model.memory.memory import Match
from vitrail.model.pipeline.coverage import CLAUSE_END, has_misread_clause, has_shortened_list, word_being_read
from vitrail.model.pipeline.planning import Settings
from vitrail.model.search.beam import beam_search
from vitrail.model.search.greedy import greedy_search
from vitrail.model.search.hypothesis import Hypothesis, Prompt, SearchResult
from vitrail.model.search.recorder import Recorder
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.text.checks import Faults, find_faults
from vitrail.model.text.guards import count_whole
from vitrail.model.text.rewrite import Span
from vitrail.model.text.segments import LETTER, Reader, Source

_COPIED = "copied a word that the network did not know"


@dataclass(eq=False)
class Draft:
    """A hypothesis as the network wrote it, with the record of the search that found it."""

    blueprint: Blueprint
    reader: Reader
    source: Source
    hypothesis: Hypothesis
    recorder: Recorder[Any]
    place: int  # of its sentence, in the recorder's batch
    consulting: Consulting | None
    matches: Sequence[Match]  # the pairs that were consulted

    @cached_property
    def written(self) -> str:
        return self.blueprint.target.decode(self.hypothesis.words)

    @cached_property
    def source_spans(self) -> list[Span]:
        return self.blueprint.source.spans(self.source.ids[:-1], self.source.text.text)

    @cached_property
    def target_spans(self) -> list[Span]:
        return self.blueprint.target.spans(self.hypothesis.words, self.written)

    @cached_property
    def attention(self) -> Array | None:
        return self.recorder.attention(self.place, self.hypothesis)

    @cached_property
    def faults(self) -> Faults:
        models = (match.example.target for match in self.matches)
        faults, read = find_faults(self.reader, self.source, self.written, models), self.source.text.text
        faults.is_cut = not self.hypothesis.finished
        if CLAUSE_END.search(read) and self.attention is not None:
            small_words = self.reader.source_language.function_words
            worded = [
                step for step, (start, _) in enumerate(self.target_spans) if self.written[start : start + 1].isalpha()
            ]
            faults.has_misread_clause = has_misread_clause(self.attention[worded], read, self.source_spans, small_words)
        faults.has_misread_clause |= has_shortened_list(read, self.written)
        for start, end in list(faults.invented):
            if word := self._original_of(start, end):
                faults.invented.remove((start, end))
                faults.mends.append(((start, end, word), _COPIED))
        return faults

    @property
    def flaws(self) -> tuple[int, int]:
        """Those that call for another search, and then the words that it did not know."""
        return len(self.faults), len(self.faults.invented) + sum(name == _COPIED for _, name in self.faults.mends)

    def _original_of(self, start: int, end: int) -> str:
        """The source word for which the network invented one."""
        steps = [step for step, span in enumerate(self.target_spans) if span[0] < end and start < span[1]]
        if self.attention is None or not steps:
            return ""
        word = word_being_read(self.attention[steps], self.source.text.text, self.source_spans)
        is_there = count_whole(word, self.written) >= count_whole(word, self.source.text.text) if word else True
        return "" if is_there or word.lower() in self.reader.source_language.function_words else word


@dataclass(frozen=True)
class Attempt:
    """One search for one sentence."""

    drafts: list[Draft]  # the soundest first, and among those the likeliest
    result: SearchResult
    retries: tuple[str, ...] = ()  # what was done after each attempt before this one
    diagnosis: Diagnosis | None = None


def decode(
    settings: Settings,
    engine: Engine[Any],
    sources: Sequence[Source],
    forced: Sequence[Sequence[int]] = (),
    matches: Sequence[Sequence[Match]] = (),
    unedited: Engine[Any] | None = None,
) -> list[Attempt]:
    """`forced` and `matches` have one entry for each source, or none. By default, the memories give the matches."""
    if not sources:
        return []
    model, blueprint, detail = settings.model, settings.model.blueprint, settings.detail
    prompts = [
        Prompt(source.ids, blueprint.config.step_limit(len(source.ids)) + len(own), own or _copied(settings, source))
        for source, own in zip(sources, forced or [()] * len(sources), strict=True)
    ]
    matches, consulting = matches or [settings.memories.similar(source.segment.text) for source in sources], None
    if settings.memories:
        examples = (match.example for own in matches for match in own)
        moments = model.recall.moments(unedited or engine, settings.precision, examples)
        evidence = [
            Evidence.gather(each.segment.text, own, moments) for each, own in zip(sources, matches, strict=True)
        ]
        engine = consulting = Consulting(engine, evidence)
    recording = replace(detail.recording, attention=True) if settings.repair else detail.recording
    recorder, padding_ends = Recorder(engine, recording), blueprint.config.form.padding_ends
    if settings.beam > 1 or detail.tree:
        results = beam_search(recorder, prompts, settings.beam, keep_tree=detail.tree, padding_ends=padding_ends)
    else:
        results = greedy_search(recorder, prompts, scored=detail.sentences, padding_ends=padding_ends)

    attempts = []
    for place, (source, result) in enumerate(zip(sources, results, strict=True)):
        record = recorder, place, consulting, matches[place]
        drafts = [Draft(blueprint, model.reader, source, hypothesis, *record) for hypothesis in result.hypotheses]
        if settings.repair and len(drafts) > 1 and any(drafts[0].flaws):
            drafts.sort(key=lambda draft: draft.flaws)
        attempts.append(Attempt(drafts, result))
    return attempts


def _copied(settings: Settings, source: Source) -> list[int]:
    """When every word is hidden there is nothing to choose, so the source is forced as it stands."""
    return source.ids if settings.repair and not LETTER.search(source.text.text) else []
