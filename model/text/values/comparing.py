"""Whether a translation holds the values of its source, and no others."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from vitrail.model.text.guards import Guard
from vitrail.model.text.languages.language import Language
from vitrail.model.text.rewrite import Replacement
from vitrail.model.text.values.reading import read_values
from vitrail.model.text.values.units import is_money
from vitrail.model.text.values.value import Reading

# A network that has read a parliament's budgets likes to add euros to any large number.
_MONEY = regex.compile(r"(?i)\p{Sc}|\b(?:usd|eur|gbp)|euro|dollar|buck|pound|livre")
_NUMBER = regex.compile(r"\d+")
_FAMILIES = {
    "time": ("time", "amount", "label"),
    "date": ("date", "month"),
    "month": ("month",),
    "weekday": ("weekday",),
}


@dataclass
class Comparison:
    lost: list[Guard] = field(default_factory=list)
    corrections: list[Replacement] = field(default_factory=list)  # of values that stand in the right place
    spellings: list[Replacement] = field(default_factory=list)  # of dates, and of words that it was shown as digits
    has_invented: bool = False


def compare_values(
    guards: Sequence[Guard], source: str, written: str, languages: tuple[Language, Language]
) -> Comparison:
    """`guards` are the values that the network saw in `source`."""
    comparison = Comparison()
    if not (guards or _NUMBER.search(written)) or not all(language.has_notation for language in languages):
        return comparison
    found, wanted = read_values(written, languages[1]), [(guard, guard.reading) for guard in guards if guard.reading]
    has_money = bool(_MONEY.search(source))
    unmatched = []
    # A value with a unit chooses first, since its rendering would also pass for a bare number.
    for guard, reading in sorted(wanted, key=lambda each: each[1].value[::2] == ("amount", "")):
        fair = (
            each
            for each in found
            if each.means(reading.value) and (has_money or reading.value.unit or not is_money(each.value.unit))
        )
        if match := min(fair, key=lambda each: each.value != reading.value, default=None):
            found.remove(match)
            is_in_digits = reading.is_spelt and reading.plainly and not match.is_spelt
            if match.value == reading.value and (is_in_digits or reading.value.kind == "date"):
                comparison.spellings.append((match.start, match.end, guard.rendering))
        else:
            unmatched.append((guard, reading))

    spare = [each for each in found if each.is_firm]
    unmatched.sort(key=lambda each: each[0].start)
    if len(spare) == len(unmatched) and all(
        _stands_for(each, pair[1], written) for each, pair in zip(spare, unmatched, strict=True)
    ):
        comparison.corrections = [
            (each.start, each.end, pair[0].rendering) for each, pair in zip(spare, unmatched, strict=True)
        ]
    elif unmatched:
        comparison.lost = [guard for guard, _ in unmatched]
    else:
        given, digits = read_values(source, languages[0]), set(_NUMBER.findall(source))
        new = (each for each in spare if not digits.issuperset(_NUMBER.findall(written, each.start, each.end)))
        comparison.has_invented = any(_is_new(each, given) for each in new)
    return comparison


def _stands_for(wrong: Reading, right: Reading, written: str) -> bool:
    """Surely enough to overwrite it. "Quinze jours" is no wrong "two weeks", so a bare number needs the same digits."""
    kind, number, unit = right.value
    if kind in _FAMILIES:
        return wrong.value.kind in _FAMILIES[kind] and not (wrong.value.kind == "amount" and wrong.value.unit)
    if kind == "amount" and unit and wrong.value.kind == "amount":
        return bool(wrong.value.unit)
    digits = "".join(_NUMBER.findall(written, wrong.start, wrong.end))
    is_same = digits == "".join(_NUMBER.findall(unit if kind == "label" else f"{number:f}"))
    is_bare = wrong.value.kind != "amount" or not (wrong.value.unit or wrong.power)
    return (
        is_same and is_bare and not (right.power or (unit and kind == "amount"))
    ) or kind == wrong.value.kind == "ordinal"


def _is_new(reading: Reading, given: list[Reading]) -> bool:
    return not any(reading.means(each.value) or each.means(reading.value) for each in given)
