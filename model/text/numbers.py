"""Numbers in a source: how to tell that a translation kept each, and how to write it if not."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial

import regex

from vitrail.model.text.guards import Guard, pattern_counter

# English forms, French forms that keep the unit, and the one to write. A sign is written as it came.
_UNITS = [
    (r"%|per ?cent\b", r"%|pour ?cent|p\. ?c", "%"),
    (r"(?:US|[AC])?\$|USD\b|dollars?\b", r"(?:US)?\$|USD|dollar", "dollars"),
    (r"euro ?cents?\b", r"cent|eurocent", "centimes d'euro"),
    (r"€|EUR\b|euros?\b", r"€|EUR|euro", "euros"),
    (r"£|GBP\b|pounds?\b|lbs?\b", r"£|GBP|livre|lb", "livres"),
    (r"¥|yen\b", r"¥|yen|yuan", "yens"),
    (r"₹|rupees?\b", r"₹|roupie", "roupies"),
    (r"cents?\b", r"cent", "cents"),
    (r"mph\b", r"mph|mi(?:l|ll)es? (?:à l'|par )heure", "mph"),
    (r"miles?\b", r"mi(?:l|ll)e", "miles"),
    (r"f(?:ee|oo)t\b|ft\b", r"pied|ft", "pieds"),
    (r"inch(?:es)?\b", r"pouce", "pouces"),
    (r"ounces?\b|oz\b", r"once|oz", "onces"),
    (r"gallons?\b", r"gallon", "gallons"),
    (r"acres?\b", r"acre", "acres"),
    (r"km/h\b", r"km ?/ ?h|kilomètre", "km/h"),
    (r"km\b|kilomet(?:er|re)s?\b", r"km|kilomètre", "km"),
    (r"cm\b|centimet(?:er|re)s?\b", r"cm|centimètre", "cm"),
    (r"mm\b|millimet(?:er|re)s?\b", r"mm|millimètre", "mm"),
    (r"met(?:er|re)s?\b", r"m\b|mètre", "m"),
    (r"kg\b|kilo(?:gram)?s?\b", r"kg|kilo(?!m)", "kg"),
    (r"mg\b|milligrams?\b", r"mg|milligramme", "mg"),
    (r"g\b|grams?\b", r"g\b|gramme", "g"),
    (r"m[lL]\b|millilit(?:er|re)s?\b", r"ml|millilitre", "ml"),
    (r"lit(?:er|re)s?\b", r"l\b|litre", "litres"),
    (r"° ?C\b|degrees Celsius\b", r"° ?C|degrés? (?:C|c)", "°C"),
    (r"° ?F\b|degrees Fahrenheit\b", r"° ?F|degrés? F", "°F"),
    *((rf"{size}B\b", rf"{size}[Bo]\b", f"{size}o") for size in "KMGT"),
    *((rf"{sign}\b", rf"{sign}\b", sign) for sign in ("mcg", "µg", "kWh", "kW", "MW", "GHz", "MHz", "Hz", "ms")),
]
_UNIT_FORMS = [(regex.compile(english), french, written) for english, french, written in _UNITS]
_SCALES = {"k": 3, "thousand": 3, "m": 6, "mn": 6, "million": 6, "b": 9, "bn": 9, "billion": 9, "trillion": 12}
_FRENCH_SCALES = {"mille": 3, "million": 6, "milliard": 9, "billion": 12}
_WORDS = "zéro une? deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize"
_SPELT = dict(enumerate(_WORDS.split())) | {17: "dix-sept", 18: "dix-huit", 19: "dix-neuf", 20: "vingt"}
_SPELT |= {30: "trente", 40: "quarante", 50: "cinquante", 60: "soixante", 70: "soixante-dix"}
_SPELT |= {80: "quatre-vingts?", 90: "quatre-vingt-dix", 100: "cent", 1000: "mille"}
_SPELT_FORMS = {value: regex.compile(rf"(?i)(?<![\w-]){word}(?![\w-])") for value, word in _SPELT.items()}

_CURRENCY = r"(?:US|[AC])?\$|[€£¥₹]|(?:USD|EUR|GBP)\b"
_ENGLISH = regex.compile(
    rf"""(?<![\w$€£¥₹]) (?:
        (?P<hour>[01]?\d) (?:[:.](?P<minute>[0-5]\d))? \ ? (?P<half>[ap]|[AP](?=\.?M)) \.?[mM]\b
        (?:\.(?! \Z | \ (?!\w+day\b|[A-Z]{{2}})\p{{Lu}} ))?  # unless that stop also ends the sentence
      | (?P<clock>\d{{1,2}}(?::\d\d){{1,2}}) (?!\d)
      | (?P<decade>(?:1\d|20)?\d0) '?s\b
      | (?P<ordinal>\d{{1,4}}) (?:st|nd|rd|th)\b
      | (?P<minus>(?<![^\s(])[-−])? (?:(?P<currency>{_CURRENCY})\ ?)?
        (?P<digits>\d{{1,3}}(?:(?:,\d{{3}})++|(?:\ \d{{3}})++)(?!\d)(?:\.\d++)? | \d++(?:\.\d++)? | (?<!\S)\.\d++)
        (?:[ -]?(?P<scale>(?i:thousand|million|billion|trillion|bn)\b|(?(currency)(?i:[kmb]|mn)\b|(?!))))?
        (?:[ -]?(?P<unit>{"|".join(english.replace(" ", "[ ]") for english, _, _ in _UNITS)}))?
    )""",
    regex.VERBOSE,
)
_LABEL = regex.compile(r"(?i:version|section|chapter|figure|table|article|paragraph|rule|step|item|release) \Z")
_AGE = regex.compile(r"\b(?:my|your|his|her|our|their) (?:early |mid[- ]|late )?\Z")
_AFTER_NAME = regex.compile(r"(?:[^.] \p{Lu}\w+|\b(?:Python|Windows|Android|Java|Ubuntu|Web|USB|HTTP)) \Z")
_FRENCH = regex.compile(
    r"(?<!\d[.,]?)(?P<minus>[-−]|moins )?(?P<digits>\d{1,3}(?: \d{3})++(?:,\d+)?|\d++(?:,\d++)?)(?![.,]?\d)"
    r"(?: (?P<scale>mille|million|milliard|billion)s?\b(?P<of_billions> de milliards)?)?"
)
_RANGE = r"(?: ?(?:à|et|ou|[-–]) ?[\d ,]+?(?: milli\w+)?)?"
# A network that has read a parliament's budgets likes to add euros to any large number.
_MONEY = regex.compile(rf"(?i){_CURRENCY}|euro|dollar|buck")
_NO_CURRENCY = "no currency"
_GAINED_CURRENCY = regex.compile(r" ?(?:de |d')?(?:euros?\b|dollars?\b|écus\b|EUR\b|[€$£])")
_TIME = regex.compile(r"(?<![\d,])(\d{1,2}) ?(?:h(?:eures?)?(?![^\W\d])|:) ?(\d\d)?")
_AFTERNOON = regex.compile(r"après-midi|\bsoir")
_DIGIT = regex.compile(r"\d")
_ANY_NUMBER = regex.compile(r"\d++(?:[.,]\d++)*+")


def find_numbers(text: str, languages: tuple[str, str]) -> Iterator[Guard]:
    """Guards for normalised text. French notation is for English into French; elsewhere digits must survive."""
    if not _DIGIT.search(text):
        return
    if languages != ("en", "fr"):
        for match in _ANY_NUMBER.finditer(text):
            yield Guard(*match.span(), match[0], "number", _same_digits(match[0], "[., ]?"))
        return
    for match in _ENGLISH.finditer(text):
        rendering, count_in = _english_number(match)
        yield Guard(*match.span(), rendering, "number", count_in)


def _english_number(match: regex.Match[str]) -> tuple[str, Callable[[str], int]]:
    before = match.string[max(0, match.start() - 30) : match.start()]
    if match["half"]:
        hour, minute = int(match["hour"]), int(match["minute"] or 0)
        hour = hour % 12 + 12 * (match["half"] in "pP") if hour <= 12 else hour
        return f"{hour} h {minute:02}".removesuffix(" 00"), partial(_count_times, hour, minute)
    if clock := match["clock"]:
        hours, *others = clock.split(":")
        later = "".join(f" ?(?::|min)? ?(?:{part}){'?' * (part == '00')}" for part in others)
        return clock, pattern_counter(rf"(?<!\d)0?{int(hours)} ?(?::|h(?:eures?)?){later}(?! ?\d)")
    if decade := match["decade"]:
        forms = f"{decade}|{decade[-2:]}|{_SPELT.get(int(decade[-2:]), decade)}"
        rendering = f"{decade} ans" if _AGE.search(before) else f"années {decade}"
        return rendering, pattern_counter(rf"\b(?:{forms})\b|aine\b")
    if ordinal := match["ordinal"]:
        return ordinal + ("er" if ordinal == "1" else "e"), partial(_count_ordinals, ordinal)

    digits = match["digits"]
    if match[0] == digits:
        if len(digits) > 24 or (digits[0] == "0" and digits.isdigit()) or ("." in digits and _LABEL.search(before)):
            return digits, _same_digits(digits, r"\.")
        if "." in digits and "," not in digits and _AFTER_NAME.search(before):  # a version, or a quantity?
            return digits, _same_digits(digits, "[.,]")
    return _amount(match)


def _amount(match: regex.Match[str]) -> tuple[str, Callable[[str], int]]:
    digits = match["digits"]
    number = Decimal(digits.replace(",", "").replace(" ", ""))
    power = _SCALES[match["scale"].lower()] if match["scale"] else 0
    rendering = ("0" * digits.startswith(".") + digits).replace(",", " ").replace(".", ",")
    if power in (6, 9):
        rendering += (" million" if power == 6 else " milliard") + "s" * (number >= 2)
    elif power:
        scaled = f"{(number * 1000).normalize():,f}".replace(",", " ").replace(".", ",")
        rendering = scaled + " milliards" * (power == 12)

    unit_pattern = None
    if unit := match["currency"] or match["unit"]:
        unit_pattern, written = next((french, w) for english, french, w in _UNIT_FORMS if english.fullmatch(unit))
        if power > 3:
            rendering += f" d'{written}" if written[0] in "aeiou" else f" de {written}"
        elif match["currency"] or not unit[0].isalpha():
            rendering += f" {unit}"
        else:
            rendering += " " + (written.removesuffix("s") if number < 2 and len(written) > 3 else written)
        if match["currency"] and match["unit"]:
            rendering += f" {match['unit']}"
    elif not _MONEY.search(match.string, max(0, match.start() - 300), match.end() + 300):
        unit_pattern = _NO_CURRENCY
    negative = bool(match["minus"])
    return "-" * negative + rendering, partial(_count_amounts, number.scaleb(power), negative, unit_pattern)


def _count_amounts(value: Decimal, negative: bool, unit: str | None, text: str) -> int:
    def has_unit(start: int, end: int) -> bool:
        if unit is None:
            return True
        if unit == _NO_CURRENCY:
            return not _GAINED_CURRENCY.match(text, end)
        after = regex.match(rf"(?i){_RANGE} ?(?:de |d')?(?:{unit})", text[end : end + 40])
        return bool(after or regex.search(rf"(?:{unit}) ?\Z", text[max(0, start - 5) : start]))

    count = 0
    for match in _FRENCH.finditer(text):
        number = Decimal(match["digits"].replace(" ", "").replace(",", "."))
        power = _FRENCH_SCALES.get(match["scale"], 0) + 9 * bool(match["of_billions"])
        if number.scaleb(power) == value and (match["minus"] or not negative):
            count += has_unit(*match.span())
    if not negative and value == value.to_integral() and value <= 1000 and int(value) in _SPELT_FORMS:
        count += sum(has_unit(*match.span()) for match in _SPELT_FORMS[int(value)].finditer(text))
    return count


def _count_times(hour: int, minute: int, text: str) -> int:
    hours = {hour, hour - 12} if hour > 12 and _AFTERNOON.search(text) else {hour}
    count = sum(int(h) in hours and int(m or 0) == minute for h, m in _TIME.findall(text))
    noon = {0: r"\bminuit", 12: r"(?<!-)\bmidi\b"}.get(hour) if minute == 0 else None
    return count + (len(regex.findall(noon, text)) if noon else 0)


def _count_ordinals(digits: str, text: str) -> int:
    tens, units = divmod(int(digits), 10)
    roman = "X" * min(tens, 4) + ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")[units]
    stem = _SPELT.get(int(digits), "?").replace("neuf", "neuv").rstrip("e?s") or "ième"
    spelt = {"1": r"premi[eè]r", "2": r"deuxième|second"}.get(digits, f"{stem}u?ième")
    return len(regex.findall(rf"(?<!\d){digits}(?:e|er|re|ère|ème)?s?\b|\b{roman}(?:e|er|ème)\b|(?i:{spelt})", text))


def _same_digits(number: str, separator: str) -> Callable[[str], int]:
    return pattern_counter(r"(?<!\d)" + separator.join(regex.split(r"[.,]", number)) + r"(?!\d)")
