"""One translation, forced through the torch network many times over, with other values at some of its points.

Influence, attribution and patching are all made of such variants. Unlike a search, a forced pass need not score the
vocabulary at every step, and it can be differentiated.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor

from vitrail.model.engines.divergence import divergences
from vitrail.model.engines.engine import Array, Contrast, Pause, Values, Variants, never_pause
from vitrail.model.engines.reference import keep_to_one_thread, rows_of
from vitrail.model.network.families import AnyNetwork
from vitrail.model.network.network import Network
from vitrail.model.network.points import Point
from vitrail.model.network.probe import Probe, unwatched
from vitrail.model.text.vocabulary import START

type Blends = dict[str, tuple[Tensor, Tensor]]  # a Blend of each point, in tensors
type Change = Callable[[Point, Tensor, int | slice], Tensor]  # of a value, given the positions that it stands for


@dataclass(frozen=True)
class ForcedPass:
    """Call it for the log-probabilities at each step, as a tensor that can be differentiated."""

    network: AnyNetwork
    source_ids: Sequence[int]
    target_ids: Sequence[int]
    pause: Pause = never_pause

    @property
    def source(self) -> Int[Tensor, "1 source"]:
        return torch.tensor([self.source_ids], device=self._device)

    @property
    def previous(self) -> Int[Tensor, "1 step"]:
        """What each step reads."""
        return torch.tensor([[START, *self.target_ids[:-1]]], device=self._device)

    def __call__(self, probe: Probe = unwatched) -> Float[Tensor, "step vocabulary"]:
        """`probe(name, value)` is shown each trace point as it is made, and returns the value to go on with."""
        logits: Tensor = self.network(self.source, self.previous, probe)
        return logits[0].log_softmax(-1)

    @torch.inference_mode()
    def values(self, points: Collection[str]) -> Values:
        """[position, unit] for each point, without any task prefix."""
        seen: defaultdict[str, list[Tensor]] = defaultdict(list)

        def keep(point: Point, value: Tensor, _: int | slice) -> Tensor:
            seen[point.name].append(value[0] if value.ndim == 3 else value)
            return value

        self._readouts(1, points, keep)
        registry = self.network.design.points
        whole = {
            name: torch.cat(parts[:: -1 if registry[name].direction == "backward" else 1])
            for name, parts in seen.items()
        }
        return {name: each[registry[name].prefix :].numpy(force=True) for name, each in whole.items()}

    @torch.inference_mode()
    def logprobs(self) -> Array:
        """[step, vocabulary]"""
        readouts = self._readouts(1, (), lambda _, value, __: value)[0]
        return _array(self.network.decoder.output(readouts).log_softmax(-1))

    @torch.inference_mode()
    def scores(self, variants: Variants, contrast: Contrast) -> Array:
        """[variant], at the last step."""
        return _array(self._scores(self._blends(variants), contrast))

    @torch.inference_mode(False)  # this may run inside the pause of other work
    @torch.enable_grad()
    def slopes(self, variants: Variants, contrast: Contrast) -> Array:
        """[variant, 1 + position]: the score, and then its derivative by each share, point after point."""
        blends = self._blends(variants)
        shares = [share.requires_grad_() for share, _ in blends.values()]
        scores = self._scores(blends, contrast)
        return _array(torch.cat([scores[:, None], *torch.autograd.grad(scores.sum(), shares)], 1))

    @torch.inference_mode()
    def divergences(self, variants: Variants) -> Array:
        """[variant, step]: the KL divergence from each step's own prediction to the variant's."""
        blends = {  # the first row is left as it is
            name: (torch.nn.functional.pad(share, (0, 0, 1, 0)), values)
            for name, (share, values) in self._blends(variants).items()
        }
        readouts, output = self._varied(blends), self.network.decoder.output
        may_lump = isinstance(self.network, Network)  # in T5, a rare token can leap while the likely ones stand still
        return _array(divergences(output, readouts[0], readouts[1:], self.pause, may_lump=may_lump))

    @torch.inference_mode()
    def mean_embedding(self) -> Array:
        """[unit], over the source's vocabulary."""
        tokens = torch.arange(self.network.design.source_tokens, device=self._device)
        sums = [self.network.encoder.embedding(part).sum(0) for part in tokens.split(1024)]
        return _array(torch.stack(sums).sum(0) / len(tokens))

    def _scores(self, blends: Blends, contrast: Contrast) -> Float[Tensor, " variant"]:
        logprobs: Tensor = self.network.decoder.output(self._varied(blends)[:, -1]).log_softmax(-1)
        return logprobs[:, contrast.token] - (0 if contrast.rival is None else logprobs[:, contrast.rival])

    def _varied(self, blends: Blends) -> Float[Tensor, "variant step unit"]:
        def blend(point: Point, value: Tensor, places: int | slice) -> Tensor:
            share, values = blends[point.name]
            before = (0, 0, point.prefix, 0)
            share, values = (torch.nn.functional.pad(each, before) for each in (share[..., None], values))
            return torch.lerp(value, values[places], share[:, places])

        [rows] = {len(share) for share, _ in blends.values()}
        return self._readouts(rows, blends, blend)

    def _readouts(self, rows: int, points: Collection[str], change: Change) -> Float[Tensor, "variant step unit"]:
        keep_to_one_thread()
        network, previous, probe = self.network, self.previous.expand(rows, -1), self._at(points, change)
        shares_source = all(network.design.points[name].axes[0] == "step" for name in points)
        encoded: Any = network.encode(self.source.expand(1 if shares_source else rows, -1), probe)
        s, source = (rows_of(each, previous[:, 0] * 0) if shares_source else each for each in encoded)
        if not isinstance(network, Network):
            readouts: Tensor = network.decoder(previous, s, source, probe)[0]
            return readouts
        words, steps = network.decoder.embed(self.previous, probe), []  # one row serves all, until a change widens it
        for word in words.unbind(1):
            s, c = network.decoder.advance(word, s, source, probe)
            steps.append((s, c))
        states, contexts = (torch.stack(each, 1) for each in zip(*steps, strict=True))
        return network.decoder.read_out(states, contexts, words, probe)

    def _at(self, points: Collection[str], change: Change) -> Probe:
        """A probe that says which positions a value stands for: a loop shows it one at a time."""
        calls: Counter[str] = Counter()

        def probe(name: str, value: Tensor) -> Tensor:
            self.pause()
            if value.requires_grad and name.endswith((".state", ".stream")):  # the way back pauses too
                value.register_hook(lambda _: self.pause())
            if name not in points:
                return value
            point, call = self.network.design.points[name], calls[name]
            calls[name] += 1
            place = -1 - call if point.direction == "backward" else call
            return change(point, value, slice(None) if value.ndim == 3 else place)

        return probe

    def _blends(self, variants: Variants) -> Blends:
        def tensor(array: Array) -> Tensor:
            return torch.tensor(np.ascontiguousarray(array), dtype=torch.float32, device=self._device)

        return {name: (tensor(share), tensor(values)) for name, (share, values) in variants.items()}

    @property
    def _device(self) -> torch.device:
        return self.network.encoder.embedding.weight.device


def _array(tensor: Tensor) -> Array:
    return tensor.numpy(force=True)
