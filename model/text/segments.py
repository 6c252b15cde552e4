"""From a text to what the network reads: segments, and each segment's token ids."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from vitrail.model.text.alphabet import as_spellable, hide_unspellable
from vitrail.model.text.casing import Casing, ordinary_case
from vitrail.model.text.detection import is_translated
from vitrail.model.text.forms import TextForm
from vitrail.model.text.glossary import Glossary
from vitrail.model.text.guarding import guard_line, guard_names, prose_of
from vitrail.model.text.guards import Guard, within, without_overlaps
from vitrail.model.text.languages import habits
from vitrail.model.text.languages.language import Language
from vitrail.model.text.layout import cells
from vitrail.model.text.normalise import normal_form, normalise
from vitrail.model.text.rewrite import Rewrite, Span, shift, stripped
from vitrail.model.text.sentences import best_joint, blank_out, sentences
from vitrail.model.text.vocabulary import END, PLACEHOLDERS, Vocabulary

LETTER = regex.compile(r"\p{L}")
_VISIBLE = r"[^\s\p{Cc}\p{Cf}]"
_FIRST_VISIBLE, _LAST_VISIBLE = regex.compile(_VISIBLE), regex.compile(_VISIBLE, regex.REVERSE)
_PICTURE = regex.compile(r"\p{Extended_Pictographic}")  # a network would take its placeholder for a noun
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
# After an opening mark, the first word would be spelt in other pieces than those that the network knows.
# And it would lose a mark whose partner is in another sentence.
_ENCLOSED = regex.compile(
    r"""(?P<opening>") [^" ][^"]*? (?P<closing>(?<!\ )"|) | (?P<opening>) [^"]+ (?P<closing>(?<!\ )")
      | (?P<opening>\() [^() ][^()]*? (?P<closing>(?<!\ )\)|) | (?P<opening>) [^()]+ (?P<closing>(?<!\ )\))
      | (?P<opening>'(?=\p{Lu})|) (?:[^']|\b'\b)+ (?P<closing>(?<=[.!?])'|)""",
    regex.VERBOSE,
)
LONGEST_KNOWN = 1000  # characters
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
    enclosure: tuple[str, str]  # the quotes or brackets at its edges, which the network is not shown

    @property
    def visible(self) -> list[Guard]:
        return [guard for guard in self.segment.guards if guard not in self.hidden.values()]


class _Line:
    def __init__(self, offset: int, text: str, guards: list[Guard]) -> None:
        self._offset, self._text, self._guards = offset, text, guards
        self.blanked = blank_out(text, guards)

    def cut(self, span: Span) -> Segment | None:
        """The segment in a span, less the spaces and symbols at its edges; None if it has nothing to translate."""
        first, last = _FIRST_VISIBLE.search(self.blanked, *span), _LAST_VISIBLE.search(self.blanked, *span)
        if first is None or last is None:
            return None
        start, end = first.start(), last.end()
        inside = within(self._guards, (start, end))
        worded = (self._text[each.start : each.end] for each in inside if each.kind in ("value", "term", "name"))
        if not LETTER.search(self.blanked, start, end) and not any(map(LETTER.search, worded)):
            return None
        moved = [guard.moved_to((guard.start - start, guard.end - start)) for guard in inside] if start else inside
        return Segment(self._offset + start, self._text[start:end], moved)


@dataclass(frozen=True)
class Reader:
    form: TextForm
    vocabulary: Vocabulary
    languages: tuple[str, str]
    longest: int  # source, in tokens
    placeholders: bool  # whether the network copies them
    within_lexicon: bool  # whether a word that it writes is invented if the lexicon lacks it

    @cached_property
    def source_language(self) -> Language:
        return habits(self.languages[0])

    @cached_property
    def target_language(self) -> Language:
        return habits(self.languages[1])

    def sources(
        self, text: str, glossary: Glossary, is_known: Callable[[Span], bool] | None = None, *, has_tags: bool = False
    ) -> Iterator[Source]:
        """A line or a sentence whose translation `is_known` is left whole."""
        for line_start, offset, end in cells(text):
            spans = (stripped(text, span) for span in dict.fromkeys([(line_start, end), (offset, end)]))
            if is_known and (known := next(filter(is_known, spans), None)):
                yield self.known_source(text, known)
                continue
            line = _Line(offset, text[offset:end], self._guards(text[offset:end], glossary, has_tags=has_tags))
            for span in sentences(line.blanked, self.languages[0]):
                if is_known and is_known(whole := stripped(text, shift(span, offset))):
                    yield self.known_source(text, whole)
                elif sentence := line.cut(span):
                    prose = prose_of(sentence.text, sentence.guards)
                    if not self._is_translated(sentence, prose):
                        yield from self._fitting_parts(self._with_names(sentence, prose))

    def known_source(self, text: str, span: Span) -> Source:
        """It is read only for its trace, so the start of a long one will do."""
        whole = text[slice(*span)]
        start = Segment(span[0], whole[:LONGEST_KNOWN], self._guards(whole[:LONGEST_KNOWN], Glossary({})))
        source = self.read(self._with_names(start, prose_of(start.text, start.guards)))
        return replace(source, segment=replace(source.segment, text=whole))

    def as_written(self, source: Source, target: str) -> str:
        """A translation as the network would have written it for this source."""
        for placeholder, guard in source.hidden.items():
            target = target.replace(guard.rendering, placeholder if self.placeholders else "", 1)
        if source.casing.style == "capitals" and target.isupper():
            target = target.capitalize()
        opening, closing = source.enclosure
        return normal_form(target, self.form.name, self.languages[1]).removeprefix(opening).removesuffix(closing)

    def outline(self, text: str) -> Iterator[Span]:
        """Its sentences, found before anything is guarded. That is many times quicker, and enough to count them."""
        for _, offset, end in cells(text):
            spans = (shift(span, offset) for span in sentences(text[offset:end], self.languages[0]))
            yield from (span for span in spans if LETTER.search(text, *span))

    def one_source(self, text: str, *, bare: bool) -> Source | None:
        """The whole text as one sentence, however long."""
        segment = _Line(0, text, [] if bare else self._guards(text, Glossary({}))).cut((0, len(text)))
        if segment is None:
            return None
        if not bare:
            segment = self._with_names(segment, prose_of(segment.text, segment.guards))
        source = self.read(segment, bare=bare)
        return source if len(source.ids) > 1 else None

    def read(self, segment: Segment, also_hidden: Collection[Guard] = (), *, bare: bool = False) -> Source:
        """A network that knows no placeholders is not shown the hidden spans at all."""
        wanted = [guard for guard in segment.guards if not guard.can_be_checked]
        wanted = list(dict.fromkeys([*wanted, *also_hidden]))[: len(PLACEHOLDERS)]
        hidden = dict(zip(PLACEHOLDERS, sorted(wanted, key=lambda guard: guard.start), strict=False))
        shown = {guard: guard.reading.plainly for guard in segment.guards if guard.reading and guard.reading.plainly}
        for placeholder, guard in hidden.items():  # apart from words, which it would change the pieces of
            before, after = (" " * segment.text[max(0, at) : at + 1].isalpha() for at in (guard.start - 1, guard.end))
            is_shown = self.placeholders and not (guard.kind == "symbol" and _PICTURE.search(guard.rendering))
            shown[guard] = before + placeholder + after if is_shown else " "
        text = Rewrite(segment.text).replace(sorted((guard.start, guard.end, new) for guard, new in shown.items()))
        text, casing, enclosure = normalise(text, self.form.name, self.languages[0]), Casing(), ("", "")
        if self.form.spells_anything and not bare:
            if (text.text[:1] in "\"'(" or text.text[-1:] in "\"')") and (marks := _ENCLOSED.fullmatch(text.text)):
                enclosure = marks["opening"], marks["closing"]
                text = text.replace([(*marks.span("opening"), ""), (*marks.span("closing"), "")])
            names = [text.from_original((guard.start, guard.end)) for guard in segment.guards if guard.kind == "name"]
            text, casing = ordinary_case(text, self.source_language, names)
            text = as_spellable(text, self.vocabulary)
        return Source(segment, text, [*self.vocabulary.encode(text.text), END], hidden, casing, enclosure)

    def halves(self, segment: Segment, *, between_clauses: bool = False) -> list[Source]:
        """Split at the best joint near the middle. With no joint there are no halves."""
        line, end = _Line(segment.start, segment.text, segment.guards), len(segment.text)
        joint = best_joint(line.blanked, (0, end), self.languages[0], between_clauses=between_clauses)
        if joint is None:
            return []
        parts = filter(None, (line.cut((0, joint)), line.cut((joint, end))))
        return [source for part in parts for source in self._fitting_parts(part)]

    def _fitting_parts(self, segment: Segment) -> list[Source]:
        hidden = [guard.end - guard.start for guard in segment.guards if not guard.can_be_checked]
        shown = len(segment.text) - sum(hidden)
        could_fit = len(hidden) <= len(PLACEHOLDERS) and shown <= _LONGEST_TOKEN * self.longest
        if could_fit and len((source := self.read(segment)).ids) <= self.longest + 1:
            return [source]
        return self.halves(segment)  # with no joint it is all one guard, and is copied

    def _guards(self, line: str, glossary: Glossary, *, has_tags: bool = False) -> list[Guard]:
        languages = self.source_language, self.target_language
        if not self.form.spells_anything:
            return []
        return guard_line(line, glossary, languages, latin=self._reads_latin, has_tags=has_tags)

    def _with_names(self, segment: Segment, prose: Rewrite) -> Segment:
        if not self.form.spells_anything:
            return segment
        guards = without_overlaps(segment.guards, guard_names(prose, self.source_language))
        if self.form.lacks_characters:
            guards = hide_unspellable(segment.text, guards, self.vocabulary, self.source_language)
        return Segment(segment.start, segment.text, guards)

    def _is_translated(self, sentence: Segment, prose: Rewrite) -> bool:
        has_terms = any(guard.kind == "term" for guard in sentence.guards)
        is_open = self.form.spells_anything and not has_terms
        return is_open and is_translated(prose.text, self.source_language, self.target_language)

    @cached_property
    def _reads_latin(self) -> bool:
        return sum(bool(_NOT_LATIN.search(token)) for token in self.vocabulary.tokens) < len(self.vocabulary) / 10
