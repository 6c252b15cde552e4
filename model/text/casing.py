"""ALL CAPS and Title Case are rare in training text, so the network is shown ordinary case instead.

Only a word that the lexicon knows to be an ordinary one is lowered.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import regex

from vitrail.model.text.languages.language import Language
from vitrail.model.text.rewrite import Replacement, Rewrite, Span

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:['’]\p{L}{1,2}\b)?")
# Alone among ordinary words, two or three capitals are nearly always an acronym: WHO, CAR, IT.
_CAPITALS = regex.compile(
    r"\b(?=\p{Lu}{2})(?:\p{Lu}{4,}|THE|NOT|ALL|AND|NOW|YOU|(?<=\p{Lu}{2} )\p{Lu}{2,3}|\p{Lu}{2,3}(?= \p{Lu}{2}))\b"
)
_FULL_SENTENCE = regex.compile(r"[.!?][^\w.!?]*+\Z")
_LABEL = regex.compile(r"\p{Lu}\p{Ll}+(?: \p{Ll}+){0,4}")  # a heading or a list item: Cold water


@dataclass(frozen=True, slots=True)
class Casing:
    """What to give back to the translation."""

    style: Literal["as written", "capitals", "title"] = "as written"
    stressed: list[Span] = field(default_factory=list)  # single words that were in capitals


def ordinary_case(text: Rewrite, language: Language, names: Sequence[Span]) -> tuple[Rewrite, Casing]:
    plain = text.text

    def is_name(word: regex.Match[str]) -> bool:
        return any(start <= word.start() < end for start, end in names)

    def change(replacements: list[Replacement]) -> Rewrite:
        if replacements and _FULL_SENTENCE.search(plain) and not _WORD.search(plain, 0, replacements[0][0]):
            start, end, word = replacements[0]
            replacements[0] = start, end, word[0].upper() + word[1:]
        return text.replace(replacements)

    if is_shouted(plain, language):
        changes = [(*word.span(), _usual(word[0], language, is_name=is_name(word))) for word in _WORD.finditer(plain)]
        return change(changes), Casing("capitals")

    stressed = [word for word in _CAPITALS.finditer(plain) if _is_ordinary(word[0], language) and not is_name(word)]
    if not stressed and is_title(plain, language):
        words = [word for word in _WORD.finditer(plain) if word[0].istitle() and not is_name(word)]
        proper = _proper_phrases(words, language)
        ordinary = (word for word in words if _is_ordinary(word[0], language) and word.start() not in proper)
        return change([(*word.span(), word[0].lower()) for word in ordinary]), Casing("title")
    if _LABEL.fullmatch(plain):
        first = plain.partition(" ")[0]
        is_ordinary = language.has_title_case and _is_ordinary(first, language) and not (names and names[0][0] == 0)
        return text.replace([(0, 1, plain[0].lower())] * is_ordinary), Casing("title")
    lowered = [(*word.span(), word[0].lower()) for word in stressed]
    return change(lowered), Casing(stressed=[word.span() for word in stressed])


def is_shouted(text: str, language: Language) -> bool:
    """Rather than an acronym."""
    if not text.isupper():
        return False
    words = _WORD.findall(text)
    return len(words) > 1 or (len(words[0]) > 3 and _is_ordinary(words[0], language))


def is_title(text: str, language: Language) -> bool:
    """With a full stop, capitals on all but the minor words are more likely to be names."""
    if not language.has_title_case:
        return False
    count = 0
    for count, word in enumerate(_WORD.finditer(text), 1):
        if not word[0][0].isupper() and (count == 1 or word[0] not in language.minor_words or text.endswith(".")):
            return False
    return count > 1


def _is_ordinary(word: str, language: Language) -> bool:
    stem = word.replace("’", "'").partition("'")[0]
    is_negation = word[-3:].lower() in ("n't", "n’t")
    return stem != "I" and (is_negation or language.is_word(stem)) and not language.lexicon.is_capitalised(stem)


def _usual(word: str, language: Language, *, is_name: bool) -> str:
    lexicon = language.lexicon
    if lexicon.is_capitalised(word) and word.lower() not in language.function_words:
        return word
    if is_name or (lexicon.words and not _is_ordinary(word.capitalize(), language)):
        return word.capitalize()
    return word.lower()


def _proper_phrases(words: list[regex.Match[str]], language: Language) -> set[int]:
    """Where each word begins of phrases such as White House."""
    phrases = (words[first : first + size] for size in (2, 3, 4) for first in range(len(words) - size + 1))
    proper = (
        each for each in phrases if language.lexicon.is_capitalised(each[0].string[each[0].start() : each[-1].end()])
    )
    return {word.start() for phrase in proper for word in phrase}
