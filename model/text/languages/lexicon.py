"""Which words a language has, and which of its capitalised words are names. `make lexicons` learns this."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import orjson

_FOLDER = Path(__file__).parent / "lexicons"


@dataclass(frozen=True, slots=True)
class WordSet:
    """Words that begin alike share one string. That loads five times as fast as a set, in a tenth of the memory."""

    by_start: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, words: Iterable[str]) -> WordSet:
        return cls({start: f"|{'|'.join(alike)}|" for start, alike in groupby(sorted(words), lambda word: word[:3])})

    def __contains__(self, word: str) -> bool:
        return f"|{word}|" in self.by_start.get(word[:3], "")

    def __bool__(self) -> bool:
        return bool(self.by_start)


@dataclass(frozen=True)
class Lexicon:
    words: WordSet = field(default_factory=WordSet)  # in lower case
    names: WordSet = field(default_factory=WordSet)  # which translators keep: Smith, IBM, Wall Street
    inner_names: WordSet = field(default_factory=WordSet)  # words that a capital inside a sentence makes names: Apple
    translated: WordSet = field(default_factory=WordSet)  # with another form abroad: London, NATO, White House

    @classmethod
    def load(cls, code: str) -> Lexicon:
        lists = orjson.loads(gzip.decompress((_FOLDER / f"{code}.json.gz").read_bytes()))
        return cls(**{name: WordSet(**words) for name, words in lists.items()})

    def save(self, code: str) -> None:
        (_FOLDER / f"{code}.json.gz").write_bytes(gzip.compress(orjson.dumps(self), mtime=0))

    def is_capitalised(self, words: str) -> bool:
        """Wherever they stand."""
        return words in self.names or words in self.translated
