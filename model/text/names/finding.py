"""The names in a sentence: of people, and of firms, products and places that have no form of their own abroad."""

from collections.abc import Iterator

from vitrail.model.text.languages.language import Language
from vitrail.model.text.names.people import person_at
from vitrail.model.text.names.words import Word, capitalised_runs, known
from vitrail.model.text.rewrite import Span

_LONGEST_PHRASE = 4  # words


def find_names(sentence: str, language: Language, *, is_headline: bool) -> Iterator[Span]:
    """In normalised text. A language without a lexicon has none."""
    for run in capitalised_runs(sentence, language, is_headline=is_headline) if language.lexicon.words else ():
        place = 0
        while place < len(run):
            length = _name_at(run, place)
            if length > 0:
                yield run[place].start, run[place + length - 1].end
            place += abs(length) or 1


def _name_at(run: list[Word], place: int) -> int:
    """How many words make a name from this place on; or, if negative, make something that is translated whole."""
    word, words = run[place], run[place : place + 2 * _LONGEST_PHRASE]
    language, lower = word.language, word.text.lower()
    if (
        word.text in language.titles
        or lower in language.greetings
        or (word.is_first and lower in language.function_words)
    ):
        return 0
    phrase = _known_phrase(words)
    if length := (phrase if phrase < 0 else person_at(run, place) or phrase):
        return length
    if len(words) > 1 and word.text in language.name_openings and words[1].is_name:  # San Rafael
        return 2
    if word.is_name:
        return _with_its_tail(words)
    is_firm_or_street = len(words) > 1 and words[-1].text in language.name_endings
    is_marked = (
        word.capital_tells or word.text in known("surnames") or word.sentence.endswith("0 ", 0, word.start)
    )  # a number
    return len(words) * (is_firm_or_street and is_marked and not word.is_translated)


def _known_phrase(words: list[Word]) -> int:
    language = words[0].language
    for length in range(min(len(words), _LONGEST_PHRASE), 1, -1):
        phrase, after = " ".join(word.text for word in words[:length]), words[length : length + 1]
        if phrase in language.lexicon.names and all(
            word.is_name or word.text in language.descriptions for word in after
        ):
            return length
        if (
            phrase in language.lexicon.translated and words[length - 1].is_translated
        ):  # New Zealand, Christopher Columbus
            return -length
    return 0


def _with_its_tail(words: list[Word]) -> int:
    """Ordinary words belong to a name that is new, as in Silverline Cleaning; not in "the Kyoto Protocol"."""
    head, language = words[0], words[0].language
    is_new = not (language.lexicon.is_capitalised(head.text) or head.in_headline or head.text.isupper())
    takes_any = is_new and language.has_title_case and len(words) > 1 and head.before not in language.determiners

    def belongs(word: Word) -> bool:
        is_plain = len(word.text) > 1 and word.text not in language.descriptions and not word.is_translated
        return word.is_name or word.text in language.name_endings or (takes_any and is_plain)

    return next((length for length in range(1, len(words)) if not belongs(words[length])), len(words))
