"""Numbers by themselves, in digits or in words."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING

import regex
import text_to_num

from vitrail.model.text.languages.language import Language
from vitrail.model.text.values.value import Reading, Value

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_TOKEN = regex.compile(r"\w+")
_IN_A_TITLE = regex.compile(r"(?<=\p{Ll} )\p{Lu}\p{Ll}")  # on BBC Two
_MOST_DIGITS = 24
_MOST_SPELT = 10**12
_EASY = 16  # a network knows these words; beyond them it copies digits better


@dataclass
class _Word(text_to_num.Token):  # type: ignore[misc]
    written: str

    def text(self) -> str:
        return self.written


def numerals(text: str, language: Language) -> list[Reading]:
    """In order."""
    found = [*map(functools.partial(_in_digits, language), language.digits.finditer(text)), *_in_words(text, language)]
    return sorted(found, key=lambda reading: reading.start)


def label(text: str, start: int, end: int) -> Reading:
    return Reading(start, end, Value("label", unit=text[start:end]))


def _in_digits(language: Language, match: regex.Match[str]) -> Reading:
    whole, fraction, as_label = match["whole"], match["fraction"], label(match.string, *match.span())
    if whole is None or len(match[0]) > _MOST_DIGITS or (whole[:1] == "0" and len(whole) > 1):
        if match[0].isdecimal() and len(match[0]) == 2:  # a day: 05
            as_label.also.add(Value.of("amount", int(match[0])))
        return as_label
    number = Decimal("".join(filter(str.isdecimal, whole or "0")) + f".{fraction or ''}")
    if fraction is None and (ending := language.ordinal_ending.match(match.string, match.end())):
        return Reading(match.start(), ending.end(), Value("ordinal", number), {Value("amount", number)})
    also = {as_label.value, Value("ordinal", number)}
    return Reading(*match.span(), Value("amount", number), also, is_grouped=not (whole or "0").isdecimal())


def _in_words(text: str, language: Language) -> Iterator[Reading]:
    for phrase in language.number_words.finditer(text):
        words = list(_TOKEN.finditer(text, *phrase.span()))
        if len(words) > 1 and language.scales.get(words[-1][0].lower(), 0) > 3:
            words.pop()  # it is read as it is after digits
        found = text_to_num.find_numbers([_Word(word[0]) for word in words], language.code, 0)
        spans = [(words[each.start].start(), words[each.end - 1].end()) for each in found]
        numbers = [Decimal(f"{each.value:.15g}") + 0 for each in found]
        if year := language.spoken_year(numbers):
            yield Reading(spans[0][0], spans[-1][1], Value.of("amount", year), plainly=str(year))
            continue
        for (start, end), number, each in zip(spans, numbers, found, strict=True):
            if half := language.and_a_half.match(text, end):
                number += Decimal("0.5")
                yield Reading(
                    start, half.end(), Value("amount", number), plainly=language.in_digits(number, is_grouped=False)
                )
                continue
            kinds = [Value("amount", number), Value("ordinal", number)]
            reading = Reading(start, end, kinds[each.is_ordinal], set(kinds), is_spelt=True)
            reading.is_firm = number < _MOST_SPELT and not language.loose_number.match(text, start)
            reading.is_firm &= number > 10 or not _IN_A_TITLE.match(text, start)
            if not each.is_ordinal and number > _EASY and (end - start > 8 or number < 20):
                reading.plainly = language.in_digits(number, is_grouped=number > 9999)
            yield reading


def in_words(number: Decimal, language: Language, *, is_ordinal: bool = False) -> str:
    rules = language.ordinal_rules if is_ordinal else "spellout-numbering"
    return str(_speller(language.code).format_number(number, ruleset_names=[rules]).text)


@functools.cache
def _speller(code: str) -> RbnfEngine:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(code)
