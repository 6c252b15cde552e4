"""The languages that Vitrail knows by name. Any other still works by its code."""

import re
import unicodedata

# Two-letter code: English name, three-letter code, and other names that head a column.
_LANGUAGES = {
    "ar": "Arabic ara arabe",
    "ca": "Catalan cat català",
    "cs": "Czech ces čeština",
    "da": "Danish dan dansk",
    "de": "German deu ger deutsch allemand",
    "el": "Greek ell grec",
    "en": "English eng anglais anglaise englisch inglés",
    "es": "Spanish spa español espagnol",
    "fi": "Finnish fin suomi",
    "fr": "French fra fre français française francais französisch francés",
    "he": "Hebrew heb",
    "hi": "Hindi hin",
    "hu": "Hungarian hun magyar",
    "it": "Italian ita italiano italien",
    "ja": "Japanese jpn japonais",
    "ko": "Korean kor",
    "nl": "Dutch nld nederlands néerlandais",
    "pl": "Polish pol polski",
    "pt": "Portuguese por português portugais",
    "ro": "Romanian ron română",
    "ru": "Russian rus русский russe",
    "sv": "Swedish swe svenska",
    "tr": "Turkish tur türkçe",
    "uk": "Ukrainian ukr",
    "vi": "Vietnamese vie",
    "zh": "Chinese cmn zho chinois",
}
_CODES = {name.casefold(): code for code, names in _LANGUAGES.items() for name in (code, *names.split())}
_LABEL = re.compile(r"(\w+?)(?:[-_][a-z0-9]{2,4}){0,2}(?:[-_]x(?:[-_][a-z0-9]+)+)?(?: ?\([^()]*\))?")


def is_named(code: str) -> bool:
    return code in _LANGUAGES


def language_name(code: str) -> str:
    return _LANGUAGES.get(code, code).split()[0]


def three_letter_code(code: str) -> str:
    return _LANGUAGES[code].split()[1] if code in _LANGUAGES else code


def language_of(label: str, *others: str) -> str | None:
    """The code for a label such as `fr-CA`, `FRA` or `French (France)`. `others` are further codes to accept."""
    match = _LABEL.fullmatch(unicodedata.normalize("NFC", label).strip().casefold()) if len(label) < 40 else None
    if match is None:
        return None
    return match[1] if match[1] in others else _CODES.get(match[1])


def primary_code(tag: str) -> str:
    """`fr` for a tag such as `fr-CA`, and nothing for what is no language tag."""
    match = re.fullmatch(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*", tag.strip().lower())
    return _CODES.get(match[1], match[1]) if match else ""
