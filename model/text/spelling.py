"""What a network writes when it does not know a word: a garbled name, or a word that no language has."""

import unicodedata
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher

import regex

from vitrail.model.text.languages.language import Language
from vitrail.model.text.rewrite import Span

WORD = regex.compile(r"\p{L}+")
_NAME_PART = regex.compile(r"\p{L}[\p{L}.]*(?<=\p{L})")
_ALIKE = 0.6
_STEM = 4  # letters


def garbled_name(name: str, written: str, source_words: Collection[str], language: Language) -> Span | None:
    """The words of a translation that are a failed copy of a name. One of them must be no ordinary word."""
    parts = name.split()
    words = list(_NAME_PART.finditer(written))

    def is_odd(word: str) -> bool:
        is_known = word in source_words or language.is_word(word) or word in language.lexicon.translated
        return word in parts or word.capitalize() in parts or not is_known

    def could_be_part(word: str) -> bool:
        return is_odd(word) or (
            word[0].isupper() and word not in source_words and any(_likeness(word, part) >= _ALIKE for part in parts)
        )

    best, best_likeness = None, _ALIKE
    for first, word in enumerate(words):
        for last in range(first, min(len(words), first + len(parts) + 1)) if could_be_part(word[0]) else ():
            start, end = word.start(), words[last].end()
            is_whole = (
                could_be_part(words[last][0])
                and not regex.search(r"[,;:()\"]", written[start:end])
                and written[start:end] != name
            )
            is_whole &= last - first + 1 >= len(parts) or end - start >= len(name) - 1
            has_odd = any(is_odd(each[0]) for each in words[first : last + 1])
            if is_whole and has_odd and (likeness := _likeness(written[start:end], name)) > best_likeness:
                best, best_likeness = (start, end), likeness
    if best is None:
        return None
    # A part that stands elsewhere would then be there twice.
    rest = set(WORD.findall(written[: best[0]] + " " + written[best[1] :]))
    return best if rest.isdisjoint(part for part in parts if part not in written[slice(*best)]) else None


def has_adjective_of(name: str, written: str, language: Language) -> bool:
    """Europe's may well be "européen"."""
    stem = _plain(name)[: max(_STEM, len(name) - 2)]
    return len(name) > _STEM and any(
        word.islower() and _plain(word).startswith(stem) and language.is_word(word) for word in WORD.findall(written)
    )


def invented_words(written: str, source: str, language: Language) -> Iterator[Span]:
    known = language.lexicon
    unknown = [word for word in WORD.findall(written) if len(word) > 2 and word.lower() not in known.words]
    given = set(WORD.findall(source.lower())) if unknown else set()
    invented = {
        word
        for word in unknown
        if word.lower() not in given and not (known.is_capitalised(word) or language.is_word(word))
    }
    yield from (word.span() for word in (WORD.finditer(written) if invented else ()) if word[0] in invented)


def _likeness(first: str, second: str) -> float:
    return SequenceMatcher(None, _plain(first), _plain(second)).ratio()


def _plain(word: str) -> str:
    return "".join(char for char in unicodedata.normalize("NFD", word.lower()) if not unicodedata.combining(char))
