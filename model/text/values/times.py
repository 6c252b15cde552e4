"""Times of day."""

from typing import Literal

import regex

from vitrail.model.text.languages.language import Language
from vitrail.model.text.values.value import Reading, Value

_HOUR = regex.compile(r"\d\d?(?!\d)")
_CLOCK = regex.compile(r"(\d\d?)(?:[:.]([0-5]\d))?")
HOUR, HALF_DAY = 3600, 12 * 3600  # seconds


def read_time(text: str, numeral: Reading, language: Language, *, only_if_sure: bool) -> Reading | None:
    """16:10 may be a ratio, and "3 heures" a duration."""
    if digits := _HOUR.match(text, numeral.start):
        hour, end = int(digits[0]), digits.end()
    elif numeral.is_spelt and numeral.value.kind == "amount":
        hour, end = int(numeral.value.number), numeral.end
    else:
        return None
    clock = language.clock.match(text, end)
    if clock is None or hour > 24:
        return None
    half: Literal["", "am", "pm"] = "am" if clock["am"] else "pm" if clock["pm"] else ""
    is_announced = clock["if_announced"] is not None and language.before_time.search(text, 0, numeral.start)
    if only_if_sure and not (half or is_announced or clock["sure"] is not None):
        return None
    seconds = hour * HOUR + 60 * int(clock["minute"] or 0) + int(clock["second"] or 0)
    if half and hour <= 12:
        seconds = seconds % HALF_DAY + HALF_DAY * (half == "pm")
    time = _time(numeral.start, clock.end(), seconds, half)
    time.also |= {numeral.value, Value("label", unit=text[numeral.start : numeral.end])}
    time.symbol = ":" * (clock[0][:1] == ":" and not half)
    return time


def start_of_range(text: str, first: Reading, last: Reading) -> Reading:
    """In "7 to 9 pm", the 7 is the last such hour before the end."""
    clock = _CLOCK.fullmatch(text, first.start, first.end)
    if clock and int(clock[1]) <= 24:
        seconds = int(clock[1]) * HOUR + 60 * int(clock[2] or 0)
    elif first.value.kind == "time" and not first.half:
        seconds = int(first.value.number)
    elif first.is_spelt and first.value.is_bare and first.value.number <= 12:
        seconds = int(first.value.number) * HOUR
    else:
        return first
    if last.half and seconds < HALF_DAY + HOUR:
        end = int(last.value.number)
        seconds = (end - ((end - seconds) % HALF_DAY or HALF_DAY)) % (2 * HALF_DAY)
    time = _time(first.start, first.end, seconds, ("pm" if seconds >= HALF_DAY else "am") if last.half else "")
    time.also |= {first.value, *first.also}
    time.symbol = last.symbol
    return time


def _time(start: int, end: int, seconds: int, half: Literal["", "am", "pm"]) -> Reading:
    on_the_dial = seconds % HALF_DAY + HALF_DAY * (seconds % HALF_DAY < HOUR)
    also = {Value.of("time", on_the_dial)} if half else set()
    if seconds % HOUR == 0:
        also |= {Value.of("amount", seconds // HOUR), Value.of("amount", on_the_dial // HOUR)}
    return Reading(start, end, Value.of("time", seconds), also, half=half)
