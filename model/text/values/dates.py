"""Months, weekdays and dates. Their names come from CLDR."""

import functools
from itertools import pairwise

import regex
from babel import Locale

from vitrail.model.text.languages.language import Language
from vitrail.model.text.values.value import Kind, Reading, Value

_LIST = regex.compile(r"\.?(?: ?[-–/,&] ?|,? \p{Ll}{1,7} )")
_NEAR = regex.compile(r"\.?[,:]? (?:\p{Ll}{2} )?")
_CAPITALISED = regex.compile(r" \p{Lu}\p{Ll}")
_KINDS: tuple[Kind, Kind] = ("month", "weekday")


@functools.cache
def _names(language: Language, kind: Kind, width: str = "wide") -> dict[int, str]:
    locale = Locale(language.code)
    return dict((locale.months if kind == "month" else locale.days)["format"][width])


def name_of(value: Value, language: Language) -> str:
    return _names(language, value.kind)[int(value.number)]


@functools.cache
def _calendar(language: Language) -> tuple[dict[str, Value], regex.Pattern[str]]:
    values = {
        name.lower().rstrip("."): Value.of(kind, number)
        for width in ("abbreviated", "wide")
        for kind in _KINDS
        for number, name in _names(language, kind, width).items()
    }
    values |= {name: values[full] for name, full in language.other_calendar_spellings.items()}
    # An abbreviation takes its full stop, unless that may end the sentence.
    pattern = rf"(?i)\b({'|'.join(values)})(?:(?<=day|di|che)s)?\b(?P<stop>\.(?-i:(?=[-–,:]| [\d\p{{Ll}}])))?"
    return values, regex.compile(pattern)


def calendar_words(text: str, language: Language) -> list[Reading]:
    """Those that are also ordinary words or given names are not firm until `confirm` finds them in a date."""
    values, pattern = _calendar(language)
    readings = []
    for match in pattern.finditer(text):
        word = match[1].lower()
        full = name_of(values[word], language)
        is_short, is_doubtful = word != full.lower(), word in language.doubtful_calendar_words
        if is_doubtful and full[0].isupper() and not match[1][0].isupper():
            continue
        end = match.end() if is_short or not match["stop"] else match.end() - 1
        in_a_name = not is_short and full[0].isupper() and _CAPITALISED.match(text, end)  # Sunday Times
        is_firm = not (is_doubtful or in_a_name)
        readings.append(Reading(match.start(), end, values[word], is_firm=is_firm, plainly=full * is_short))
    return readings


def confirm(text: str, readings: list[Reading], language: Language) -> None:
    """A doubtful word is a month or a weekday beside another, beside a number, or after a word such as "until"."""
    for first, second in pairwise(readings):
        calendar = [each for each in (first, second) if each.value.kind in _KINDS]
        joint = _LIST if len(calendar) == 2 else _NEAR
        if calendar and not (first.is_spelt or second.is_spelt) and joint.fullmatch(text, first.end, second.start):
            for each in calendar:
                each.is_firm |= len(calendar) == 2 or each is first or text[first.end : second.start] in (" ", " of ")
    for reading in readings:
        if reading.value.kind in _KINDS and not reading.is_firm:
            is_announced = language.before_date.search(text, max(0, reading.start - 16), reading.start)
            reading.is_firm = bool(is_announced) and not _CAPITALISED.match(text, reading.end)


def as_date(text: str, first: Reading, second: Reading, language: Language) -> Reading | None:
    """A day and a month, in either order."""
    day, month = (second, first) if first.value.kind == "month" else (first, second)
    joint = language.month_then_day if month is first else language.day_then_month
    number = day_number(day)
    if month.value.kind != "month" or number is None or not joint.fullmatch(text, first.end, second.start):
        return None
    is_counting = day.is_spelt and day.value.is_bare and not month.is_firm  # May two of us come?
    if is_counting or (month is first and language.before_month.search(text, max(0, first.start - 8), first.start)):
        return None
    parts = (each.plainly or text[each.start : each.end] for each in (first, second))
    plainly = text[first.end : second.start].join(parts) if first.plainly or second.plainly else ""
    also = {month.value, day.value, *day.also}
    return Reading(first.start, second.end, Value.of("date", number, str(month.value.number)), also, plainly=plainly)


def day_number(reading: Reading) -> int | None:
    values = (value for value in (reading.value, *reading.also) if value.kind == "amount")
    is_bare = reading.value.kind in ("ordinal", "label") or reading.value.is_bare
    return next((int(value.number) for value in values if is_bare and value.number in range(1, 32)), None)
