"""A document's passages, translated, put back together: as a file, or as one reply whose spans point into it."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

from vitrail.model.formats.document import Document, Passage, Translated
from vitrail.model.inspection.drawn import html_table
from vitrail.model.pipeline.planning import Settings
from vitrail.model.pipeline.results import Sentence, Translation
from vitrail.model.text.rewrite import Rewrite, Span, shift

type Locate = Callable[[Span], Span]


@dataclass(frozen=True)
class TranslatedPassage:
    line: int  # where it begins in the file
    source: str
    result: Translation


@dataclass(frozen=True)
class TranslatedFile:
    text: str
    passages: list[TranslatedPassage]
    left_out: list[int]  # the lines of passages that stay as they were, as their translations would break the file

    @property
    def truncated(self) -> bool:
        return any(passage.result.truncated for passage in self.passages)

    def _repr_html_(self) -> str:
        rows = ((each.line, each.source, each.result.translation) for each in self.passages)
        return html_table("Passages", ("Line", "Source", "Translation"), rows)


def as_file(document: Document, results: Sequence[Translation]) -> TranslatedFile:
    def line_of(passage: Passage) -> int:
        return max(1, bisect_right(document.lines, passage.span[0], key=lambda line: line[0]))

    text = document.render([Translated(result.translation, _links(result)) for result in results])
    pairs = zip(document.passages, results, strict=True)
    passages = [TranslatedPassage(line_of(passage), passage.marked.original, result) for passage, result in pairs]
    return TranslatedFile(document.with_own_line_ends(text), passages, list(map(line_of, document.left_out)))


def as_replies(settings: Settings, documents: Sequence[Document], results: Sequence[Translation]) -> list[Translation]:
    remaining = iter(results)
    return [_as_reply(settings, document, list(islice(remaining, len(document.passages)))) for document in documents]


def _as_reply(settings: Settings, document: Document, results: Sequence[Translation]) -> Translation:
    """For a format whose translations take the places of their passages. One that stays as it was has no sentences."""
    changes, sentences, growth = [], [], 0
    for passage, result in zip(document.passages, results, strict=True):
        start, end = passage.span
        reading = passage.reading or Rewrite("")
        written = document.written(passage, result.translation)
        if written:
            changes.append((start, end, written.text))
        if written or result.translation == passage.marked.original:
            in_source = _shifted(reading.to_original, start)
            in_target = _shifted(written.from_original if written else reading.to_original, start + growth)
            sentences += [_moved(sentence, in_source, in_target) for sentence in result.sentences or ()]
        growth += len(written.text) - (end - start) if written else 0
    text, truncated = Rewrite(document.text).replace(changes).text, any(result.truncated for result in results)
    wanted = sentences if settings.detail.sentences else None
    return Translation(*settings.stamp, document.with_own_line_ends(text), truncated, wanted, document.text)


def _links(result: Translation) -> list[tuple[Span, Span]]:
    """By attention, which comes free. It is rougher than the aligner, but where to cut a line is put to a vote."""
    links = []
    for sentence in result.sentences or ():
        read = (
            []
            if sentence.attention is None or len(sentence.source_tokens) < 2
            else sentence.attention[:, :-1].argmax(1)
        )
        for source, written in zip(
            (sentence.source_tokens[place] for place in read), sentence.target_tokens, strict=False
        ):
            if source.span and written.span:
                links.append((source.span, written.span))
    return links


def _shifted(locate: Locate, offset: int) -> Locate:
    return lambda span: shift(locate(span), offset)


def _moved(sentence: Sentence, in_source: Locate, in_target: Locate) -> Sentence:
    sentence.source_span, sentence.target_span = in_source(sentence.source_span), in_target(sentence.target_span)
    for tokens, locate in ((sentence.source_tokens, in_source), (sentence.target_tokens, in_target)):
        for token in tokens:
            token.span = token.span and locate(token.span)
    for words, locate in ((sentence.source_words, in_source), (sentence.target_words, in_target)):
        for word in words or ():
            word.span = word.span and locate(word.span)
    if alignment := sentence.alignment:
        alignment.source_spans = list(map(in_source, alignment.source_spans))
        alignment.target_spans = list(map(in_target, alignment.target_spans))
    return sentence
