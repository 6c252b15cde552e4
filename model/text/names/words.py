"""A capitalised word, and what its place in a sentence says about it."""

import functools
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import regex

from vitrail.model.text.languages.language import Language

_WORD = r"(?P<word>(?:[OD]')?\p{Lu}[\p{L}\p{M}]*+(?:-\p{Lu}[\p{L}\p{M}]*+)*+)"
_RUN = regex.compile(rf"(?<![\w-]){_WORD}(?:(?:(?<=\b(?:\p{{Lu}}|Mr|Mrs|Ms|Dr|St|Prof))\.)? {_WORD})*+(?!\w)")
_OPENING = regex.compile(r"""(?:\A|[.!?:] |["(\[–—]|(?<!\w)')\W{0,8}?""", regex.REVERSE)
_WORD_BEFORE = regex.compile(r"(\p{L}{1,30}),? ", regex.REVERSE)


@functools.cache
def known(kind: str) -> frozenset[str]:
    """One of the lists in known.toml."""
    return frozenset(_lists()[kind].split())


@functools.cache
def _lists() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("known.toml").read_text(encoding="utf-8"))


@dataclass(slots=True)
class Word:
    sentence: str
    start: int
    end: int
    text: str
    language: Language
    is_first: bool  # of its sentence, or of a quotation in it
    in_headline: bool  # where any word may be capitalised

    @property
    def capital_tells(self) -> bool:
        return not (self.is_first or self.in_headline)

    @property
    def before(self) -> str:
        """The word before it, in lower case."""
        match = _WORD_BEFORE.match(self.sentence, 0, self.start)
        return match[1].lower() if match else ""

    @property
    def is_subject(self) -> bool:
        return not self.in_headline and bool(self.language.verb.match(self.sentence, self.end))

    @property
    def is_translated(self) -> bool:
        return self.text in self.language.lexicon.translated

    @property
    def is_name(self) -> bool:
        """By itself: the lexicon says so, or has never met it."""
        text, language = self.text, self.language
        if text in language.lexicon.names or text in known("given"):
            return True
        if text in known("brands"):  # but "the Amazon" is a river
            is_place = self.is_translated and self.before in language.determiners
            return (self.capital_tells or self.is_subject) and not is_place
        if text in language.lexicon.inner_names:
            return self.capital_tells
        if text[:-1].isupper() and text[-1] == "s":  # NGOs are things, and a translation has its own letters for them
            return False
        parts = text.split("-")
        is_translated = any(
            form in language.lexicon.translated for part in parts for form in (part, part.removesuffix("s"))
        )
        return not (is_translated or any(len(part) < 2 or language.is_word(part) for part in parts))


def capitalised_runs(sentence: str, language: Language, *, is_headline: bool) -> Iterator[list[Word]]:
    for run in _RUN.finditer(sentence):
        opens = bool(_OPENING.match(sentence, 0, run.start()))
        yield [
            Word(sentence, start, end, sentence[start:end], language, opens and start == run.start(), is_headline)
            for start, end in run.spans("word")
        ]
