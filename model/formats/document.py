"""What every format gives: passages to translate, and the changes to the text that their translations make."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import regex

from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.text.markup import Marked
from vitrail.model.text.rewrite import Replacement, Rewrite, Span

LINE = regex.compile(r"([^\r\n]*+)(?:\r\n?|\n|(?<=[^\r\n])\Z)")


@dataclass(frozen=True, slots=True)
class Passage:
    span: Span  # in the document
    marked: Marked
    reading: Rewrite | None = None  # from that span to the original of `marked`, where the two differ
    write: Callable[[str], Rewrite | None] = Rewrite  # its translation as the document needs it; None if it cannot be


@dataclass(frozen=True, slots=True)
class Translated:
    text: str
    links: Sequence[tuple[Span, Span]] = ()  # from the passage to the text, token by token, if it `needs_links`


@dataclass
class Document:
    """A format fills in `passages`. Unless it says otherwise, each translation takes the place of its passage."""

    text: str
    name: str
    languages: Languages
    has_bare_returns: bool = False  # its lines ended in CR alone, and `text` has LF for each
    passages: list[Passage] = field(default_factory=list, init=False)
    own_pairs: list[Pair] = field(default_factory=list, init=False)  # finished translations that it holds already
    left_out: list[Passage] = field(default_factory=list, init=False)  # whose translations would have broken it

    needs_links = False

    def __post_init__(self) -> None:
        """Here a format reads its text."""

    def changes(self, translations: Sequence[Translated]) -> Iterable[Replacement]:
        for passage, translated in zip(self.passages, translations, strict=True):
            if written := self.written(passage, translated.text):
                yield *passage.span, written.text

    def written(self, passage: Passage, translation: str) -> Rewrite | None:
        """None if the passage stays as it is."""
        if translation == passage.marked.original:
            return None
        if (written := passage.write(translation)) is None:
            self.left_out.append(passage)
        return written

    def render(self, translations: Sequence[Translated]) -> str:
        return Rewrite(self.text).replace(sorted(self.changes(translations), key=lambda change: change[:2])).text

    def with_own_line_ends(self, translation: str) -> str:
        return translation.replace("\n", "\r") if self.has_bare_returns else translation

    @cached_property
    def line_end(self) -> str:
        return match[0] if (match := regex.search(r"\r\n?|\n", self.text)) else "\n"

    @cached_property
    def lines(self) -> list[Span]:
        """Without their ends."""
        return [match.span(1) for match in LINE.finditer(self.text)]


def wrapped(text: Rewrite, width: int, first_column: int, line_start: str, can_break: regex.Pattern[str]) -> Rewrite:
    """Some matches of `can_break` become `line_start`: a line end, and whatever begins the next line."""
    breaks: list[Replacement] = []
    column_zero, indent, fitting = -first_column, len(line_start.lstrip("\r\n")), None
    for start, end in [*(match.span() for match in can_break.finditer(text.text)), (len(text.text), len(text.text))]:
        if fitting and start - column_zero > width:
            breaks.append((*fitting, line_start))
            column_zero = fitting[1] - indent
        fitting = start, end
        if text.text[start:end] == "\n":  # a line ends here anyway
            column_zero, fitting = end - indent, None
    return text.replace(breaks)
