"""Batches of similar length. Each follows from the seed, the epoch and its place, so a run can resume."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from vitrail.model.engines.packing import packed, padded
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.text.vocabulary import END, PAD, START
from vitrail.model.training.augment import augment
from vitrail.model.training.data import Examples
from vitrail.model.training.recipe import Recipe

_TURN_COST = 12  # tokens

Example = tuple[list[int], list[int]]


@dataclass(frozen=True)
class Batch:
    rows: Tensor  # the sources, packed
    places: Tensor
    previous: Tensor  # [step, batch]: the start token and the words, which the decoder reads
    real: Tensor  # [token]: the places in the flattened steps that are not padding
    expected: Tensor  # [token]: the words and the end token, which it should predict

    @classmethod
    def of(cls, examples: Sequence[Example], device: torch.device) -> Batch:
        previous = padded([[START, *target] for _, target in examples]).T.copy()
        expected = padded([[*target, END] for _, target in examples]).T.flatten()
        real = np.flatnonzero(expected != PAD)
        arrays = (*packed([[*source, END] for source, _ in examples], _TURN_COST), previous, real, expected[real])
        return cls(*(torch.from_numpy(array).to(device, non_blocking=True) for array in arrays))


class Batches:
    def __init__(self, examples: Examples, blueprint: Blueprint, recipe: Recipe) -> None:
        self._examples, self._blueprint, self._recipe = examples, blueprint, recipe
        self._source_lengths, self._target_lengths = examples.sources.lengths(), examples.targets.lengths()
        # Sorted lengths are the same in every epoch, and so are the cuts between batches.
        tokens = np.cumsum(np.sort(self._target_lengths[examples.epoch]) + 1)
        self._cuts = np.flatnonzero(np.diff((tokens - 1) // recipe.batch_tokens)) + 1
        self._plan: tuple[int, list[np.ndarray]] = (-1, [])

    def __len__(self) -> int:
        """In one epoch."""
        return len(self._cuts) + 1

    def at(self, step: int) -> list[Example]:
        epoch, place = divmod(step, len(self))
        if self._plan[0] != epoch:
            self._plan = epoch, self._shuffle(epoch)
        rng = random.Random(f"{self._recipe.seed}/{step}")
        return [self._example(index, rng) for index in self._plan[1][place].tolist()]

    def _shuffle(self, epoch: int) -> list[np.ndarray]:
        rng = np.random.default_rng([self._recipe.seed, epoch])
        order = rng.permutation(self._examples.epoch)
        # Source lengths only loosely, so that a pair meets new neighbours in each epoch.
        order = order[np.lexsort((self._source_lengths[order] // 8, self._target_lengths[order]))]
        batches = np.split(order, self._cuts)
        return [batches[index] for index in rng.permutation(len(batches))]

    def _example(self, index: int, rng: random.Random) -> Example:
        source, target = self._examples.sources[index], self._examples.targets[index]
        if not self._recipe.form.spells_anything or rng.random() >= self._recipe.augment:
            return source, target
        reading, writing = self._blueprint.source, self._blueprint.target
        pair = reading.decode(source), writing.decode(target)
        changed = augment(pair, rng)
        return (source, target) if changed == pair else (reading.encode(changed[0]), writing.encode(changed[1]))
