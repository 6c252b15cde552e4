"""From texts and options to sentences for the workers. Whatever can be refused is refused here, before any work."""

import functools
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import regex

from vitrail.model.alignment.retagging import extent_of
from vitrail.model.checking import MAX_SENTENCE_TOKENS, check_text
from vitrail.model.engines.engine import Engine, Pause
from vitrail.model.errors import InputError, TooLargeError
from vitrail.model.inspection.edits import Edit, Editor
from vitrail.model.memory.memory import Example, Memory
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.options import MAX_NUMBERS, Detail, Experiment, Options
from vitrail.model.pipeline.remembering import Exact, Memories
from vitrail.model.store.config import Precision
from vitrail.model.text.glossary import Glossary
from vitrail.model.text.html import strip_html
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.markup import Marked
from vitrail.model.text.rewrite import Rewrite, Span, stripped
from vitrail.model.text.segments import LONGEST_KNOWN, Source
from vitrail.model.text.vocabulary import END, UNKNOWN

_TAG = regex.compile(r"<\w")
_NUMBERS_PER_CANDIDATE = 20  # a listed candidate weighs about as much as this many plain numbers
_NUMBERS_PER_COST = 500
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

    @property
    def is_steered(self) -> bool:
        return bool(self.forced or self.edits)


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
) -> Plan:
    """`files` are the memories other than the options' examples, the one that counts most first."""
    memories = Memories.of(options.examples, files, model.config.languages)
    experiment, glossary = options.experiment, Glossary(options.glossary)
    is_one_sentence = options.bare or experiment is not None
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
    marked_texts = [text if isinstance(text, Marked) else _marked(model, check_text(text), markup) for text in texts]
    if not is_one_sentence and sum(len(marked.original) for marked in marked_texts) > most_sentences:
        _check_outline(settings, marked_texts, most_sentences)

    plan, numbers = Plan(settings, [], []), 0
    for marked in marked_texts:
        before = len(plan.sentences)
        if not experiment and (example := _exact_whole(memories, marked)):
            marked = _marked(model, marked.original, None)
            source = model.reader.known_source(marked.original, stripped(marked.original, (0, len(marked.original))))
            sentences: Iterable[PlannedSentence] = [_known(settings, source, Exact(example, has_markup=True))]
        else:
            sentences = _whole(settings, marked, options) if is_one_sentence else _split(settings, marked, glossary)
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


def _whole(settings: Settings, marked: Marked, options: Options) -> Iterator[PlannedSentence]:
    source, experiment = settings.model.reader.one_source(marked.original, bare=options.bare), options.experiment
    if source is None:
        if experiment:
            raise InputError("The text has no words, so there is no decoding to force or edit.")
        return
    _check_length("text", source.ids)
    forced, edits = (_forced(settings.model, source, experiment), experiment.edits) if experiment else ((), ())
    Editor(edits, settings.model.points, len(source.ids))  # it refuses an edit that does not fit
    yield PlannedSentence(source, (), forced, edits)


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
    limit = min(MAX_NUMBERS[output], MAX_NUMBERS["npz"] // settings.beam)  # a beam records every path
    if numbers > limit:
        raise TooLargeError(
            f"The reply would hold more than {limit:,} numbers: "
            f"narrow `points` or `steps`, send less text{', or ask /trace for output=npz' * (output == 'json')}."
        )


def _check_count(sentences: int, most: float) -> None:
    if sentences > most:
        raise TooLargeError(f"The request has more than {most:,} sentences; send it in parts.")


def _check_length(name: str, ids: Sequence[int]) -> None:
    if len(ids) > MAX_SENTENCE_TOKENS:
        raise TooLargeError(f"As one sentence, the {name} has {len(ids)} tokens; the limit is {MAX_SENTENCE_TOKENS}.")


def _forced(model: Model, source: Source, experiment: Experiment) -> list[int]:
    if experiment.target is not None:
        return [*_encode(model, source, experiment.target), END]
    if experiment.prefix is not None:
        return _encode(model, source, experiment.prefix)
    ids = experiment.target_ids or experiment.prefix_ids or []
    if experiment.target_ids and ids[-1] != END:
        raise InputError(f"target_ids must finish with the end token, {END}.")
    for token in ids[:-1] if ids[-1:] == [END] else ids:
        if not UNKNOWN <= token < len(model.blueprint.target):
            raise InputError(
                f"The id {token} is not a word of this model ({UNKNOWN} to {len(model.blueprint.target) - 1})."
            )
    return ids


def _encode(model: Model, source: Source, target: str) -> list[int]:
    ids = model.blueprint.target.encode(model.reader.as_written(source, target))
    _check_length("target", ids)
    return ids
