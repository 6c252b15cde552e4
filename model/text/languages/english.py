"""The habits of English."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import ClassVar

import regex

from vitrail.model.text.languages.language import Language, before, digits, words
from vitrail.model.text.values.value import Reading, Value

_NUMBER = r"""(?: (?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred|thousand|[mb]illion
    | (?:thir|four|fif|six|seven|eigh|nine)teen) (?:th)? | (?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ieth)
    | first|second|third|fifth|eighth|ninth|twelfth )\b"""
_IDIOM = regex.compile(
    r"(?i)\b(?:(?P<noon>(?:12 )?(?:noon|midday))|(?P<midnight>(?:12 )?midnight)"
    r"|(?P<age>(?<=(?:my|your|his|her|our|their) (?:early |mid[- ]|late )?))?"
    r"(?P<decade>(?:1\d|20)\d0|(?(age)|(?<='|the |mid-|early |late |0s and ))\d0)'?s)\b"
)
_COUNTED = regex.compile(
    r" (?!(?:is|was|has|does|as|its|this|plus|versus|vs|thus|unless)\b)(?:\p{Ll}+s|people|per|out)\b"
)
_NAMED = regex.compile(
    r"(?:\A|[.!?] |\p{Lu}\w*\.? |\b(?:version|section|chapter|figure|table|paragraph|rule|step|item|release)s? )\Z",
    regex.REVERSE,
)
_ENDINGS = [
    ("ies", "y"),
    ("ied", "y"),
    ("s", ""),
    ("es", ""),
    ("ed", ""),
    ("ed", "e"),
    ("ing", ""),
    ("ing", "e"),
    ("ly", ""),
]


class English(Language):
    minor_words = words("a an and are as at be but by for from in into is nor of on or the to up via vs with")
    function_words = minor_words | words(
        """about after all also any because been before can could did do does had has have he her him his how i if it
        its me more my no not now off our out over she should so some than that their them then there these they this
        those under us was we were what when where which while who why would yes you your"""
    )
    conjunctions = "and|but|or|so|yet|while|whereas|because|although|though|which|when|where|that|who|if"

    def stems(self, word: str) -> Iterator[str]:
        return (word.removesuffix(ending) + stem for ending, stem in _ENDINGS if word.endswith(ending) and word[4:])

    has_title_case = True
    determiners = words("the a an this in last next")
    titles = words("Mr Mrs Ms Miss Mx Dr Prof Sir Dame Rev")
    greetings = words("hi hello hey dear thanks welcome bye goodbye cheers morning evening congratulations")
    name_openings = words("New San Santa Los Las El Fort Port Saint St")
    name_endings = words(
        """Inc Ltd LLC Corp Co Plc Group Holdings Partners Associates Industries Systems Solutions Technologies Labs
        Software Networks Logistics Motors Airlines Airways Farms Ventures Enterprises Consulting Traders
        Studios Pictures Records Press Foods Times Post Journal
        Street Road Avenue Lane Drive Square Boulevard Way Beach Springs Heights City"""
    )
    descriptions = words(
        """University College School Institute Hospital Museum Library Church Cathedral Castle Palace Hotel Airport
        Station Bridge Park River Lake Island Islands Mountain Mountains Valley Sea Bay Desert County Province State
        District Region Empire Dynasty War Treaty Act Report Award Prize Festival Foundation Party Council Syndrome
        President Speaker Chairman"""
    )
    verb = regex.compile(
        r"'s\b(?! go)|,| (?:is|was|has|had|will|would|can|could|did|does|and|said|went|got|left|came|took|made|met|told"
        r"|gave|saw|knew|bought|wrote|sent|says|works|lives|wants|likes|loves|needs|knows|thinks|\w+n't"
        r"|(?!\w*selected|\w*checked|completed)\w{3,}ed)\b"
    )

    has_notation = True
    digits = digits(group="[,\\ ]", decimal=r"\.")
    ordinal_ending = regex.compile(r"(?i:st|nd|rd|th)\b")
    number_words = regex.compile(
        rf"""\b{_NUMBER} (?: (?: \ point\  | (?<=dred|sand|lion),?\ and\  | (?<=sand|lion),\  | - | \ (?!second) )
                            {_NUMBER} )*+""",
        regex.VERBOSE | regex.IGNORECASE,
    )
    loose_number = regex.compile(
        r"""(?: first | second | zero | one (?![ -](?:point|hundred|thousand|\w+llion))
              | (?:hundred|thousand|\w+llion) (?!\ and) | (?<=(?:half|of)\ a\ )\w+ | [\w-]+\ and\ a\ quarter
              | third (?=[ -](?:part|countr|world)) | (?<=(?:\ba|one)[ -]) (?:third|fourth)
              | \w+ (?<!ty|dred|sand) (?=-(?!year|month|week|day|hour|minute)\p{L}) )\b  # two-faced""",
        regex.VERBOSE | regex.IGNORECASE,
    )
    and_a_half = regex.compile(r"[ -]and[ -]a[ -]half\b")
    ordinal_rules = "spellout-ordinal"
    minus = before("minus |negative ")
    scales: ClassVar[Mapping[str, int]] = {"thousand": 3, "million": 6, "billion": 9, "bn": 9, "trillion": 12}
    money_scales: ClassVar[Mapping[str, int]] = {"k": 3, "m": 6, "mn": 6, "b": 9, "tn": 12}
    scale_names: ClassVar[Mapping[int, tuple[str, str]]] = {
        6: ("million",) * 2,
        9: ("billion",) * 2,
        12: ("trillion",) * 2,
    }
    unit_names: ClassVar[Mapping[str, tuple[str, str]]] = {
        "$": ("dollar", "dollars"),
        "USD": ("US dollar", "US dollars"),
        "EUR": ("euro", "euros"),
        "GBP": ("pound sterling", "pounds sterling"),
        "¥": ("yen", "yen"),
        "INR": ("rupee", "rupees"),
        "currency-cent": ("cent", "cents"),
        "currency-euro-cent": ("euro cent", "euro cents"),
        "mass-tonne": ("tonne", "tonnes"),
    }
    other_unit_spellings: ClassVar[Mapping[str, str]] = {
        "concentr-percent": "per cent",
        "currency-cent currency-euro-cent": "cent, cents",
        "mass-pound GBP": "pound, pounds",
        "mass-pound": "lbs",
        "mass-tonne": "ton, tons, metric tons",
        "mass-kilogram": "kilo, kilos",
        "mass-microgram": "mcg, µg",
        "length-kilometer": "kilometre, kilometres",
        "length-meter": "metre, metres",
        "length-centimeter": "centimetre, centimetres",
        "length-millimeter": "millimetre, millimetres",
        "area-square-foot": "sq. ft, sqft, ft²",
        "area-square-meter": "square metre, square metres, sq m, sqm",
        "area-square-kilometer": "square kilometre, square kilometres, sq km",
        "volume-liter": "litre, litres, l",
        "volume-milliliter": "millilitre, millilitres, ml",
        "volume-tablespoon": "tbsp",
        "speed-kilometer-per-hour": "kph, kilometres per hour, kilometres an hour, kilometers an hour",
        "speed-mile-per-hour": "miles an hour",
        "digital-kilobyte": "KB",
        "temperature-celsius": "° C, degrees C",
        "temperature-fahrenheit": "° F, degrees F",
    }
    range_joint = regex.compile(r" ?[-–] ?| (?:to|and|or|until|till|through) ")
    clock = regex.compile(
        r"""(?:[:.](?P<minute>[0-5]\d) (?::(?P<second>[0-5]\d))?)? (?:\ o'clock)? \ ?
            (?: (?P<am>a\.?m|A\.?M) | (?P<pm>p\.?m|P\.?M) )\b
            (?:(?<=\.[mM])\.(?! \Z | \ (?!\w+day\b|[A-Z]{2})\p{Lu} ))?  # unless it also ends the sentence
          | :(?P<minute>[0-5]\d) (?::(?P<second>[0-5]\d))? (?![.:]?\d) (?P<if_announced>) (?P<sure>(?!))?""",
        regex.VERBOSE,
    )
    before_time = before(r"(?:at|from|until|till|by|before|after|around|between|since|\w+day,?|it's|it is) ")
    other_calendar_spellings: ClassVar[Mapping[str, str]] = {
        "sept": "sep",
        "tues": "tue",
        "weds": "wed",
        "thur": "thu",
        "thurs": "thu",
    }
    doubtful_calendar_words = words("jan mar march april may june august dec sep mon wed sat sun")
    before_date = before(
        "(?:in|on|of|since|until|till|through|during|before|after|every|next|last|this|early|late) "
        "|(?:open|closed|due) |mid-"
    )
    before_month = before("in ")
    day_then_month = regex.compile(r"[ -]| of ")
    month_then_day = regex.compile(r"\.? (?:the )?")

    def idioms(self, text: str) -> Iterator[Reading]:
        for match in _IDIOM.finditer(text):
            if decade := match["decade"]:
                yield Reading(*match.span(), Value.of("decade", int(decade) % 100), is_firm=match["age"] is None)
            else:
                value = Value.of("time", 12 * 3600 * bool(match["noon"]))
                yield Reading(*match.span(), value, is_firm=match[0][0] == "1", half="pm" if match["noon"] else "am")

    def spoken_year(self, numbers: Sequence[Decimal]) -> int | None:
        is_year = len(numbers) == 2 and 13 <= numbers[0] <= 20 and 10 <= numbers[1] <= 99
        return int(100 * numbers[0] + numbers[1]) if is_year else None

    def may_be_label(self, text: str, start: int, end: int) -> bool:
        whole, fraction = text[start:end].split(".") if "." in text[start:end] else (text, "")
        is_quantity = _COUNTED.match(text, end) or len(whole) > 2 or len(fraction) > 2 or not whole
        return bool(fraction) and (not is_quantity or bool(_NAMED.search(text, max(0, start - 30), start)))

    def with_currency(self, number: str, sign: str, name: str) -> str:
        sign = "US$" if name.startswith("US ") and "$" in sign else sign
        return f"{sign} {number}" if sign.isalpha() else sign + number

    def with_unit(self, number: str, unit: str) -> str:
        return number + " " * (unit[0] not in "%°") + unit

    def ordinal(self, number: int) -> str:
        return f"{number}{'th' if number % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"

    def decade(self, as_written: str) -> str:
        return f"{as_written.split()[-1]}s"

    def time(self, hour: int, minute: int, second: int, *, is_half_known: bool) -> str:
        if not is_half_known and 0 < hour <= 12:
            return super().time(hour, minute, second, is_half_known=False)
        on_the_dial = super().time(hour % 12 or 12, minute, second, is_half_known=True).removesuffix(":00")
        return f"{on_the_dial} {'pm' if 12 <= hour < 24 else 'am'}"

    def date(self, day: int, month: str) -> str:
        return f"{month} {day}"
