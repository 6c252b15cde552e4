"""What text handling asks of a language. As it stands, it is any language that has no file of its own."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import ClassVar

import regex

from vitrail.model.text.languages.lexicon import Lexicon
from vitrail.model.text.rewrite import Rewrite
from vitrail.model.text.values.value import Reading

type Pattern = regex.Pattern[str]

NEVER = regex.compile(r"(?!)")


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


def before(alternatives: str) -> Pattern:
    """A pattern for `search(text, start, end)`, which finds these words just before `end`."""
    return regex.compile(rf"(?i)\b(?:{alternatives})\Z", regex.REVERSE)


def digits(group: str, decimal: str) -> Pattern:
    """Numbers with these separators. Any other run of digits and separators matches with no `whole`."""
    number = rf"""(?P<whole> \d{{1,3}} (?:{group}\d{{3}}(?!\d))++ | \d++ | (?<!\S)(?=\.\d) )
                  (?:{decimal}(?P<fraction>\d++))?+ (?![.,:]\d) (?<=\d)"""
    return regex.compile(rf"(?=[\d.]) (?<![\w.]|\d[,:]) (?: {number} | \d++ (?:[.,:]\d++)*+ )", regex.VERBOSE)


class Language:
    def __init__(self, code: str) -> None:
        self.code = code

    # Words

    function_words: ClassVar[frozenset[str]] = frozenset()
    conjunctions: ClassVar[str] = "(?!)"  # at which a long sentence may be split

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon.load(self.code) if type(self) is not Language else Lexicon()

    @property
    def plural_forms(self) -> str:
        """As a gettext catalogue's header states them."""
        from babel import localedata
        from babel.messages.plurals import get_plural

        return get_plural(self.code if localedata.exists(self.code) else "en").plural_forms

    def is_word(self, word: str) -> bool:
        """In any case. A regular form of a known word counts."""
        lower, known = word.lower(), self.lexicon.words
        return lower in known or any(stem in known for stem in self.stems(lower))

    def stems(self, word: str) -> Iterator[str]:
        """Of which a word in lower case may be a regular form."""
        yield from ()

    def spaced(self, text: Rewrite) -> Rewrite:
        """With the spaces that its punctuation takes."""
        return text

    def untokenise(self, text: Rewrite) -> Rewrite:
        """Undo what tokenisers do to this language alone."""
        return text

    def join(self, left: str, rendering: str, right: str, kind: str) -> tuple[int, str, int]:
        """Fit a hidden span between words that were chosen blind: how much goes on each side, and what is written."""
        return 0, rendering, 0

    # Names

    has_title_case: ClassVar[bool] = False
    minor_words: ClassVar[frozenset[str]] = frozenset()  # which a title leaves in lower case
    determiners: ClassVar[frozenset[str]] = frozenset()  # after which a word is no given name
    titles: ClassVar[frozenset[str]] = frozenset()  # Mr
    greetings: ClassVar[frozenset[str]] = frozenset()
    name_openings: ClassVar[frozenset[str]] = frozenset()  # San
    name_endings: ClassVar[frozenset[str]] = frozenset()  # Inc
    descriptions: ClassVar[frozenset[str]] = frozenset()  # parts of a name that are translated: University
    verb: ClassVar[Pattern] = NEVER  # just after its subject

    # Values. A language that reads them gives all of the following.

    has_notation: ClassVar[bool] = False
    digits: ClassVar[Pattern]
    ordinal_ending: ClassVar[Pattern]
    number_words: ClassVar[Pattern]  # a run of them, which text2num then reads
    loose_number: ClassVar[Pattern]  # the start of words that need be no number, or that translate freely
    and_a_half: ClassVar[Pattern]
    ordinal_rules: ClassVar[str]  # of CLDR
    minus: ClassVar[Pattern]
    scales: ClassVar[Mapping[str, int]]
    money_scales: ClassVar[Mapping[str, int]] = {}  # which count only after a currency: $5m
    scale_names: ClassVar[Mapping[int, tuple[str, str]]]
    after_scale: ClassVar[Pattern] = NEVER
    unit_names: ClassVar[Mapping[str, tuple[str, str]]]  # singular and plural, where CLDR's will not do
    other_unit_spellings: ClassVar[Mapping[str, str]]
    doubtful_units: ClassVar[frozenset[str]] = frozenset()
    range_joint: ClassVar[Pattern]
    # What follows an hour. Groups: minute, second, am, pm; and `sure` or `if_announced`, for when it is a time.
    clock: ClassVar[Pattern]
    before_time: ClassVar[Pattern]
    other_calendar_spellings: ClassVar[Mapping[str, str]] = {}
    doubtful_calendar_words: ClassVar[frozenset[str]]
    before_date: ClassVar[Pattern]
    before_month: ClassVar[Pattern] = NEVER  # that has no day
    day_then_month: ClassVar[Pattern]
    month_then_day: ClassVar[Pattern] = NEVER

    def idioms(self, text: str) -> Iterator[Reading]:
        """Values that no rule gives: noon, the 1980s."""
        yield from ()

    def spoken_year(self, numbers: Sequence[Decimal]) -> int | None:
        return None

    def may_be_label(self, text: str, start: int, end: int) -> bool:
        """Whether a bare decimal may be a version or a section."""
        return False

    def spells(self, number: Decimal) -> bool:
        """Whether it can be written in words without knowing what it counts."""
        return True

    def is_plural(self, number: Decimal) -> bool:
        return number != 1

    def in_digits(self, number: Decimal, *, is_grouped: bool) -> str:
        return f"{number:,f}" if is_grouped else f"{number:f}"

    def with_currency(self, number: str, sign: str, name: str) -> str:
        return f"{number} {sign}"

    def with_unit(self, number: str, unit: str) -> str:
        return f"{number} {unit}"

    def ordinal(self, number: int) -> str:
        return f"{number}."

    def decade(self, as_written: str) -> str:
        return as_written

    def time(self, hour: int, minute: int, second: int, *, is_half_known: bool) -> str:
        return f"{hour}:{minute:02}" + f":{second:02}" * bool(second)

    def date(self, day: int, month: str) -> str:
        return f"{day} {month}"
