"""The lab's sentences: those to train on, and those that no run is ever shown."""

import random
import zlib
from collections.abc import Iterable

from vitrail.model.errors import InputError
from vitrail.model.teaching.grammar import SHORTEST, Phrase, sentence

LENGTHS = range(SHORTEST, 41)
SAMPLES = [
    "The black cat sees a white house.",
    "He has a red car.",
    "This small grey mouse hides a green pear under my heavy bed.",
    "My lazy dog wants the blue ball but the happy cow pushes a yellow truck and she draws this pretty pink flower.",
]
FIRST_SAMPLE_IN_FRENCH = "Le chat noir voit une maison blanche."
_HELD_OUT_ONE_IN, _OF_EACH_LENGTH = 5, 8


def training_sentences(count: int, seed: int) -> list[Phrase]:
    """All different. As in real text, long ones are rarer."""
    rng = random.Random(seed)
    weights = [words**-1.5 for words in LENGTHS]
    chosen: dict[Phrase, None] = {}
    while len(chosen) < count:
        chosen[_draw(rng, rng.choices(LENGTHS, weights)[0], held_out=False)] = None
    return list(chosen)


def held_out_sentences(lengths: Iterable[int]) -> list[Phrase]:
    """One sentence for each length, in words. No run of the lab trains on them, whatever its seed.

    >>> [len(each.english) for each in held_out_sentences([5, 5, 30])]
    [5, 5, 30]
    """
    rng, lengths = random.Random(0), list(lengths)
    if not all(isinstance(words, int) and words >= SHORTEST for words in lengths):
        raise InputError(f"Each length must be a whole number of words, and at least {SHORTEST}.")
    return [_draw(rng, words, held_out=True) for words in lengths]


def dev_and_test_sentences() -> tuple[list[Phrase], list[Phrase]]:
    """Every length counts alike in both. The dev set is watched in training, and the test set scored after it."""
    lengths = [*LENGTHS] * _OF_EACH_LENGTH
    drawn = held_out_sentences(lengths * 2)
    dev = drawn[: len(lengths)]
    return dev, [each for each in drawn[len(lengths) :] if each not in dev]


def _draw(rng: random.Random, words: int, *, held_out: bool) -> Phrase:
    """A sentence's side of the split follows from its text alone."""
    while True:
        drawn = sentence(rng, words)
        english = drawn.pair[0]
        if held_out == (english in SAMPLES or zlib.crc32(english.encode()) % _HELD_OUT_ONE_IN == 0):
            return drawn
