"""What a network writes when it does not know a word: a garbled name, or a word that no language has."""

import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher

import regex

from vitrail.model.text.languages.language import Language
from vitrail.model.text.rewrite import Span

WORD = regex.compile(r"\p{L}+")
_PUNCTUATION = regex.compile(r'[,;:()"]')
_ALIKE = 0.6
_STEM = 4  # letters


def garbled_name(name: str, written: str, source: str, language: Language) -> Span | None:
    """The words of a translation that are a failed copy of a name."""
    parts, given, words = WORD.findall(name), set(WORD.findall(source)), list(WORD.finditer(written))

    def is_odd(word: str) -> bool:
        is_known = word in given or language.is_word(word) or word in language.lexicon.translated
        return word in parts or word.capitalize() in parts or not is_known

    def is_close(word: str) -> bool:
        return word[0].isupper() and word not in given and any(_likeness(word, part) >= _ALIKE for part in parts)

    def candidates() -> Iterator[Span]:
        """Each has an odd word, is about as long as the name, and leaves no part of it to be there twice."""
        edges = [place for place, word in enumerate(words) if is_odd(word[0]) or is_close(word[0])]
        for first, last in ((first, last) for first in edges for last in edges if 0 <= last - first <= len(parts)):
            inside, span = [word[0] for word in words[first : last + 1]], (words[first].start(), words[last].end())
            is_whole = len(inside) >= len(parts) or span[1] - span[0] >= len(name) - 1
            is_alone = not any(word[0] in parts and word[0] not in inside for word in words)
            is_one_phrase = written[slice(*span)] != name and not _PUNCTUATION.search(written, *span)
            if is_whole and is_alone and is_one_phrase and any(map(is_odd, inside)):
                yield span

    likeness, best = max(((_likeness(written[slice(*span)], name), span) for span in candidates()), default=(0, None))
    return best if likeness > _ALIKE else None


def has_adjective_of(name: str, written: str, language: Language) -> bool:
    """Europe's may well be "européen"."""
    stem = _plain(name)[: max(_STEM, len(name) - 2)]
    alike = (word for word in WORD.findall(written) if word.islower() and _plain(word).startswith(stem))
    return len(name) > _STEM and any(map(language.is_word, alike))


def invented_words(written: str, source: str, language: Language) -> list[Span]:
    lexicon = language.lexicon
    unknown = {word for word in WORD.findall(written) if len(word) > 2 and word.lower() not in lexicon.words}
    given = set(WORD.findall(source.lower())) if unknown else set()
    new = {
        word
        for word in unknown
        if not (word.lower() in given or lexicon.is_capitalised(word) or language.is_word(word))
    }
    return [word.span() for word in WORD.finditer(written) if word[0] in new] if new else []


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, _plain(first), _plain(second)).ratio()


def _plain(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(char))
