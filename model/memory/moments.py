"""The decoder's moments in a past translation: at each step its readout, and the token that came next."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched
from typing import Any

import numpy as np
import regex
from cachetools import LRUCache
from numpy.typing import NDArray

from vitrail.model.engines.engine import Array, Engine
from vitrail.model.memory.memory import Example
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.rewrite import Span
from vitrail.model.text.segments import Reader, Source
from vitrail.model.text.values.reading import read_values
from vitrail.model.text.vocabulary import END, PAD, PLACEHOLDERS, START, UNKNOWN

ABSTAINS = PAD  # in place of a token

_CACHE_BYTES = 400_000_000
_BATCH = 48  # pairs
_NOT_WORDS = regex.compile(rf"\S*[\d{PLACEHOLDERS}]\S*?(?=[,.;:!?)]*(?:\s|\Z))")
_CAPITALISED = regex.compile(r"\b\p{Lu}\w*")


@dataclass(frozen=True, slots=True)
class Moments:
    """A number or a placeholder belongs to its own sentence alone, so such a moment abstains."""

    keys: NDArray[np.float16]  # [moment, unit], of length 1
    tokens: NDArray[np.int64]
    is_in_name: NDArray[np.bool_]
    names: frozenset[str]  # of the source. Only a sentence that has them all may borrow a name.

    def tokens_for(self, capitalised: set[str]) -> NDArray[np.int64]:
        return self.tokens if self.names <= capitalised else np.where(self.is_in_name, ABSTAINS, self.tokens)


def unit_length(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-12))


def capitalised_words(text: str) -> set[str]:
    return set(_CAPITALISED.findall(text))


class Recall:
    """A model's moments, made when a pair is first wanted and kept while there is room."""

    def __init__(self, blueprint: Blueprint, reader: Reader) -> None:
        self._blueprint, self._reader = blueprint, reader
        self._kept: LRUCache[tuple[object, str, str], Moments | None] = LRUCache(_CACHE_BYTES, _size)
        self._lock = threading.Lock()

    def moments(self, engine: Engine[Any], kind: object, examples: Iterable[Example]) -> dict[Example, Moments | None]:
        """`kind` tells engines apart. A pair that has no words, or too many, has no moments."""
        keys = {example: (kind, example.source, example.target) for example in examples}
        with self._lock:
            found = {example: self._kept[key] for example, key in keys.items() if key in self._kept}
        read = {example: self._read(example) for example in keys if example not in found}
        new: dict[Example, Moments | None] = dict.fromkeys(read)
        usable = sorted(((example, *pair) for example, pair in read.items() if pair), key=lambda each: len(each[2]))
        for batch in batched(usable, _BATCH, strict=False):
            examples, sources, targets = zip(*batch, strict=True)
            readouts = _readouts(engine, [source.ids for source in sources], targets)
            new |= zip(examples, map(self._moments, sources, targets, readouts, strict=True), strict=True)
        with self._lock:
            self._kept.update((keys[example], moments) for example, moments in new.items())
        return found | new

    def _read(self, example: Example) -> tuple[Source, list[int]] | None:
        reader = self._reader
        source = reader.one_source(strip_markers(example.source, reader.source_language).plain.text, bare=False)
        if source is None:
            return None
        written = reader.as_written(source, strip_markers(example.target, reader.target_language).plain.text)
        target = [*self._blueprint.target.encode(written), END]
        return (source, target) if max(len(source.ids), len(target)) <= 3 * reader.longest else None

    def _moments(self, source: Source, target: list[int], readouts: Array) -> Moments:
        vocabulary, language = self._blueprint.target, self._reader.target_language
        written = vocabulary.decode(target[:-1])
        spans = np.array([*vocabulary.spans(target[:-1], written), (len(written), len(written))])

        def touches(wanted: Iterable[Span]) -> NDArray[np.bool_]:
            edges = np.array(list(wanted)).reshape(-1, 2)
            return np.asarray(((spans[:, :1] < edges[:, 1]) & (edges[:, 0] < spans[:, 1:])).any(1))

        values = read_values(written, language) if language.has_notation else []
        own = [match.span() for match in _NOT_WORDS.finditer(written)]
        abstains = touches([*own, *((each.start, each.end) for each in values if each.is_firm)])
        abstains |= np.equal(target, UNKNOWN) & (not self._blueprint.design.writes_unknown)
        names = (word.span() for word in _names(written, self._reader, is_source=False))
        source_names = frozenset(word[0] for word in _names(source.segment.text, self._reader, is_source=True))
        keys = unit_length(readouts).astype(np.float16)
        return Moments(keys, np.where(abstains, ABSTAINS, target), touches(names), source_names)


def _names(text: str, reader: Reader, *, is_source: bool) -> Iterator[regex.Match[str]]:
    """Any capitalised word, but for a first word that the language knows as an ordinary one."""
    language = reader.source_language if is_source else reader.target_language
    for word in _CAPITALISED.finditer(text):
        is_first = not any(map(str.isalpha, text[: word.start()]))
        is_ordinary = (language.is_word(word[0]) or len(word[0]) < 3) and not language.lexicon.is_capitalised(word[0])
        if not (is_first and is_ordinary) and (len(word[0]) > 1 or not is_source):
            yield word


def _readouts(engine: Engine[Any], sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> list[Array]:
    """[step, unit] for each target, forced. They come shortest first."""
    state, _ = engine.encode(sources)
    steps: list[Array] = []
    done = 0
    for position in range(len(targets[-1])):
        if ended := sum(len(target) == position for target in targets):
            state, done = engine.select(state, range(ended, len(targets) - done)), done + ended
        step = engine.step([target[position - 1] if position else START for target in targets[done:]], state)
        steps.append(step.readout)
        state = step.state
    return [np.array([step[row - len(targets)] for step in steps[: len(target)]]) for row, target in enumerate(targets)]


def _size(moments: Moments | None) -> int:
    return 2000 + (moments.keys.nbytes if moments else 0)  # with its text
