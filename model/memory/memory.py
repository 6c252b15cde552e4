"""Pairs of sentences, and which of them bear on a new one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.errors import TooLargeError
from vitrail.model.memory.index import Index, words_of
from vitrail.model.text.languages import habits
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.sentences import sentences

MAX_PAIRS, MAX_CHARACTERS = 2_000_000, 800_000_000

Origin = Literal["memory", "examples"]

_CANDIDATES, _CHOSEN = 48, 16
_LONGEST = 1000  # characters: a longer source can only match exactly
_LONGEST_SAMPLED = 400  # bytes, so that it is within the limit of tokens for one sentence


@dataclass(frozen=True, slots=True)
class Example:
    source: str
    target: str
    origin: Origin


class Match(NamedTuple):
    example: Example
    likeness: float  # the share of the sentence's words and word pairs that its source has, weighted by rarity


class Memory:
    """It never changes, so it is safe to share between threads.

    >>> memory = Memory([("Open the lid.", "Ouvrez le capot.")], ("en", "fr"))
    >>> memory.exact("Open  the lid.").target
    'Ouvrez le capot.'
    """

    def __init__(self, pairs: Iterable[Pair], languages: Languages, *, origin: Origin = "memory") -> None:
        self.languages, self._origin = languages, origin
        whole = {_key(source): target.strip() for source, target in _within_limits(pairs)}  # of two, the later
        parts = dict(part for pair in whole.items() for part in _sentence_pairs(pair, languages))
        self._sources = [source for source in parts if len(source) <= _LONGEST]
        self._targets = parts | whole
        self._index, self._size = Index(self._sources), len(whole)

    def __len__(self) -> int:
        return self._size

    def exact(self, text: str) -> Example | None:
        """Spaces and the shapes of quotes do not count."""
        key = _key(text)
        return self._example(key) if key in self._targets else None

    def similar(self, sentence: str) -> list[Match]:
        """A term's weight is halved each time that a chosen pair holds it, so that between them they cover it all."""
        words = words_of(normal_form(sentence, "pieces", ""))
        small_words = habits(self.languages[0]).function_words
        rarity = {word: self._index.rarity(word) * (0.3 if word in small_words else 1) for word in words}
        terms: dict[object, float] = {pair: (rarity[pair[0]] + rarity[pair[1]]) / 2 for pair in pairwise(words)}
        terms.update(rarity.items())
        sources = [self._sources[number] for number in self._index.search(rarity, _CANDIDATES)] if words else []
        if not sources:
            return []
        held = [{*own, *pairwise(own)} for own in map(words_of, sources)]
        holds = np.array([[term in own for term in terms] for own in held], np.float64)
        weights = np.array(list(terms.values()))
        likeness = holds @ weights / weights.sum()
        matches: list[Match] = []
        while len(matches) < _CHOSEN and (gains := holds @ weights).any():
            best = int(gains.argmax())
            matches.append(Match(self._example(sources[best]), float(likeness[best])))
            weights /= 1 + holds[best]
            holds[best] = 0
        return matches

    def sample(self, characters: int) -> list[Example]:
        """Sentences from all through it, always the same ones, with at most this much text on either side."""
        chosen = []
        for number in np.random.default_rng(0).permutation(len(self._sources)):
            example = self._example(self._sources[number])
            if max(len(example.source.encode()), len(example.target.encode())) <= _LONGEST_SAMPLED:
                characters -= max(len(example.source), len(example.target))
                if characters < 0:
                    break
                chosen.append(example)
        return chosen

    def _example(self, source: str) -> Example:
        return Example(source, self._targets[source], self._origin)


def _key(text: str) -> str:
    return normal_form(text, "pieces", "")


def _within_limits(pairs: Iterable[Pair]) -> Iterator[Pair]:
    """A pair that lacks a side is no translation."""
    characters = 0
    for count, (source, target) in enumerate(pairs, 1):
        characters += len(source) + len(target)
        if count > MAX_PAIRS or characters > MAX_CHARACTERS:
            raise TooLargeError(f"A memory can hold {MAX_PAIRS:,} pairs and {MAX_CHARACTERS:,} characters.")
        if source.strip() and target.strip():
            yield source, target


def _sentence_pairs(pair: Pair, languages: Languages) -> list[Pair]:
    """The network reads one sentence at a time. A pair whose sides do not split alike stays whole."""
    spans = list(sentences(pair[0], languages[0]))
    others = list(sentences(pair[1], languages[1])) if len(spans) > 1 else []
    if len(spans) != len(others):
        return [pair]
    parts = [(pair[0][a:b].strip(), pair[1][c:d].strip()) for (a, b), (c, d) in zip(spans, others, strict=True)]
    are_alike = all(0.5 < (len(source) + 10) / (len(target) + 10) < 2 and source and target for source, target in parts)
    return parts if are_alike else [pair]
