"""Whether a translation holds the values of its source, and no others."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import regex

from vitrail.model.text.guards import Guard
from vitrail.model.text.languages.language import Language
from vitrail.model.text.rewrite import Replacement
from vitrail.model.text.values.reading import read_values
from vitrail.model.text.values.units import is_money
from vitrail.model.text.values.value import Reading, Value

# A network that has read a parliament's budgets likes to add euros to any large number.
_MONEY = regex.compile(r"(?i)\p{Sc}|\b(?:usd|eur|gbp)|euro|dollar|buck|pound|livre")
_NUMBER = regex.compile(r"\d+")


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
    found, has_money = read_values(written, languages[1]), bool(_MONEY.search(source))
    wanted = {guard: guard.reading for guard in guards if guard.reading}
    # A value with a unit chooses first, since its rendering would also pass for a bare number.
    for guard, reading in sorted(wanted.items(), key=lambda each: each[1].value.is_bare):
        if match := _best_match(reading.value, found, has_money=has_money):
            found.remove(match)
            del wanted[guard]
            is_in_digits = reading.is_spelt and reading.plainly and not match.is_spelt
            if match.value == reading.value and (is_in_digits or reading.value.kind == "date"):
                comparison.spellings.append((match.start, match.end, guard.rendering))

    spare = [each for each in found if each.is_firm]
    if not wanted:
        comparison.has_invented = any(_is_invented(each, written, source, languages[0]) for each in spare)
    elif len(spare) == len(wanted) and all(map(partial(_stands_for, written), spare, wanted.values(), strict=True)):
        pairs = zip(spare, wanted, strict=True)
        comparison.corrections = [(wrong.start, wrong.end, guard.rendering) for wrong, guard in pairs]
    else:
        comparison.lost = list(wanted)
    return comparison


def _best_match(value: Value, found: list[Reading], *, has_money: bool) -> Reading | None:
    fair = (each for each in found if each.means(value) and (has_money or value.unit or not is_money(each.value.unit)))
    return min(fair, key=lambda each: each.value != value, default=None)


def _stands_for(written: str, wrong: Reading, right: Reading) -> bool:
    """Surely enough to overwrite it. "Quinze jours" is no wrong "two weeks", so a bare number needs the same digits."""
    kind, number, unit = right.value
    if kind == "time":
        return wrong.value.kind in ("time", "label") or wrong.value.is_bare
    if kind == "date":
        return wrong.value.kind in ("date", "month")
    if kind == "label" or (right.value.is_bare and not right.power):
        digits = _NUMBER.findall(written, wrong.start, wrong.end)
        is_plain = wrong.value.kind in ("label", "time") or (wrong.value.is_bare and not wrong.power)
        return is_plain and "".join(digits) == "".join(_NUMBER.findall(unit or f"{number:f}"))
    return wrong.value.kind == kind and not (wrong.value.is_bare or right.value.is_bare)


def _is_invented(reading: Reading, written: str, source: str, language: Language) -> bool:
    """Only digits count: words such as "deux" have many fair uses."""
    if set(_NUMBER.findall(source)).issuperset(_NUMBER.findall(written, reading.start, reading.end)):
        return False
    return not any(reading.means(each.value) or each.means(reading.value) for each in read_values(source, language))
