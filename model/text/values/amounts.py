"""A number with what belongs to it: its sign, its currency, its scale and its unit."""

import regex

from vitrail.model.text.languages.language import Language
from vitrail.model.text.values.numerals import in_words, label
from vitrail.model.text.values.units import CURRENCY, currency_units, is_customary, is_money, spellings, unit_name
from vitrail.model.text.values.value import Reading, Value

_MINUS = r"""(?<![^\s(\["'=:]|\d\ )[-−]"""
_BEFORE = regex.compile(rf"(?P<minus>{_MINUS})?(?:(?P<currency>{CURRENCY})\ ?(?P<minus>(?<!\ )[-−])?)?", regex.REVERSE)
_CURRENCY_AFTER = regex.compile(CURRENCY)
_GAP = regex.compile(r"[ -]?")
_WORD = regex.compile(r"[ -]?(\p{L}+)")
_UNIT_END = regex.compile(r"(?<=\S)(?![\p{L}\p{N}]|'\p{L}|/\p{L}\b)")
_LONGEST_UNIT = 24  # characters


def read_amount(text: str, numeral: Reading, language: Language, earliest: int) -> Reading:
    """The numeral is widened in place. What lies before `earliest` is already part of another value."""
    digits = numeral.start, numeral.end
    before = _BEFORE.match(text, max(earliest, numeral.start - 8) - (earliest > 0), numeral.start)
    assert before is not None
    units: tuple[str, ...] = ()
    if before.start() >= earliest:
        numeral.start, numeral.symbol = before.start(), before["currency"] or ""
        units = currency_units(numeral.symbol) if numeral.symbol else ()
    _take_scale(text, numeral, language, has_currency=bool(units))
    scale_end = numeral.end
    units = units or _take_unit(text, numeral, language)
    if text[numeral.end : numeral.end + 1].isalpha():  # 4K, 3x
        return label(text, numeral.start, _WORD.match(text, numeral.end).end())  # type: ignore[union-attr]

    number = numeral.value.number.scaleb(numeral.power)
    if before["minus"] and before.start() >= earliest:
        number = -number
    if number != numeral.value.number:
        numeral.also = set()
    signs = (1, -1) if language.minus.search(text, max(0, numeral.start - 10), numeral.start) else (1,)
    numeral.also |= {Value("amount", sign * number, unit) for unit in (*units, "") for sign in signs}
    if text[scale_end : numeral.end].strip(" -").lower() in language.doubtful_units:
        units, numeral.end = (), scale_end
    numeral.value = Value("amount", number, units[0] if units else "")
    numeral.is_firm |= bool(units) and number == 1

    plain_unit = text[scale_end : numeral.end]
    if numeral.symbol and is_customary(numeral.value.unit):
        plain_unit = f" {unit_name(numeral.value.unit, number, language)}"
    plainly = text[numeral.start : digits[0]] + (numeral.plainly or text[slice(*digits)])
    plainly += text[digits[1] : scale_end] + plain_unit
    numeral.plainly = plainly * (plainly != text[numeral.start : numeral.end])
    return numeral


def _take_scale(text: str, numeral: Reading, language: Language, *, has_currency: bool) -> None:
    while word := _WORD.match(text, numeral.end):
        scale = word[1].lower()
        power = language.scales.get(scale) or (has_currency and language.money_scales.get(scale))
        if not power or numeral.power > 6:
            return
        numeral.power, numeral.end, has_currency = numeral.power + power, word.end(), False
        if joint := language.after_scale.match(text, numeral.end):  # millions de milliards
            following = _WORD.match(text, joint.end())
            if following and following[1] in language.scales:
                numeral.power, numeral.end = numeral.power + language.scales[following[1]], following.end()


def _take_unit(text: str, numeral: Reading, language: Language) -> tuple[str, ...]:
    is_large = numeral.power > 3 or numeral.value.number >= 10**6
    gap = (is_large and language.after_scale.match(text, numeral.end)) or _GAP.match(text, numeral.end)
    assert gap is not None
    start, known = gap.end(), spellings(language)
    if currency := _CURRENCY_AFTER.match(text, start):
        if text[currency.end() : currency.end() + 1].isdecimal():  # it is the next number's
            return ()
        numeral.end, numeral.symbol = currency.end(), currency[0]
        return currency_units(currency[0])
    ends = [end.start() for end in _UNIT_END.finditer(text, start + 1, start + _LONGEST_UNIT)]
    for written in (text[start:end] for end in reversed(ends)):
        if entry := known.get(written) or (len(written) > 3 and known.get(written.lower().replace("-", " "))):
            numeral.end, numeral.symbol = start + len(written), written * entry[1]
            return entry[0]
    # An abbreviation that is no word is a unit that we do not know: 40 dB, 30 psi.
    word = _WORD.match(text, numeral.end)
    if word and word[0][0] == " " and len(word[1]) < 5 and not (numeral.is_spelt or word[1][0].isupper()):
        numeral.also.add(Value("amount", numeral.value.number, word[1]))
        if not (language.is_word(word[1]) and word[1].islower()) and text[word.end() : word.end() + 1] != "'":
            numeral.end, numeral.symbol = word.end(), word[1]
            return (word[1],)
    return ()


def write_amount(amount: Reading, language: Language) -> str:
    number, unit, power = amount.value.number, amount.value.unit, amount.power
    scale = max((each for each in language.scale_names if each <= power), default=0)
    mantissa = abs(number).scaleb(-scale)
    if amount.is_spelt and not power and number == number.to_integral() and language.spells(abs(number)):
        written = in_words(abs(number), language)
    else:
        mantissa = mantissa if scale == power else mantissa.normalize()
        written = language.in_digits(mantissa, is_grouped=amount.is_grouped or scale != power)
    if scale:
        written += f" {language.scale_names[scale][language.is_plural(mantissa)]}"
    if is_money(unit) and amount.symbol:
        written = language.with_currency(written, amount.symbol, unit_name(unit, number, language))
    elif unit:
        is_short = bool(amount.symbol) and not is_customary(unit)
        written = language.with_unit(written, unit_name(unit, number, language, short=is_short))
    return "-" * (number < 0) + written
