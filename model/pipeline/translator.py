"""Text in, a translation or a trace out: the one class that the service, the commands and notebooks use."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from vitrail.model.checking import Kind, check_text, checked, checked_keywords
from vitrail.model.corpora.files import File
from vitrail.model.engines.engine import Array, Pause
from vitrail.model.errors import InputError, MissingTensorError, TooLargeError
from vitrail.model.formats.document import Document
from vitrail.model.formats.registry import Format, format_of, read_document, read_text
from vitrail.model.inspection import influence
from vitrail.model.inspection.edits import Edit
from vitrail.model.memory.memory import Memory
from vitrail.model.pipeline.aligning import align_pairs, read_pair
from vitrail.model.pipeline.assembly import assemble, word_alignment
from vitrail.model.pipeline.batch import translate_sentences
from vitrail.model.pipeline.documents import TranslatedFile, as_file, as_replies
from vitrail.model.pipeline.experiments import weigh_influence
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.options import MAX_NUMBERS, Markup, Options, Part, TraceOptions, WeightOptions, parse_range
from vitrail.model.pipeline.planning import Plan, PlannedSentence, Settings, aligning_cost, make_plan
from vitrail.model.pipeline.repairing import Finished
from vitrail.model.pipeline.results import Influence, Translation, WeightRows, WordAlignment
from vitrail.model.pipeline.scheduler import Scheduler, Work, shared_scheduler
from vitrail.model.store.config import Precision
from vitrail.model.store.folder import DEFAULT_MODEL, Folder

if TYPE_CHECKING:
    from vitrail.model.network.families import AnyNetwork

Result = TypeVar("Result")
Later = TypeVar("Later")
MemoryLike = Memory | str | PathLike[str] | None


@dataclass(frozen=True)
class Job(Generic[Result]):
    """Work that has been queued. Await or cancel its future; `result` waits for it and builds the reply."""

    future: Future[list[Any]]
    build: Callable[[list[Any]], Result]

    def result(self) -> Result:
        try:
            return self.build(self.future.result())
        finally:
            self.future.cancel()  # after Ctrl-C, the work stops

    def then(self, finish: Callable[[Result], Later]) -> "Job[Later]":
        return Job(self.future, lambda found: finish(self.build(found)))


class Translator:
    """Safe to share between threads. Options are those of the HTTP API: see `Options` and `TraceOptions`.

    >>> translator = Translator.load("en-fr")
    >>> print(translator.translate("I am cold."))
    J'ai froid.
    >>> translator.trace("I am cold.")["attention.weights"].shape
    (6, 5)
    """

    def __init__(self, model: Model, scheduler: Scheduler | None = None) -> None:
        self.model = model
        self.name = model.folder.name
        self._own_scheduler = scheduler

    @classmethod
    def load(cls, model: str | PathLike[str] = DEFAULT_MODEL, *, device: str = "cpu") -> "Translator":
        """A shipped model by name, or a folder; `NAME@EPOCH` is a snapshot."""
        return cls(Model(Folder.find(str(model)), device))

    @checked_keywords
    def translate(
        self,
        text: str,
        *,
        precision: Precision | None = None,
        beam: int = 1,
        alternatives: int = 0,
        format: Markup = "text",
        include: Sequence[Part] = ("attention",),
        glossary: Mapping[str, str] | None = None,
        memory: MemoryLike = None,
        examples: Sequence[tuple[str, str] | Mapping[str, str]] = (),
        bare: bool = False,
    ) -> Translation:
        """Translate a text of any number of sentences and lines, keeping its layout."""
        return self.start([text], _options(Options, locals()), memory=self.open_memory(memory)).result()[0]

    @checked_keywords
    def translate_batch(
        self,
        texts: Iterable[str],
        *,
        precision: Precision | None = None,
        beam: int = 1,
        alternatives: int = 0,
        format: Markup = "text",
        include: Sequence[Part] = ("attention",),
        glossary: Mapping[str, str] | None = None,
        memory: MemoryLike = None,
        examples: Sequence[tuple[str, str] | Mapping[str, str]] = (),
        bare: bool = False,
    ) -> list[Translation]:
        """Each result is what `translate` gives for that text alone."""
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InputError(f"The texts must be a list of strings, not {type(texts).__name__}.")
        return self.start(list(texts), _options(Options, locals()), memory=self.open_memory(memory)).result()

    @checked_keywords
    def translate_file(
        self,
        file: str | PathLike[str],
        *,
        format: Format | None = None,
        precision: Precision | None = None,
        beam: int = 1,
        glossary: Mapping[str, str] | None = None,
        memory: MemoryLike = None,
    ) -> TranslatedFile:
        """The format follows the suffix, unless it is given. The result's `text` is the translated file."""
        options = checked(Options, {"precision": precision, "beam": beam, "glossary": glossary or {}, "include": []})
        with File(Path(file)).open() as stream:
            text = read_text(stream.read(), str(file))
        document = read_document(text, str(file), format or format_of(str(file)), self.model.config.languages)
        return self.start_document(document, options, memory=self.open_memory(memory)).result()

    @checked_keywords
    def trace(
        self,
        text: str,
        *,
        points: Sequence[str] | None = None,
        steps: str | None = None,
        top: int = 5,
        target: str | None = None,
        target_ids: Sequence[int] | None = None,
        prefix: str | None = None,
        prefix_ids: Sequence[int] | None = None,
        edits: Sequence[Edit | Mapping[str, Any]] = (),
        precision: Precision | None = None,
        beam: int = 1,
        alternatives: int = 0,
        format: Markup = "text",
        include: Sequence[Part] = ("attention",),
        glossary: Mapping[str, str] | None = None,
        memory: MemoryLike = None,
        examples: Sequence[tuple[str, str] | Mapping[str, str]] = (),
        bare: bool = False,
        output: Literal["json", "npz"] = "npz",
    ) -> Translation:
        """The translation with the numbers behind it. Here `output` only sets how many numbers it may hold."""
        return self.start([text], _options(TraceOptions, locals()), memory=self.open_memory(memory)).result()[0]

    @checked_keywords
    def align(self, source: str, target: str, *, precision: Precision | None = None) -> WordAlignment:
        """Link the words of a sentence and of its translation."""
        return self.start_aligning([(source, target)], precision).result()[0]

    @checked_keywords
    def influence(
        self, text: str, *, beam: int = 1, target: str | None = None, precision: Precision | None = None
    ) -> Influence:
        """How far each prediction moves when source tokens are blanked. That is an edit, so it runs in float32."""
        return self.start_influence(text, beam, target, precision).result()

    @checked_keywords
    def weights(self, tensor: str, rows: str | None = None) -> WeightRows:
        """`rows` is `a:b`."""
        asked, weights = _options(WeightOptions, locals()), self.model.weights
        if asked.tensor not in weights.tensors:
            names = ", ".join(sorted(weights.shapes))
            raise MissingTensorError(f"Model '{self.name}' has no tensor '{tensor}'; it has {names}.")
        values = weights.tensors[tensor][parse_range(rows)]
        if values.size > MAX_NUMBERS["json"]:
            raise TooLargeError(f"That is more than {MAX_NUMBERS['json']:,} numbers: narrow `rows`.")
        return WeightRows(tensor, weights.shapes[tensor], values.astype("float32"))

    def network(self) -> "AnyNetwork":
        """A copy of the torch network, for your own hooks and gradients."""
        from vitrail.model.engines.reference import load_network

        return load_network(self.model.blueprint.design, self.model.weights.tensors).eval().to(self.model.device)

    def open_memory(self, memory: MemoryLike) -> Memory | None:
        """A file is read once, and again whenever it changes."""
        if memory is None or isinstance(memory, Memory):
            return memory
        if not isinstance(memory, str | PathLike):
            raise InputError(f"A memory must be a file or a Memory, not {type(memory).__name__}; pairs go in examples.")
        from vitrail.model.memory.shelf import open_memory

        return open_memory(fspath(memory), self.model.config.languages)

    def start(
        self, texts: Sequence[str], options: Options, most_sentences: float = math.inf, memory: Memory | None = None
    ) -> Job[list[Translation]]:
        files = [] if memory is None else [memory]
        if options.format != "markdown":
            return self._start(make_plan(self.model, texts, options, most_sentences, files))
        documents = [
            read_document(check_text(text), "The text", "markdown", self.model.config.languages) for text in texts
        ]
        passages = [passage.marked for document in documents for passage in document.passages]
        plan = make_plan(self.model, passages, options, most_sentences, files)
        return self._start(plan).then(partial(as_replies, plan.settings, documents))

    def start_document(
        self,
        document: Document,
        options: Options,
        most_sentences: float = math.inf,
        memory: Memory | None = None,
        advance: Callable[[int, int], None] | None = None,
    ) -> Job[TranslatedFile]:
        """`advance` is told of each batch: how many sentences it had, and how many there are."""
        own = Memory(document.own_pairs, document.languages) if document.own_pairs and document.passages else None
        if document.needs_links:
            options = options.model_copy(update={"include": [*options.include, "attention"]})
        passages, files = (
            [passage.marked for passage in document.passages],
            [each for each in (own, memory) if each is not None],
        )
        plan = make_plan(self.model, passages, options, most_sentences, files)
        return self._start(plan, advance).then(partial(as_file, document))

    def _start(self, plan: Plan, advance: Callable[[int, int], None] | None = None) -> Job[list[Translation]]:
        def reporting(settings: Settings, sentences: list[PlannedSentence], pause: Pause) -> list[list[Finished]]:
            results = translate_sentences(settings, sentences, pause)
            if advance:
                advance(len(sentences), len(plan.sentences))
            return results

        work = reporting if advance else translate_sentences  # only jobs with the same work can share a batch
        return Job(self._submit(work, plan.settings, plan.sentences, plan.costs()), partial(assemble, plan))

    def start_aligning(
        self, pairs: Sequence[tuple[str, str]], precision: Precision | None = None
    ) -> Job[list[WordAlignment]]:
        settings = Settings(self.model, self.model.precision(checked(Options, {"precision": precision}).precision))
        sides = [read_pair(self.model, *map(check_text, pair)) for pair in pairs]
        costs = [aligning_cost(len(source.ids), len(target.ids)) for source, target in sides]
        future = self._submit(align_pairs, settings, sides, costs)
        return Job(future, lambda found: [word_alignment(each, *pair) for each, pair in zip(found, pairs, strict=True)])

    def start_influence(self, text: str, beam: int, target: str | None, precision: Precision | None) -> Job[Influence]:
        """The text is taken as one sentence."""
        forcing = {"prefix": ""} if target is None else {"target": target}
        options = checked(TraceOptions, {"beam": beam, "precision": precision, "points": [], "top": 0, **forcing})
        plan = make_plan(self.model, [text], options.model_copy(update={"precision": "float32"}))
        [sentence] = plan.sentences
        if max(len(sentence.source.ids), len(sentence.forced)) > influence.MAX_TOKENS:
            raise TooLargeError(f"Influence takes one sentence of at most {influence.MAX_TOKENS} tokens.")

        def build(results: list[tuple[Finished, tuple[Array, Array]]]) -> Influence:
            [(finished, measured)] = results
            [whole] = assemble(plan, [[finished]])
            [first] = whole.sentences or []
            tokens = first.source_tokens, first.target_tokens
            return Influence(*plan.settings.stamp, whole.translation, *tokens, *measured, first.attention)

        cost = 2 * len(sentence.source.ids) * max(len(sentence.source.ids), len(sentence.forced))
        return Job(self._submit(weigh_influence, plan.settings, [sentence], [cost]), build)

    def _submit(
        self, work: Work[Settings, Any, Any], settings: Settings, items: Sequence[Any], costs: Sequence[int]
    ) -> Future[list[Any]]:
        self.model.engine(settings.precision)  # its first use is slow, and must not hold up a worker
        return (self._own_scheduler or shared_scheduler()).submit(work, settings, items, costs)


def _options(kind: type[Kind], arguments: dict[str, Any]) -> Kind:
    return checked(kind, {name: arguments[name] for name in kind.model_fields if arguments[name] is not None})
