"""The habits of French."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import ClassVar

import regex

from vitrail.model.text.languages.language import Language, before, digits, words
from vitrail.model.text.rewrite import Rewrite
from vitrail.model.text.values.value import Reading, Value

_NUMBER = r"""(?: zéro|une?|deux|trois|quatre|cinq|six|(?<!\d\ )sept|huit|neuf|dix|onze|douze|treize|quatorze|quinze
    | seize|vingts?|trente|quarante|cinquante|soixante|septante|huitante|nonante|cents?|mille|milli(?:on|ard)s?
    | premi(?:er|ère)s?
    | (?:un|deux|trois|quatr|cinqu|six|sept|huit|neuv|dix|\w{2,6}z|vingt|\w{2,7}nt|mill)ièmes? )\b"""
_IDIOM = regex.compile(
    r"""\b(?: (?P<noon>(?<!-)[Mm]idi) | (?P<midnight>[Mm]inuit)
        | (?P<about>diz|douz|quinz|vingt|trent|quarant|cinquant|soixant|cent)aine
        | (?P<second>seconde?s?) | (?P<third>tiers|tierces?) | (?P<fourth>quarts?)
        | (?:années\ |(?<=années\ \d+(?:\ et\ |-|\ à\ ))) (?P<decade>(?:1\d|20)?\d0)
        | (?P<tens>X{0,3}+) (?P<ones>I[XV]|V?I{0,3}) (?<=[XVI]) (?:e|er|ème) )\b""",
    regex.VERBOSE,
)
_ABOUT = {
    "diz": 10,
    "douz": 12,
    "quinz": 15,
    "vingt": 20,
    "trent": 30,
    "quarant": 40,
    "cinquant": 50,
    "soixant": 60,
    "cent": 100,
}
_ROMAN = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
_PREFIX = regex.compile(
    r"(?:anti|auto|bio|co|cyber|dé|éco|hyper|inter|intra|micro|mini|multi|néo|non|post|pré|re|ré|sub|super|sur|télé|ultra)(\w{5,})"
)
_FEMININE = {
    "euse": "eux",
    "seuse": "seur",
    "ive": "if",
    "nne": "n",
    "lle": "l",
    "ère": "er",
    "trice": "teur",
    "aux": "al",
}
_PLURAL = regex.compile(r"(\w{3,}?)(?:s|x|(?<=[éiutlnd])es?)")
_SIMPLE = r"(?:ai[st]|aient|i?ons|i?ez|ent|ant)"
_FUTURE = r"(?:ai[st]?|aient|i?ons|i?ez|as?|ont)"
_VERBS = {
    "er": regex.compile(rf"(\w{{3,}}?)(?:es?|ée?s?|e?{_SIMPLE}|er{_FUTURE}|e?(?:ai?|âmes|âtes)|èrent)"),
    "ir": regex.compile(rf"(\w{{3,}}?)(?:i[st]|ie?s?|iss{_SIMPLE}|ir{_FUTURE}|irent)"),
    "re": regex.compile(rf"(\w{{2,}}?d)(?:s|it|ue?s?|{_SIMPLE}|r{_FUTURE}|irent)"),
}
_UNELIDED = regex.compile(
    r"""(?<=(?<![\w'-])(?:[djlmnst]|(?:jus|lors|puis)?qu))e\ (?=[aeiouyéèêâîôàh])
      | (?<=\bc)e\ (?=es|ét) | (?<=\bl)a\ (?=[aeiouéèê]) | (?<=\bs)i\ (?=ils?\b)""",
    regex.VERBOSE | regex.IGNORECASE,
)
_BEFORE_HIGH_MARK = regex.compile(r"(?<=[^ ?!;:])(?=[?!;:]+(?:[ \")]|\Z))")
_VOWEL = regex.compile(r"(?i)[aeiouéèêâîô](?!nz)")
_ELIDES = regex.compile(r"(?i)(?<![\w'-])(?:l[ea]|de|que) \Z")
_PREPOSITION = regex.compile(
    r"(?<![\w'-])(?P<word>[Ss]ur|[Ee]n|[Àà]|[Dd]e|(?<=[Jj]usqu')à) \Z|(?<=[Jj]usqu')(?P<word>à) \Z"
)
_WITH_DATE = {"sur": "le", "en": "le", "à": "au", "de": "du"}
# The end of a hidden ordinal or hour, which the network has written once more after it.
_ECHO = regex.compile(r"(?:\de|er|me)(?P<again> ?(?:e|ème)\b)| h(?P<again> heures?\b)")
_NOUN = regex.compile(r" (\p{Ll}{2,})")
_ENDS_IN_SCALE = regex.compile(r"milli(?:on|ard)s?\Z")


class French(Language):
    function_words = words(
        """à a au aux avec ce ces cette dans de des du elle elles en est et il ils je la le les leur lui ma mais me mes
        mon ne non nos notre nous on ou où oui par pas plus pour qu que qui sa sans se ses si son sont sous sur ta te
        tes ton tu un une vos votre vous y"""
    )
    conjunctions = "et|mais|ou|car|donc|alors|tandis|parce|puisque|quand|lorsque|qui|que|dont|où|si"

    plural_forms = "nplurals=2; plural=(n > 1);"  # CLDR has a third, for millions, which few catalogues use

    def stems(self, word: str) -> Iterator[str]:
        yield word.replace("oe", "œ")
        for form in (word, *_PREFIX.findall(word)[:1]):
            yield form
            if plural := _PLURAL.fullmatch(form):
                yield from (plural[1], form[:-1])
            singular = form.removesuffix("s")
            yield from (singular.removesuffix(old) + new for old, new in _FEMININE.items() if singular.endswith(old))
            yield from (verb[1] + ending for ending, forms in _VERBS.items() if (verb := forms.fullmatch(form)))

    def spaced(self, text: Rewrite) -> Rewrite:
        return text.sub(_BEFORE_HIGH_MARK, " ") if any(mark in text.text for mark in "?!;:") else text

    def untokenise(self, text: Rewrite) -> Rewrite:
        """Some spell out elisions: `le homme`."""
        return text.sub(_UNELIDED, "'")

    def join(self, left: str, rendering: str, right: str, kind: str) -> tuple[int, str, int]:
        if kind == "date" and (preposition := _PREPOSITION.search(left)):
            article = _WITH_DATE[preposition["word"].lower()]
            return len(preposition[0]), f"{article.title() if preposition[0][0].isupper() else article} {rendering}", 0
        if kind in ("term", "name", "month") and _VOWEL.match(rendering) and _ELIDES.search(left):
            return 2, f"'{rendering}", 0
        if (
            kind == "amount"
            and _ENDS_IN_SCALE.search(rendering)
            and (noun := _NOUN.match(right))
            and noun[1] not in self.function_words
        ):
            return 0, rendering + (" d'" if _VOWEL.match(noun[1]) else " de "), 1
        echo = _ECHO.match(rendering[-2:] + right) if kind in ("ordinal", "time") else None
        return 0, rendering, len(echo["again"]) if echo else 0

    determiners = words("le la les un une du au ce cette")
    titles = words("M Mme Mlle Dr Pr Me Monsieur Madame")
    greetings = words("bonjour bonsoir salut cher chère merci bienvenue coucou")
    name_openings = words("Saint Sainte San Los Las")
    name_endings = words("SA SAS SARL")
    verb = regex.compile(r",| (?:est|a|et|était|avait|va|n'\w+|ne|s'\w+)\b")

    has_notation = True
    digits = digits(group="\\ ", decimal=",")
    ordinal_ending = regex.compile(r"(?:er|re|ère|i?ème|e|nde?|ᵉʳ?)s?\b")
    number_words = regex.compile(
        rf"\b(?<!pour\ (?=cent)){_NUMBER} (?: (?:\ virgule\ |[ -]et[ -](?=un|onz)|[ -]) {_NUMBER} )*+",
        regex.VERBOSE | regex.IGNORECASE,
    )
    loose_number = regex.compile(
        rf"""(?: premi\w+ | zéro | neuf | cents | milli\w+ | (?:une?|cent|mille) (?![ -](?:virgule|{_NUMBER}))
               | (?<=tou(?:s|tes)\ (?:les\ )?)\w+ | (?:huit|quinze)\ jours | \w+\ \w+\ et\ demie? )\b""",
        regex.VERBOSE | regex.IGNORECASE,
    )
    and_a_half = regex.compile(r" et demie?\b")
    ordinal_rules = "spellout-ordinal-masculine"
    minus = before("moins ")
    scales: ClassVar[Mapping[str, int]] = {"mille": 3} | {
        name + ending: power
        for name, power in (("million", 6), ("milliard", 9), ("billion", 12))
        for ending in ("", "s")
    }
    scale_names: ClassVar[Mapping[int, tuple[str, str]]] = {6: ("million", "millions"), 9: ("milliard", "milliards")}
    after_scale = regex.compile(r" de | d'")
    unit_names: ClassVar[Mapping[str, tuple[str, str]]] = {
        "$": ("dollar", "dollars"),
        "USD": ("dollar américain", "dollars américains"),
        "EUR": ("euro", "euros"),
        "GBP": ("livre sterling", "livres sterling"),
        "¥": ("yen", "yens"),
        "INR": ("roupie", "roupies"),
        "currency-cent": ("cent", "cents"),
        "currency-euro-cent": ("centime d'euro", "centimes d'euro"),
    }
    other_unit_spellings: ClassVar[Mapping[str, str]] = {
        "concentr-percent": "pourcent, pourcents, p. cent",
        "currency-cent currency-euro-cent": "cent, cents, centime, centimes",
        "USD $": "dollars US",
        "mass-pound GBP": "livre, livres",
        "mass-kilogram": "kilo, kilos",
        "mass-microgram": "mcg, µg",
        "length-mile": "milles",
        "length-yard": "verges",
        "length-foot": "ft",
        "area-square-mile": "miles carrés",
        "volume-liter": "L",
        "volume-teaspoon": "cuillère à thé, cuillères à thé, cuillerée à café, cuillerées à café",
        "speed-mile-per-hour": "mph, miles à l'heure, milles à l'heure",
        "speed-kilometer-per-hour": "kilomètres à l'heure, km / h",
        "digital-kilobyte": "Ko, KB",
        "digital-megabyte": "MB",
        "digital-gigabyte": "GB",
        "digital-terabyte": "TB",
        "temperature-celsius": "° C",
        "temperature-fahrenheit": "° F",
    }
    doubtful_units = words("livre livres")  # books
    range_joint = regex.compile(r" ?[-–] ?| (?:à|au|et|ou|et le|ou le) ")
    clock = regex.compile(
        r"""(?: \ ?h\ ?(?P<minute>[0-5]\d) (?:\ min\ (?P<second>[0-5]\d)\ s)? (?P<sure>) | \ ?h (?P<if_announced>)
              | \ heures?(?:\ (?P<minute>[0-5]\d))?
              | :(?P<minute>[0-5]\d) (?::(?P<second>[0-5]\d))? (?P<if_announced>) ) (?![\w/]|[.:]\d)
            (?:(?<=\d)\ h(?:eures)?\b)?
            (?: (?P<am>\ du\ matin) | (?P<pm>\ de\ l'après-midi|\ du\ soir) )?""",
        regex.VERBOSE,
    )
    before_time = before("(?:à|vers|dès|avant|après|entre) ")
    doubtful_calendar_words = words("sept mar mer jeu sam dim lun ven")
    before_date = before("(?:ouvert|fermé|chaque) ")
    day_then_month = regex.compile(" ")

    def idioms(self, text: str) -> Iterator[Reading]:
        for match in _IDIOM.finditer(text):
            if decade := match["decade"]:
                yield Reading(
                    *match.span(),
                    Value.of("decade", int(decade) % 100),
                    {Value.of("amount", int(decade))},
                    is_firm=match[0] != decade,
                )
            elif match["noon"] or match["midnight"]:
                value = Value.of("time", 12 * 3600 * bool(match["noon"]))
                yield Reading(
                    *match.span(),
                    value,
                    {Value.of("amount", 12), Value.of("time", 12 * 3600)}
                    if match["noon"]
                    else {Value.of("amount", 12)},
                    is_firm=False,
                )
            elif match["about"]:
                yield Reading(*match.span(), Value.of("amount", _ABOUT[match["about"]]), is_firm=False, is_spelt=True)
            elif match["tens"] is None:
                number = 2 if match["second"] else 3 if match["third"] else 4
                yield Reading(*match.span(), Value.of("ordinal", number), is_firm=False, is_spelt=True)
            else:
                number = 10 * len(match["tens"]) + _ROMAN.index(match["ones"])
                yield Reading(*match.span(), Value.of("ordinal", number), is_firm=number > 5)

    def spells(self, number: Decimal) -> bool:
        """Un and vingt-et-un have a gender."""
        return number % 10 != 1 or number % 100 in (11, 71, 91)

    def is_plural(self, number: Decimal) -> bool:
        return abs(number) >= 2

    def in_digits(self, number: Decimal, *, is_grouped: bool) -> str:
        return super().in_digits(number, is_grouped=is_grouped).replace(",", " ").replace(".", ",")

    def with_currency(self, number: str, sign: str, name: str) -> str:
        return self.with_unit(number, name if _ENDS_IN_SCALE.search(number) else sign)

    def with_unit(self, number: str, unit: str) -> str:
        joint = (" d'" if _VOWEL.match(unit) and unit.islower() else " de ") if _ENDS_IN_SCALE.search(number) else " "
        return number + joint + unit

    def ordinal(self, number: int) -> str:
        return "1er" if number == 1 else f"{number}e"

    def decade(self, as_written: str) -> str:
        return f"années {as_written.rstrip(chr(39) + 'sS')}"

    def time(self, hour: int, minute: int, second: int, *, is_half_known: bool) -> str:
        return f"{hour} h {minute:02} min {second:02} s" if second else f"{hour} h {minute:02}".removesuffix(" 00")

    def date(self, day: int, month: str) -> str:
        return f"{'1er' if day == 1 else day} {month}"
