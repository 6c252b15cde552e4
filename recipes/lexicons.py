"""make lexicons DATA=folder: count, in translated text, how each word is written and whether translators keep it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import typer

from recipes.en_fr.sources import rows, written
from vitrail.model.corpora.corpus import Pair
from vitrail.model.text.languages.lexicon import Lexicon, WordSet

_WORD = re.compile(r"[^\W\d_]+")
_INNER = re.compile(r"(?<=[\w,;] |\w['’-])[A-ZÀ-Þ][^\W\d_]+")
_PHRASE = re.compile(r"[A-ZÀ-Þ][a-zß-ÿ]+(?: [A-ZÀ-Þ][a-zß-ÿ]+)+")
_KEPT, _ALWAYS_KEPT = 0.6, 0.85  # shares of a word's translations that leave it as it is
_COMMON = 300  # sentences


@dataclass
class Counts:
    """Of sentences. A word that is copied stands in the translation too."""

    anywhere: Counter[str] = field(default_factory=Counter)
    copied: Counter[str] = field(default_factory=Counter)
    inner: Counter[str] = field(default_factory=Counter)  # capitalised, though not first
    inner_copied: Counter[str] = field(default_factory=Counter)
    phrases: Counter[str] = field(default_factory=Counter)  # capitalised words in a row
    phrases_copied: Counter[str] = field(default_factory=Counter)

    def add(self, text: str, words: set[str], translation: str, shared: set[str]) -> None:
        self.anywhere.update(words)
        self.copied.update(shared)
        if text.endswith("."):  # a label may capitalise any word
            inner = set(_INNER.findall(text))
            self.inner.update(inner)
            self.inner_copied.update(inner & shared)
            for phrase in _PHRASE.finditer(text) if len(inner) > 1 else ():
                if phrase.start():
                    self.phrases[phrase[0]] += 1
                    self.phrases_copied[phrase[0]] += phrase[0] in translation

    def words(self, other: Counts) -> set[str]:
        """Less those of the other language, which come in quotations and misplaced lines."""

        def is_foreign(word: str) -> bool:
            own = self.anywhere[word] - self.copied[word]
            return other.anywhere[word] > (1000 * own if own else 30 * self.anywhere[word])

        return {word for word, count in self.anywhere.items() if word.islower() and count > 1 and not is_foreign(word)}

    def own_words(self) -> set[str]:
        return {word for word, count in self.anywhere.items() if word.islower() and count > self.copied[word]}

    def lexicon(self, words: set[str], other_words: set[str]) -> Lexicon:
        names, inner_names, translated = set[str](), set[str](), set[str]()
        for word, count in self.anywhere.items():
            lower, inner = word.lower(), self.inner[word]
            if word == lower or count < 2 or len(word) < 2:
                continue
            if lower not in words or self.anywhere[lower] < min(inner / 2, _COMMON):
                (names if self.copied[word] >= _KEPT * count else translated).add(word)
            elif self.inner_copied[word] >= _ALWAYS_KEPT * inner > 4 and word.istitle() and lower not in other_words:
                inner_names.add(word)
        for phrase, count in self.phrases.items():
            if count > 1 and not names.issuperset(phrase.split()):
                (names if self.phrases_copied[phrase] >= _KEPT * count else translated).add(phrase)
        return Lexicon(*map(WordSet.of, (words, names, inner_names, translated)))


def _published(data: Path) -> Iterator[Pair]:
    for file in (*data.glob("train/europarl-*.xz"), *data.glob("wide/*.xz")):
        # A word needs two sightings, but one entry of a dictionary vouches for it.
        weight = 2 if file.name.startswith(("dictionary", "terms")) else 1
        for row in rows(file):
            is_name = row[2:3] == ["prop"]
            yield from [(f"see {row[0]}.", f"voir {row[1]}.") if is_name else (row[0], row[1])] * weight


def _clean(data: Path) -> Iterator[Pair]:
    """Pairs with no word in the wrong language."""
    yield from ((row[0], row[1]) for row in rows(data / "train/tatoeba.tsv.xz"))
    for pairs in written().values():
        yield from pairs


def _count(pairs: Iterable[Pair]) -> tuple[Counts, Counts]:
    english, french = Counts(), Counts()
    for source, target in pairs:
        source_words, target_words = set(_WORD.findall(source)), set(_WORD.findall(target))
        shared = source_words & target_words
        english.add(source, source_words, target, shared)
        french.add(target, target_words, source, shared)
    return english, french


def main(data: Path) -> None:
    english, french = _count(chain(_published(data), _clean(data)))
    clean_english, clean_french = _count(_clean(data))
    english_words = english.words(french) | clean_english.own_words()
    french_words = french.words(english) | clean_french.own_words()
    english.lexicon(english_words, french_words).save("en")
    french.lexicon(french_words, english_words).save("fr")


if __name__ == "__main__":
    typer.run(main)
