"""All the values in a text, and each as another language writes it."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

import regex

from vitrail.model.text.guards import Guard, pattern_counter
from vitrail.model.text.languages.language import Language
from vitrail.model.text.values.amounts import read_amount, write_amount
from vitrail.model.text.values.dates import as_date, calendar_words, confirm, day_number, name_of
from vitrail.model.text.values.numerals import in_words, label, numerals
from vitrail.model.text.values.times import read_time, start_of_range
from vitrail.model.text.values.value import Reading, Value

_DIGITS = regex.compile(r"\d++(?:[.,]\d++)*+")


def find_values(text: str, source: Language, target: Language) -> Iterator[Guard]:
    """Guards for normalised text. Unless both languages' notations are known, just the digits must survive."""
    if not (source.has_notation and target.has_notation):
        for match in _DIGITS.finditer(text):
            same_digits = r"(?<!\d)" + "[., ]?".join(regex.split(r"[.,]", match[0])) + r"(?!\d)"
            yield Guard(*match.span(), match[0], "value", pattern_counter(same_digits))
        return
    for reading in read_values(text, source, is_source=True):
        if reading.is_firm:
            rendering = write_value(reading, text[reading.start : reading.end], target)
            yield Guard(reading.start, reading.end, rendering, "value", reading=reading)


def read_values(text: str, language: Language, *, is_source: bool = False) -> list[Reading]:
    """In order. A source is read strictly: what may not be a time or a quantity is a label, and is copied."""
    found = [*language.idioms(text), *numerals(text, language), *calendar_words(text, language)]
    readings: list[Reading] = []
    for reading in sorted(found, key=lambda each: each.start):
        done = readings[-1].end if readings else 0
        if reading.start < done:
            continue
        if reading.value.kind in ("amount", "label"):
            reading = _widened(text, reading, language, done, is_source=is_source)
        readings.append(reading)
    confirm(text, readings, language)

    joined: list[Reading] = []
    for reading in readings:
        if joined and (date := as_date(text, joined[-1], reading, language)):
            joined[-1] = date
        else:
            joined.append(reading)
    for place, (first, last) in enumerate(pairwise(joined)):
        if language.range_joint.fullmatch(text, first.end, last.start):
            joined[place] = _share(text, first, last)
    return joined


def _widened(text: str, numeral: Reading, language: Language, done: int, *, is_source: bool) -> Reading:
    if time := read_time(text, numeral, language, only_if_sure=is_source):
        return time
    if numeral.value.kind == "label":
        return numeral
    digits = numeral.start, numeral.end
    amount = read_amount(text, numeral, language, done)
    is_bare = (amount.start, amount.end) == digits and not (amount.is_grouped or amount.is_spelt)
    if is_source and is_bare and not text[slice(*digits)].isalnum() and language.may_be_label(text, *digits):
        return amount if amount.plainly else label(text, *digits)
    return amount


def _share(text: str, first: Reading, last: Reading) -> Reading:
    """The two ends of a range say once what holds for both: 30 to 40%, 7 to 9 pm, May 5-7."""
    if last.value.kind == "time":
        return start_of_range(text, first, last)
    for one, other in ((first, last), (last, first)):
        if other.value.kind == "date" and (day := day_number(one)):
            one.also.add(Value.of("date", day, other.value.unit))
        elif one.value.is_bare and other.value.kind == "amount":
            numbers = {one.value.number, one.value.number.scaleb(0 if one.power else other.power)}
            units = {value.unit for value in other.also if value.kind == "amount"}
            one.also |= {Value("amount", number, unit) for number in numbers for unit in units}
    return first


def write_value(reading: Reading, as_written: str, language: Language) -> str:
    kind, number, unit = reading.value
    match kind:
        case "amount":
            return write_amount(reading, language)
        case "ordinal":
            return in_words(number, language, is_ordinal=True) if reading.is_spelt else language.ordinal(int(number))
        case "decade":
            return language.decade(as_written)
        case "time" if not reading.symbol:
            minutes, second = divmod(int(number), 60)
            return language.time(*divmod(minutes, 60), second, is_half_known=bool(reading.half))
        case "date":
            return language.date(int(number), name_of(Value("month", Decimal(unit)), language))
        case "month" | "weekday":
            return name_of(reading.value, language)
    return as_written
