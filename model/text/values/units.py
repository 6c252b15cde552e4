"""Units and currencies. Their names and symbols in each language come from CLDR."""

import functools
from decimal import Decimal

import regex

from vitrail.model.text.languages.language import Language

# Their abbreviations mean little abroad, so they are written out.
_CUSTOMARY = """
    length-mile length-yard length-foot length-inch area-square-mile area-square-foot area-acre mass-pound mass-ounce
    volume-gallon volume-quart volume-pint volume-fluid-ounce volume-tablespoon volume-teaspoon
""".split()  # noqa: SIM905
_OTHERS = """
    concentr-percent length-kilometer length-meter length-centimeter length-millimeter length-nanometer
    area-square-kilometer area-square-meter area-hectare volume-cubic-meter volume-liter volume-centiliter
    volume-milliliter mass-tonne mass-kilogram mass-gram mass-milligram mass-microgram speed-kilometer-per-hour
    speed-mile-per-hour speed-meter-per-second temperature-celsius temperature-fahrenheit duration-millisecond
    digital-kilobyte digital-megabyte digital-gigabyte digital-terabyte digital-megabit digital-gigabit
    power-watt power-kilowatt power-megawatt power-gigawatt energy-kilowatt-hour energy-kilocalorie electric-volt
    frequency-hertz frequency-kilohertz frequency-megahertz frequency-gigahertz
""".split()  # noqa: SIM905
_SIGNS = {"€": ("EUR",), "£": ("GBP",), "₹": ("INR",), "USD": ("USD", "$")}
_SIGNS |= dict.fromkeys(("US$", "$US", "$ US"), _SIGNS["USD"])
_CODES = "USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|RMB|INR|BRL|MXN|RUB|SEK|NOK|DKK|PLN|CZK|ZAR|KRW|SGD|HKD|AED|XOF|MAD"
CURRENCY = rf"(?:\$ ?US\b|(?:\b\p{{Lu}}{{1,3}})?\p{{Sc}}|\b(?:{_CODES})(?!\p{{L}}))".replace(" ", r"\ ")
_IS_MONEY = regex.compile(rf"{CURRENCY}|currency-.*")
_NUMBER = regex.compile(r"^[\d.,]+\s*")


def currency_units(sign: str) -> tuple[str, ...]:
    return _SIGNS.get(sign, (sign,))


def is_money(unit: str) -> bool:
    return bool(_IS_MONEY.fullmatch(unit))


def is_customary(unit: str) -> bool:
    return unit in _CUSTOMARY


def unit_name(unit: str, number: Decimal, language: Language, *, short: bool = False) -> str:
    from babel.units import format_unit

    if names := language.unit_names.get(unit):
        return names[language.is_plural(number)]
    if unit not in _CUSTOMARY and unit not in _OTHERS:
        return unit
    written = format_unit(1 + language.is_plural(number), unit, "short" if short else "long", locale=language.code)
    return " ".join(_NUMBER.sub("", written).split())


@functools.cache
def spellings(language: Language) -> dict[str, tuple[tuple[str, ...], bool]]:
    """For each way to write a unit: the units that it may mean, likeliest first, and whether it is an abbreviation."""
    table: dict[str, tuple[tuple[str, ...], bool]] = {}
    for unit in (*_CUSTOMARY, *_OTHERS, *language.unit_names):
        for short in (True, False):
            for number in (1, 2):
                name = unit_name(unit, Decimal(number), language, short=short)
                if unit not in (units := table.get(name, ((), short))[0]):
                    units = (*units, *currency_units(unit))
                table[name] = units, short
    for meanings, written in language.other_unit_spellings.items():
        for name in written.split(", "):
            table[name] = tuple(meanings.split()), len(name) < 4 or "." in name
    return {name: entry for name, entry in table.items() if name not in language.function_words}
