"""The two forms in which networks see text. Training and serving both come through here."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import Literal

import regex

from vitrail.model.text.languages import habits
from vitrail.model.text.rewrite import Rewrite

FormName = Literal["pieces", "words"]
type Rule = tuple[regex.Pattern[str], str | Callable[[str], str]]

_PLAIN = str.maketrans({"‘": "'", "’": "'", "‚": "'", "ʼ": "'", "‑": "-", "‐": "-", "…": "..."})
_SPACES: list[Rule] = [
    # U+2581 is SentencePiece's own sign for a space.
    (regex.compile(r"[\s\p{Cc}\u2581]{2,}|[[\s\p{Cc}\u2581]--[ ]]", regex.V1), " "),
    (regex.compile(r"\A | \Z"), ""),
]
_UNICODE: list[Rule] = [
    (regex.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff\ufffd]+"), ""),
    (regex.compile(r"\P{M}?\p{M}+|\p{NFC_QC=N}"), lambda text: unicodedata.normalize("NFC", text[:32]) + text[32:]),
    # Ligatures, and wide or mathematical letters and digits. Superscripts and signs mean more than their letters.
    (
        regex.compile(r"[[\p{Lu}\p{Ll}\p{Nl}\p{Nd}]&&\p{NFKC_QC=N}--[µℓ]]+", regex.V1),
        partial(unicodedata.normalize, "NFKC"),
    ),
    (regex.compile(r"[‘’‚ʼ‑‐…]"), lambda mark: mark.translate(_PLAIN)),
    (regex.compile(r"«\s?|\s?»|[“”„]"), '"'),
]
# Most text is plain Latin and already clean. These checks are far quicker than the rules above.
_UNUSUAL = re.compile(r"[^ -~¡-ª¬®-º¼-ıĴ-ľŁ-ňŊ-ž€]")


def _bare_letters(text: str) -> str:
    text = text.lower().replace("œ", "oe").replace("æ", "ae")
    return "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))


_TUTORIAL: list[Rule] = [
    (regex.compile(r"[^ -@\[-~]"), _bare_letters),
    (regex.compile(r"[^\p{L}.!?]+"), " "),
    (regex.compile(r"(?<=[^ ])(?=[.!?])|(?<=[.!?])(?=[^ ])"), " "),
]


def normalise(text: Rewrite, form: FormName, language: str) -> Rewrite:
    """`pieces`: NFC, plain letters for ligatures, single spaces, straight quotes, and the language's own spacing.

    `words`, the tutorial's form: lower case, no accents, only letters and . ! ? set off by spaces.
    """
    plain = text.text
    if form == "words":
        rules = _TUTORIAL + _SPACES
    elif _UNUSUAL.search(plain):
        rules = _UNICODE + _SPACES
    else:
        rules = _SPACES if "  " in plain or plain != plain.strip() else []
    for pattern, new in rules:
        text = text.sub(pattern, new)
    return habits(language).spaced(text) if form == "pieces" else text


def normal_form(text: str, form: FormName, language: str) -> str:
    """
    >>> normal_form("L'été? Déjà: 3 jours!", "words", "fr")
    'l ete ? deja jours !'
    """
    return normalise(Rewrite(text), form, language).text
