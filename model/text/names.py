"""Names, which a translation must keep: those that the lexicon knows, and capitalised words that it does not."""

import functools
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from vitrail.model.text.languages.language import Language
from vitrail.model.text.languages.lexicon import FOLDER
from vitrail.model.text.rewrite import Span

_WORD = r"(?:[OD]['’])?\p{Lu}[\p{L}\p{M}]*+(?:-\p{Lu}[\p{L}\p{M}]*+)*+"
_CAPITALISED = regex.compile(
    rf"(?<![\w-])(?P<word>{_WORD})(?:(?:(?<=\b\p{{Lu}}|\bMr|\bMrs|\bMs|\bDr|\bSt|\bProf)\.)?\s(?P<word>{_WORD}))*+(?!\w)"
)
_OPENS = regex.compile(r"""(?:\A|[.!?:]\s|["“«(\[–—]|(?<!\w)['‘])\W{0,8}?""", regex.REVERSE)
_WORD_BEFORE = regex.compile(r"(\p{L}+)(?P<comma>,)?\s", regex.REVERSE)
_ENDS = regex.compile(r"\s?(?:[,.!?]|\Z)")


@dataclass(frozen=True)
class _People:
    given: frozenset[str]
    given_or_word: frozenset[str]
    word_or_given: frozenset[str]
    surnames: frozenset[str]
    brands: frozenset[str]


@functools.cache
def _known() -> _People:
    lists = tomllib.loads((FOLDER / "names.toml").read_text(encoding="utf-8"))
    return _People(**{name: frozenset(listing.split()) for name, listing in lists.items()})


def find_names(sentence: str, language: Language, *, is_headline: bool) -> Iterator[Span]:
    """In a headline any word may be capitalised, so a capital alone says nothing."""
    for run in _CAPITALISED.finditer(sentence) if language.lexicon.words else ():
        yield from _Run(sentence, run.captures("word"), run.spans("word"), language, is_headline).names()


@dataclass
class _Run:
    """Capitalised words in a row."""

    sentence: str
    words: list[str]
    spans: list[Span]
    language: Language
    is_headline: bool

    def names(self) -> Iterator[Span]:
        place = 0
        while place < len(self.words):
            is_name, end = self._read(place)
            if is_name:
                yield self.spans[place][0], self.spans[end - 1][1]
            place = end

    def _read(self, place: int) -> tuple[bool, int]:
        """Whether a name begins here, and the place after it, or after the words that are no name."""
        language, lexicon, word, following = self.language, self.language.lexicon, self.words[place], place + 1
        is_last = following == len(self.words)
        is_small_word = word.lower() in language.function_words and self._is_first(place)
        if word in language.titles or word.lower() in language.greetings or is_small_word:
            return False, following
        if self._is_person(place):
            return True, self._end_of_person(place)
        for end in range(min(len(self.words), place + 4), following, -1):
            phrase = " ".join(self.words[place:end])
            if phrase in lexicon.names and (
                end == len(self.words) or self._is_name(end) or self.words[end] in language.descriptions
            ):
                return True, end
            if phrase in lexicon.translated and self.words[end - 1] in lexicon.translated:  # New Zealand
                return False, end
        if not is_last and word in language.name_openings and self._is_name(following):
            return True, following + 1
        if not self._is_name(place):
            is_a_firm = not is_last and self.words[-1] in language.name_endings  # or a street
            is_sure = is_a_firm and self._capital_tells(place) and word not in lexicon.translated
            return is_sure, len(self.words) if is_sure else following

        # The ordinary words after a name belong to it, unless they say what it is: Kyoto Protocol, Tahoe County.
        is_new = (
            not (lexicon.is_capitalised(word) or self.is_headline or word.isupper())
            and self._word_before(place) not in self.language.determiners
        )
        while following < len(self.words) and (
            self._is_name(following)
            or self.words[following] in language.name_endings
            or (is_new and language.descriptions and self._may_end_a_name(self.words[following]))
        ):
            following += 1
        return True, following

    def _may_end_a_name(self, word: str) -> bool:
        language = self.language
        return len(word) > 1 and word not in language.descriptions and word not in language.lexicon.translated

    def _is_name(self, place: int) -> bool:
        word, lexicon = self.words[place], self.language.lexicon
        if word in lexicon.names or word in _known().given:
            return True
        if word in lexicon.inner_names or word in _known().brands:
            is_subject = not self.is_headline and self.language.verb.match(self.sentence, self.spans[place][1])
            is_place = (
                word in lexicon.translated and self._word_before(place) in self.language.determiners
            )  # the Amazon
            return (self._capital_tells(place) or bool(is_subject and word in _known().brands)) and not is_place
        if word[:-1].isupper() and word[-1] == "s":  # STIs are things, and a translation may have its own letters
            return False
        parts = word.split("-")
        return not any(len(part) < 2 or part in lexicon.translated or self.language.is_word(part) for part in parts)

    def _is_person(self, place: int) -> bool:
        known, word = _known(), self.words[place]
        before, after = self._word_before(place), self.spans[place][1]
        if word.split("-")[0] in known.given or (
            place and self.words[place - 1] in self.language.titles and self._may_be_surname(place)
        ):
            return True
        if word not in known.given_or_word and word not in known.word_or_given:
            return False
        if place + 1 < len(self.words):
            is_question = self.sentence.endswith("?") and self._is_first(place) and self.words[place + 1] in known.given
            if self._is_surname(place + 1) and not is_question:  # Will Tom come?
                return True
        if before in self.language.greetings or (before.endswith(",") and _ENDS.match(self.sentence, after)):
            return word not in self.language.lexicon.translated or before in self.language.greetings
        if self._capital_tells(place):
            is_alone = len(self.words) == place + 1 == 1 + (place > 0 and self._is_first(0))
            is_month = word.lower() in self.language.doubtful_calendar_words
            is_word = before in (self.language.function_words if is_month else self.language.determiners)
            return is_alone and not is_word and (is_month or word not in self.language.lexicon.translated)
        return (
            word in known.given_or_word
            and not self.is_headline
            and bool(self.language.verb.match(self.sentence, after))
        )

    def _end_of_person(self, place: int) -> int:
        end = place + 1
        if len(self.words) == place + 2 and self.words[end] in _known().given:  # I told Tom Mary was here.
            return end
        while end < min(len(self.words), place + 4) and self._may_be_surname(end):
            if self.is_headline and end > place + 1 and not self._is_name(end) and len(self.words[end - 1]) > 1:
                break
            end += 1
        return end

    def _is_surname(self, place: int) -> bool:
        word = self.words[place]
        is_known = word in _known().surnames or word in self.language.lexicon.inner_names
        return is_known or self._is_name(place) or (word.endswith(("er", "man")) and place + 1 == len(self.words) == 2)

    def _may_be_surname(self, place: int) -> bool:
        word, language = self.words[place], self.language
        if self._is_surname(place) or (len(word) == 1 and self.sentence[self.spans[place][1] :][:1] == "."):
            return True
        if word in language.descriptions or word.lower() in language.function_words:
            return False
        return not self.is_headline or (len(self.words) == 2 and not word.endswith(("s", "ed")))

    def _word_before(self, place: int) -> str:
        """In lower case, with its comma unless it is a greeting."""
        match = _WORD_BEFORE.match(self.sentence, max(0, self.spans[place][0] - 30), self.spans[place][0])
        word = match[1].lower() if match else ""
        return word + "," * bool(match and match["comma"] and word not in self.language.greetings)

    def _is_first(self, place: int) -> bool:
        return place == 0 and bool(_OPENS.match(self.sentence, 0, self.spans[0][0]))

    def _capital_tells(self, place: int) -> bool:
        return not (self.is_headline or self._is_first(place))
