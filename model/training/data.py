"""Sentence pairs made ready to train on: normalised, cleaned, split and tokenised."""

import hashlib
import random
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np

from vitrail.model.corpora.corpus import Corpus, Pair
from vitrail.model.errors import CorpusError
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.vocabulary import Vocabulary
from vitrail.model.training.recipe import Recipe

_DEV_SHARE, _DEV_MOST = 0.05, 1000
_ENCODED_AT_ONCE = 10_000  # pairs, which the CPUs share
_LONGEST_TOKEN = 20  # characters: a longer text than this allows is overlong without being tokenised


@dataclass(frozen=True)
class Text:
    pairs: dict[Pair, int] | list[Pair]  # normalised; with repeat counts, unless duplicates are kept
    dev: list[Pair]  # as written
    read: dict[str, int]  # pairs in each corpus
    dropped: Counter[str]

    @property
    def target_words(self) -> int:
        return sum(target.count(" ") + 1 for _, target in self.pairs)


def clean(corpora: Sequence[Corpus], dev: Corpus | None, recipe: Recipe) -> Text:
    def normal(pair: Pair) -> Pair:
        source, target = recipe.languages
        return normal_form(pair[0], recipe.form.name, source), normal_form(pair[1], recipe.form.name, target)

    read: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    unique: dict[Pair, int] = {}
    everything: list[Pair] = []
    dev_pairs = [pair for pair in dev.pairs if all(normal(pair))] if dev else []
    for corpus in corpora:
        for written in corpus.pairs:
            read[corpus.name] += 1
            pair = normal(written)
            if not all(pair):
                dropped["empty"] += 1
            elif max(map(len, pair)) > _LONGEST_TOKEN * recipe.max_length:
                dropped["overlong"] += 1
            elif not recipe.deduplicate:
                everything += [pair] * corpus.repeat
            elif pair in unique:
                dropped["duplicate"] += 1
                unique[pair] = max(unique[pair], corpus.repeat)
            else:
                unique[pair] = corpus.repeat
        if not read[corpus.name]:
            raise CorpusError(f"{corpus.name} has no pairs.")

    if dev is None:
        dev_pairs = _hold_out(list(unique or everything), recipe.seed)
        for pair in dev_pairs:
            unique.pop(pair, None)
        held = set(dev_pairs)
        everything = [pair for pair in everything if pair not in held]
    dev_sources = {normal(pair)[0] for pair in dev_pairs}
    for pair in [pair for pair in unique if pair[0] in dev_sources]:
        dropped["source in the dev set"] += 1
        del unique[pair]
    if not (unique or everything):
        raise CorpusError(f"Too few pairs are left to train on: {read.total()} read, {dropped.total()} dropped.")
    if not dev_pairs:
        raise CorpusError("The dev set has no pair with text on both sides.")
    return Text(unique or everything, dev_pairs, dict(read), dropped)


def _hold_out(pairs: list[Pair], seed: int) -> list[Pair]:
    count = min(len(pairs), _DEV_MOST, max(1, round(_DEV_SHARE * len(pairs))))
    return random.Random(seed).sample(pairs, count)


class Sentences:
    """Many token sequences in one flat array: two bytes a token, if the vocabulary allows."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._ids = array("H" if len(vocabulary) <= 1 << 16 else "I")
        self._ends = array("q", [0])

    def append(self, ids: list[int]) -> None:
        self._ids.fromlist(ids)
        self._ends.append(len(self._ids))

    def __getitem__(self, index: int) -> list[int]:
        return self._ids[self._ends[index] : self._ends[index + 1]].tolist()

    def lengths(self) -> np.ndarray:
        return np.diff(self._ends)

    def digest(self) -> str:
        return hashlib.sha256(self._ids).hexdigest()


class Examples:
    """The training pairs as token ids, without start or end tokens."""

    def __init__(self, text: Text, source: Vocabulary, target: Vocabulary, max_length: int) -> None:
        self.sources, self.targets = Sentences(source), Sentences(target)
        self.overlong = 0
        repeats = []
        for pair, source_ids, target_ids in _encoded(text.pairs, source, target):
            if max(len(source_ids), len(target_ids)) > max_length:
                self.overlong += 1
                continue
            self.sources.append(source_ids)
            self.targets.append(target_ids)
            repeats.append(text.pairs[pair] if isinstance(text.pairs, dict) else 1)
        if not repeats:
            raise CorpusError(f"Every pair is longer than max_length ({max_length} tokens).")
        self.count = len(repeats)
        self.epoch = np.repeat(np.arange(self.count), repeats)  # the examples that one epoch visits

    def fingerprint(self) -> str:
        return f"{len(self.epoch)}:{self.sources.digest()[:16]}:{self.targets.digest()[:16]}"


def _encoded(
    pairs: Iterable[Pair], source: Vocabulary, target: Vocabulary
) -> Iterator[tuple[Pair, list[int], list[int]]]:
    for part in batched(pairs, _ENCODED_AT_ONCE, strict=False):
        sources, targets = map(list, zip(*part, strict=True))
        yield from zip(part, source.encode_all(sources), target.encode_all(targets), strict=True)
