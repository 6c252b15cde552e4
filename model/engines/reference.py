"""The reference engine: the torch network itself, in float32, on a CPU or a GPU."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from vitrail.model.engines.engine import (
    Array,
    Changes,
    Engine,
    Pause,
    Sentences,
    Step,
    Values,
    in_reading_order,
    never_pause,
)
from vitrail.model.engines.packing import padded
from vitrail.model.engines.quick_tanh import QuickTanh
from vitrail.model.machine import flush_denormals
from vitrail.model.network.design import Design
from vitrail.model.network.families import AnyNetwork, new_network
from vitrail.model.network.network import Network
from vitrail.model.network.probe import Probe
from vitrail.model.network.swapping import swap_layers

type State = tuple[Any, Any]  # what the decoder carries from step to step, and what it knows of the source


@dataclass(frozen=True)
class ReferenceEngine(Engine[State]):
    network: AnyNetwork
    pause: Pause = never_pause
    changes: Changes = field(default_factory=dict)
    one_thread: bool = False  # workers that each take a batch are faster than threads that split small products

    @property
    def writes_unknown(self) -> bool:
        return self.network.design.writes_unknown

    @torch.inference_mode()
    def encode(self, sources: Sentences, points: Collection[str] = ()) -> tuple[State, Values]:
        if self.one_thread:
            keep_to_one_thread()
        seen: defaultdict[str, list[Array]] = defaultdict(list)
        state = self.network.encode(self._tensor(padded(sources)), self._probe(points, seen))
        registry = self.network.design.points
        return state, {
            name: in_reading_order(registry[name], np.stack(values)) if registry[name].direction else values[0]
            for name, values in seen.items()
        }

    @torch.inference_mode()
    def step(self, previous: Sequence[int], state: State, points: Collection[str] = ()) -> Step[State]:
        seen: defaultdict[str, list[Array]] = defaultdict(list)
        step = self.network.decoder if isinstance(self.network, Network) else self.network.step
        _, s = step(self._ids(previous), *state, self._probe({*Step.POINTS, *points}, seen))
        return Step((s, state[1]), {name: value for name, [value] in seen.items()}, _log_softmax)

    def select(self, state: State, rows: Sequence[int]) -> State:
        (s, encoded), chosen = state, self._ids(rows)
        return rows_of(s, chosen), rows_of(encoded, chosen)

    @torch.inference_mode()
    def focus(self, words: Array, queries: Array, annotations: Array, tokens: Sequence[int]) -> Array:
        assert isinstance(self.network, Network)
        self.pause()
        word, s, h = map(self._tensor, (words, queries, annotations))
        return self.network.decoder.focus(word, s, h, self._ids(tokens)).numpy(force=True)

    def _probe(self, points: Collection[str], seen: Mapping[str, list[Array]]) -> Probe:
        def probe(point: str, value: Tensor) -> Tensor:
            self.pause()
            if point in self.changes:
                value = self._tensor(self.changes[point](value.numpy(force=True)))
            if point in points:
                seen[point].append(value.numpy(force=True))
            return value

        return probe

    def _ids(self, ids: Sequence[int]) -> Tensor:
        return self._tensor(np.array(ids, np.int64))

    def _tensor(self, array: NDArray[np.generic]) -> Tensor:
        return torch.from_numpy(array).to(self.network.encoder.embedding.weight.device)


def keep_to_one_thread() -> None:
    """These hold for the calling thread."""
    torch.set_num_threads(1)
    flush_denormals()


def rows_of(tensors: Any, rows: Tensor) -> Any:
    """Of a tensor, or of each one in lists and named tuples."""
    if isinstance(tensors, Tensor):
        return tensors[rows]
    parts = [rows_of(part, rows) for part in tensors]
    return parts if isinstance(tensors, list) else type(tensors)(*parts)


def _log_softmax(logits: Array) -> Array:
    return torch.from_numpy(logits).log_softmax(-1).numpy()


def load_network(design: Design, weights: Mapping[str, NDArray[np.floating]], dropout: float = 0.0) -> AnyNetwork:
    with torch.random.fork_rng([]):  # the first weights are thrown away, and must not use up the caller's seed
        network = new_network(design, dropout)
    for name, parameter in network.named_parameters():
        parameter.data.copy_(torch.from_numpy(weights[name]))
    return network


def for_serving(network: AnyNetwork, device: str) -> AnyNetwork:
    if device == "cpu":
        swap_layers(network, nn.Tanh, lambda _, __: QuickTanh())
    return network.eval().requires_grad_(False).to(device)


def weights_of(network: AnyNetwork) -> Values:
    return {name: parameter.numpy(force=True) for name, parameter in network.named_parameters()}
