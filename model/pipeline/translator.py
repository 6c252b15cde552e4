"""Text in, a translation or a trace out: the one class that the service, the commands and notebooks use."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Literal

from vitrail.model.checking import check_text, checked, checked_keywords, options_from
from vitrail.model.corpora.files import File
from vitrail.model.errors import InputError
from vitrail.model.formats.document import Document
from vitrail.model.formats.registry import Format, format_of, read_document, read_text
from vitrail.model.inspection.edits import Edit
from vitrail.model.inspection.pooling import Pool
from vitrail.model.memory.memory import Memory
from vitrail.model.pipeline.documents import TranslatedFile, as_file, as_replies
from vitrail.model.pipeline.inspector import Inspector
from vitrail.model.pipeline.jobs import Job
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.options import Markup, Options, Part, TraceOptions
from vitrail.model.pipeline.planning import make_plan
from vitrail.model.pipeline.results import Translation
from vitrail.model.pipeline.trace import Trace
from vitrail.model.store.config import Precision
from vitrail.model.store.folder import DEFAULT_MODEL, Folder

MemoryLike = Memory | str | PathLike[str] | None


class Translator(Inspector):
    """Safe to share between threads. Options are those of the HTTP API: see `Options` and `TraceOptions`.

    >>> translator = Translator.load("en-fr")
    >>> print(translator.translate("I am cold."))
    J'ai froid.
    >>> translator.trace("I am cold.")["attention.weights"].shape
    (6, 5)
    """

    @classmethod
    def load(cls, model: str | PathLike[str] = DEFAULT_MODEL, *, device: str = "cpu") -> Translator:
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
        return self.start([text], options_from(Options, locals()), memory=self.open_memory(memory)).result()[0]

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
        return self.start(list(texts), options_from(Options, locals()), memory=self.open_memory(memory)).result()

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
        text: str = "",
        *,
        points: Sequence[str] | None = None,
        steps: str | None = None,
        top: int = 5,
        pool: Pool | None = None,
        source_ids: Sequence[int] | None = None,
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
    ) -> Trace:
        """The translation with the numbers behind it. Here `output` only sets how many numbers it may hold."""
        [result] = self.start([text], options_from(TraceOptions, locals()), memory=self.open_memory(memory)).result()
        return Trace(**vars(result), _blueprint=self.model.blueprint)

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
