"""A request's memories in the pipeline: the texts that they have already, and the pairs that bear on the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from vitrail.model.alignment.retagging import extent_of
from vitrail.model.checking import check_text
from vitrail.model.errors import InputError
from vitrail.model.memory import consulting
from vitrail.model.memory.memory import Example, Match, Memory
from vitrail.model.pipeline.options import Pair
from vitrail.model.text.markup import Marked
from vitrail.model.text.rewrite import Span


@dataclass(frozen=True, slots=True)
class Exact:
    example: Example
    has_markup: bool  # it matched with its tags, so its translation has them too


@dataclass(frozen=True)
class Memories:
    """A request's own examples come first, as they are later than any file."""

    each: tuple[Memory, ...] = ()

    @classmethod
    def of(cls, examples: Sequence[Pair], files: Sequence[Memory], languages: tuple[str, str]) -> Memories:
        for memory in files:
            if memory.languages != languages:
                given, wanted = (" to ".join(each) for each in (memory.languages, languages))
                raise InputError(f"The memory is from {given}, and the model translates from {wanted}.")
        pairs = [(check_text(pair.source), check_text(pair.target)) for pair in examples]
        return cls((*([Memory(pairs, languages, origin="examples")] if pairs else []), *files))

    def __bool__(self) -> bool:
        return bool(self.each)

    def exact(self, text: str) -> Example | None:
        return next(filter(None, (memory.exact(text) for memory in self.each)), None)

    def exact_in(self, marked: Marked, span: Span) -> Exact | None:
        """For a span of the text without its markup."""
        plain, original = marked.plain.text[slice(*span)], marked.original[slice(*extent_of(marked, span, 0).span)]
        if original.split() != plain.split() and (example := self.exact(original)):
            return Exact(example, has_markup=True)
        return Exact(example, has_markup=False) if (example := self.exact(plain)) else None

    def similar(self, sentence: str) -> list[Match]:
        """A correction silences the older translation of the same source."""
        matches: dict[str, Match] = {}
        for match in self._matches(sentence):
            matches.setdefault(match.example.source, match)
        return list(matches.values())

    def _matches(self, sentence: str) -> Iterator[Match]:
        for memory in self.each:
            yield from (match for match in memory.similar(sentence) if match.likeness >= consulting.LEAST_LIKENESS)
