"""From texts and options to sentences for the workers. Whatever can be refused is refused here, before any work."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import regex

from vitrail.model.alignment.retagging import extent_of
from vitrail.model.engines.engine import Engine, Pause
from vitrail.model.errors import InputError, TooLargeError
from vitrail.model.inspection.edits import Edit, Editor
from vitrail.model.memory.memory import Example, Memory
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.options import MAX_NUMBERS, Detail, Experiment, Options
from vitrail.model.pipeline.remembering import Exact, Memories
from vitrail.model.pipeline.steering import forced_tokens, text_read, whole_source
from vitrail.model.store.config import Precision
from vitrail.model.text.glossary import Glossary
from vitrail.model.text.html import strip_html
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.markup import Marked
from vitrail.model.text.rewrite import Rewrite, Span, stripped
from vitrail.model.text.segments import LONGEST_KNOWN, Source
from vitrail.model.text.vocabulary import END

_TAG = regex.compile(r"<\w")
_NUMBERS_PER_CANDIDATE = 20  # a listed candidate weighs about as much as this many plain numbers
_NUMBERS_PER_COST = 10_000
_LEAST_COST = 16  # keeps a batch of single words from growing too tall


@dataclass(frozen=True)
class Settings:
    """What holds for every sentence of a request. Requests whose settings are equal can share a batch."""

    model: Model
    precision: Precision
    beam: int = 1
    alternatives: int = 0
    repair: bool = False
    detail: Detail = field(default_factory=Detail)
    memories: Memories = field(default_factory=Memories)

    def engine(self, pause: Pause) -> Engine[Any]:
        return self.model.engine(self.precision, pause)

    @property
    def stamp(self) -> tuple[str, str, Precision]:
        """What made a reply: the model, its revision and the precision."""
        return self.model.folder.name, self.model.weights.revision, self.precision


@dataclass(frozen=True, slots=True)
class PlannedSentence:
    source: Source
    tagged: Sequence[Span] = ()  # what its tags mark, in the text without them
    forced: Sequence[int] = ()
    edits: Sequence[Edit] = ()
    exact: Exact | None = None  # its translation, from a memory
    is_diagnosed: bool = False

    @property
    def is_steered(self) -> bool:
        """So it has a search to itself."""
        return self.is_diagnosed or bool(self.edits)


@dataclass(frozen=True)
class Plan:
    settings: Settings
    texts: list[tuple[Marked, int]]  # each with its number of sentences
    sentences: list[PlannedSentence]

    def costs(self) -> list[int]:
        """About how many greedy source tokens each sentence is worth, in time or in memory."""
        costs = []
        for sentence in self.sentences:
            source, target = _lengths(sentence)
            recorded = count_numbers(self.settings, source, target) // _NUMBERS_PER_COST
            searching = (max(_LEAST_COST, target) + recorded) * (self.settings.beam + bool(self.settings.memories))
            alignments = self.settings.detail.alignment + bool(sentence.tagged)
            costs.append(searching + alignments * aligning_cost(source, target))
        return costs


def make_plan(
    model: Model,
    texts: Sequence[str | Marked],
    options: Options,
    most_sentences: float = math.inf,
    files: Sequence[Memory] = (),
    experiments: Sequence[Experiment | None] = (),
) -> Plan:
    """`files` are the memories other than the options' examples, the one that counts most first.

    `experiments` has one for each text, in place of the options' own.
    """
    memories = Memories.of(options.examples, files, model.config.languages)
    experiments, glossary = experiments or [options.experiment] * len(texts), Glossary(options.glossary)
    is_one_sentence = options.bare or any(experiments)
    if is_one_sentence and (options.glossary or options.format != "text"):
        raise InputError("A glossary, HTML or Markdown cannot be combined with bare, forcing or edits.")
    settings = Settings(
        model,
        model.precision(options.usable_precision),
        beam=max(options.beam, options.alternatives + 1),
        alternatives=options.alternatives,
        repair=model.config.form.spells_anything and not is_one_sentence,
        detail=options.detail(model.points_with_memory if memories else model.points),
        memories=memories,
    )

    markup = None if is_one_sentence else options.format
    marked_texts = [
        text if isinstance(text, Marked) else _marked(model, text_read(model, text, each, bare=options.bare), markup)
        for text, each in zip(texts, experiments, strict=True)
    ]
    if not is_one_sentence and sum(len(marked.original) for marked in marked_texts) > most_sentences:
        _check_outline(settings, marked_texts, most_sentences)

    plan, numbers = Plan(settings, [], []), 0
    for marked, experiment in zip(marked_texts, experiments, strict=True):
        before = len(plan.sentences)
        if not experiment and (example := _exact_whole(memories, marked)):
            marked = _marked(model, marked.original, None)
            source = model.reader.known_source(marked.original, stripped(marked.original, (0, len(marked.original))))
            sentences: Iterable[PlannedSentence] = [_known(settings, source, Exact(example, has_markup=True))]
        elif is_one_sentence:
            sentences = _whole(model, marked.original, experiment, bare=options.bare)
        else:
            sentences = _split(settings, marked, glossary)
        for sentence in sentences:
            plan.sentences.append(sentence)
            _check_count(len(plan.sentences), most_sentences)
            check_size(settings, numbers := numbers + count_numbers(settings, *_lengths(sentence)))
        plan.texts.append((marked, len(plan.sentences) - before))
    return plan


def _exact_whole(memories: Memories, marked: Marked) -> Example | None:
    """Such a text is not taken apart. Its translation is not escaped, so in HTML the pair must be HTML itself."""
    can_match = memories and (not marked.is_escaped or _TAG.search(marked.original))
    return memories.exact(marked.original) if can_match else None


def _marked(model: Model, text: str, markup: str | None) -> Marked:
    if markup == "html":
        return strip_html(text, model.config.languages[0])
    return strip_markers(text, model.reader.source_language) if markup else Marked(text, Rewrite(text))


def _check_outline(settings: Settings, texts: list[Marked], most_sentences: float) -> None:
    """Refuse a request that is far too large before reading it. No sentence has fewer than two tokens."""
    spans = (span for marked in texts for span in settings.model.reader.outline(marked.plain.text))
    fewest_numbers = count_numbers(settings, 2, 2)
    for count, _ in enumerate(spans, 1):
        _check_count(count, most_sentences)
        check_size(settings, count * fewest_numbers)


def _split(settings: Settings, marked: Marked, glossary: Glossary) -> Iterator[PlannedSentence]:
    exact_in = functools.cache(functools.partial(settings.memories.exact_in, marked))
    is_known = (lambda span: exact_in(span) is not None) if settings.memories else None
    for source in settings.model.reader.sources(marked.plain.text, glossary, is_known, has_tags=bool(marked.tags)):
        elements = dict.fromkeys(element for _, element in extent_of(marked, source.segment.span, 0).tags)
        tagged = [marked.plain.from_original((element.opening[1], element.closing[0])) for element in elements]
        if settings.memories and (exact := exact_in(source.segment.span)):
            yield _known(settings, source, exact, () if exact.has_markup else tagged)
        else:
            yield PlannedSentence(source, tagged)


def _known(settings: Settings, source: Source, exact: Exact, tagged: Sequence[Span] = ()) -> PlannedSentence:
    written = settings.model.reader.as_written(source, exact.example.target[:LONGEST_KNOWN])
    return PlannedSentence(source, tagged, [*settings.model.blueprint.target.encode(written), END], (), exact)


def _whole(model: Model, text: str, experiment: Experiment | None, *, bare: bool) -> Iterator[PlannedSentence]:
    if (source := whole_source(model, text, experiment, bare=bare)) and experiment:
        Editor(experiment.edits, model.points, len(source.ids))  # it refuses an edit that does not fit
        forced = forced_tokens(model, source, experiment)
        yield PlannedSentence(source, (), forced, experiment.edits, is_diagnosed=experiment.is_alone and END in forced)
    elif source:
        yield PlannedSentence(source)


def _lengths(sentence: PlannedSentence) -> tuple[int, int]:
    """Of the source, and a forecast for the target."""
    return len(sentence.source.ids), max(len(sentence.forced), len(sentence.source.ids))


def aligning_cost(source_tokens: int, target_tokens: int) -> int:
    """Each step is redone for each source token."""
    return (source_tokens + _LEAST_COST) * (target_tokens + _LEAST_COST) // 32


def count_numbers(settings: Settings, source: int, target: int) -> int:
    """In the trace of a sentence with this many tokens on each side."""
    recording = settings.detail.recording
    steps = len(range(target)[recording.steps])
    tensors = sum(math.prod(point.shape(steps, source)) for point in recording.points)
    return tensors + _NUMBERS_PER_CANDIDATE * recording.candidates * target


def check_size(settings: Settings, numbers: int) -> None:
    """Of a reply: a forecast before decoding, and the facts after."""
    output = settings.detail.output
    recorded = max(MAX_NUMBERS[output], MAX_NUMBERS["npz"])
    limit = min(MAX_NUMBERS[output], recorded // settings.beam)  # a beam records every path
    if numbers > limit:
        raise TooLargeError(
            f"The reply would hold more than {limit:,} numbers: "
            f"narrow `points` or `steps`, send less text{', or ask /trace for output=npz' * (output == 'json')}."
        )


def _check_count(sentences: int, most: float) -> None:
    if sentences > most:
        raise TooLargeError(f"The request has more than {most:,} sentences; send it in parts.")
