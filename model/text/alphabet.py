"""An imported model's vocabulary lacks some characters. None of them may be lost in silence."""

import unicodedata
from dataclasses import replace

import regex

from vitrail.model.text.guards import Guard, without_overlaps
from vitrail.model.text.imported import UNKNOWN_LETTER
from vitrail.model.text.languages.language import Language
from vitrail.model.text.normalise import normalise
from vitrail.model.text.rewrite import Replacement, Rewrite
from vitrail.model.text.vocabulary import Vocabulary

_WORD = regex.compile(r"[\p{L}\p{M}]+|\S")
_WITH_A_GAP = regex.compile(rf"\b\p{{L}}*+{UNKNOWN_LETTER}\p{{L}}*+|{UNKNOWN_LETTER}\p{{L}}*+")
_LIGATURES = str.maketrans({"œ": "oe", "Œ": "Oe", "æ": "ae", "Æ": "Ae"})
_LETTERS = "œïëæÿüîûâêôùÉÀÇÈÊÎÔÂŒ"  # in the order in which they are tried


def hide_unspellable(sentence: str, guards: list[Guard], vocabulary: Vocabulary, language: Language) -> list[Guard]:
    """An ordinary word can be read without its accents. Anything else is hidden, and so is copied."""
    normal = normalise(Rewrite(sentence), "pieces", "")
    if not vocabulary.cannot_spell(" ".join([normal.text, *(guard.rendering for guard in guards)])):
        return guards

    def is_beyond(guard: Guard) -> bool:
        return bool(
            vocabulary.cannot_spell(
                normal.text[slice(*normal.from_original((guard.start, guard.end)))] + guard.rendering
            )
        )

    kept = [replace(guard, count_in=None, reading=None) if is_beyond(guard) else guard for guard in guards]
    words = (word for word in _WORD.finditer(normal.text) if vocabulary.cannot_spell(word[0]))
    unreadable = (
        word for word in words if vocabulary.cannot_spell(_bare(word[0])) or not _is_ordinary(word[0], language)
    )
    return without_overlaps(kept, (Guard(*normal.to_original(word.span()), word[0], "verbatim") for word in unreadable))


def as_spellable(text: Rewrite, vocabulary: Vocabulary) -> Rewrite:
    return text.replace((start, end, _bare(text.text[start:end])) for start, end in vocabulary.cannot_spell(text.text))


def fill_gaps(written: str, source: str, language: Language) -> list[Replacement]:
    """Where the network wrote the unknown token, the letter that makes a word of the lexicon or of the source."""
    filled = []
    for word in _WITH_A_GAP.finditer(written) if UNKNOWN_LETTER in written else ():
        letters = _LETTERS + "".join(letter for letter in dict.fromkeys(source) if not letter.isascii())
        # Within a word it is a small letter. At the start, a vocabulary more often lacks the capital.
        ordered = sorted(letters, key=str.islower) if word[0][0] == UNKNOWN_LETTER else filter(str.islower, letters)
        forms = (word[0].replace(UNKNOWN_LETTER, letter) for letter in ordered)
        if form := next((each for each in forms if _is_known(each, source, language)), None):
            is_mid_sentence = form[0] == "Œ" and word.start() > 0
            filled.append((*word.span(), form[0].lower() + form[1:] if is_mid_sentence else form))
    return filled


def _is_known(word: str, source: str, language: Language) -> bool:
    if len(word) == 1:
        return word.lower() in language.function_words
    return language.is_word(word) or language.lexicon.is_capitalised(word) or word in _WORD.findall(source)


def _is_ordinary(word: str, language: Language) -> bool:
    return language.is_word(word) or word in language.lexicon.translated or (word.islower() and word.isalpha())


def _bare(text: str) -> str:
    letters = unicodedata.normalize("NFD", text.translate(_LIGATURES))
    return "".join(char for char in letters if not unicodedata.combining(char))
