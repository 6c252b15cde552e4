"""From a text to what the network reads: segments, and each segment's token ids."""

from bisect import bisect_left
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from vitrail.model.config import ModelConfig
from vitrail.model.text.casing import Casing, ordinary_case
from vitrail.model.text.glossary import Glossary
from vitrail.model.text.guards import Guard, without_overlaps
from vitrail.model.text.normalise import normalise
from vitrail.model.text.numbers import find_numbers
from vitrail.model.text.protected import find_protected
from vitrail.model.text.rewrite import Rewrite, Span
from vitrail.model.text.sentences import blank_out, cells, clauses, sentences
from vitrail.model.text.vocabulary import END, PLACEHOLDERS, Vocabulary

LETTER = regex.compile(r"\p{L}")
_VISIBLE = r"[^\s\p{Cc}\p{Cf}]"
_FIRST_VISIBLE, _LAST_VISIBLE = regex.compile(_VISIBLE), regex.compile(_VISIBLE, regex.REVERSE)
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_LONGEST_TOKEN = 24  # characters


@dataclass(frozen=True, slots=True)
class Segment:
    """A sentence, or a part of one that is short enough for the network."""

    start: int  # in the whole text
    text: str
    guards: list[Guard]  # their spans count from the segment's start

    @property
    def span(self) -> Span:
        return self.start, self.start + len(self.text)


@dataclass(frozen=True, slots=True)
class Source:
    """A segment as the network reads it."""

    segment: Segment
    text: Rewrite  # of the segment's text
    ids: list[int]  # with the end token
    hidden: dict[str, Guard]  # by placeholder
    casing: Casing


@dataclass(frozen=True)
class Reader:
    config: ModelConfig
    vocabulary: Vocabulary

    @property
    def guarded(self) -> bool:
        """Tutorial models get the recipe's own cleaning and nothing more."""
        return self.config.text_form == "pieces"

    def sources(self, text: str, glossary: Glossary) -> Iterator[Source]:
        for offset, end in cells(text):
            line = text[offset:end]
            guards = self._guards(line, glossary)
            blanked = blank_out(line, guards)
            for sentence in sentences(blanked, self.config.languages[0]):
                yield from self._fitting_parts(line, blanked, guards, sentence, offset)

    def one_source(self, text: str, *, bare: bool) -> Source | None:
        """The whole text as one sentence, however long."""
        guards = (
            [] if bare else [guard for guard in self._guards(text, Glossary({})) if guard.count_in is None]
        )
        segment = _cut(text, text if bare else blank_out(text, guards), guards, (0, len(text)), 0)
        if segment is None:
            return None
        source = self.read(replace(segment, guards=segment.guards[: len(PLACEHOLDERS)]), bare=bare)
        return source if len(source.ids) > 1 else None

    def read(self, segment: Segment, also_hidden: Collection[Guard] = (), *, bare: bool = False) -> Source:
        """A network that knows no placeholders is not shown the hidden spans at all."""
        guards = [guard for guard in segment.guards if guard.count_in is None or guard in also_hidden]
        hidden = dict(zip(PLACEHOLDERS, guards, strict=False))
        text = Rewrite(segment.text).replace(
            (guard.start, guard.end, placeholder if self.config.placeholders else " ")
            for placeholder, guard in hidden.items()
        )
        language = self.config.languages[0]
        text, casing = normalise(text, self.config.text_form, language), Casing()
        if self.guarded and not bare:
            text, casing = ordinary_case(text, self.vocabulary, language)
        return Source(segment, text, [*self.vocabulary.encode(text.text), END], hidden, casing)

    def _fitting_parts(
        self, line: str, blanked: str, guards: list[Guard], span: Span, offset: int
    ) -> list[Source]:
        parts: list[Source] = []

        def fits(span: Span) -> bool:
            segment = _cut(line, blanked, guards, span, offset)
            if segment is None:
                return True
            unguarded = len(segment.text) - sum(guard.end - guard.start for guard in segment.guards)
            if (
                len(segment.guards) > len(PLACEHOLDERS)
                or unguarded > _LONGEST_TOKEN * self.config.longest_source
            ):
                return False
            source = self.read(segment)
            if len(source.ids) - 1 > self.config.longest_source:
                return False
            parts.append(source)
            return True

        for _ in clauses(blanked, span, fits):
            pass
        return parts

    def _guards(self, line: str, glossary: Glossary) -> list[Guard]:
        if not self.guarded:
            return []
        protected = find_protected(line, latin=self._reads_latin)
        normal = normalise(Rewrite(line), "pieces", "")

        def in_line(guard: Guard) -> Guard:
            start, end = normal.to_original((guard.start, guard.end))
            return replace(guard, start=start, end=end)

        terms = [in_line(guard) for guard in glossary.find(normal.text)]
        # A term wins over an identifier that it spells out, but not over a URL that it is a part of.
        covered = {id(guard) for term in terms for guard in _within(protected, (term.start, term.end))}
        guards = without_overlaps([guard for guard in protected if id(guard) not in covered], terms)
        return without_overlaps(guards, map(in_line, find_numbers(normal.text, self.config.languages)))

    @cached_property
    def _reads_latin(self) -> bool:
        return (
            sum(bool(_NOT_LATIN.search(token)) for token in self.vocabulary.tokens)
            < len(self.vocabulary) / 10
        )


def _within(guards: list[Guard], span: Span) -> list[Guard]:
    first, last = (bisect_left(guards, edge, key=lambda guard: guard.start) for edge in span)
    return [guard for guard in guards[first:last] if guard.end <= span[1]]


def _cut(line: str, blanked: str, guards: list[Guard], span: Span, offset: int) -> Segment | None:
    """The segment in a span, less the spaces and symbols at its edges; None if it has nothing to translate."""
    first, last = _FIRST_VISIBLE.search(blanked, *span), _LAST_VISIBLE.search(blanked, *span)
    if first is None or last is None:
        return None
    start, end = first.start(), last.end()
    inside = _within(guards, (start, end))
    worded = (
        guard.kind != "verbatim" and guard.kind != "symbol" and LETTER.search(line, guard.start, guard.end)
        for guard in inside
    )
    if not LETTER.search(blanked, start, end) and not any(worded):
        return None
    moved = [replace(guard, start=guard.start - start, end=guard.end - start) for guard in inside]
    return Segment(offset + start, line[start:end], moved)
