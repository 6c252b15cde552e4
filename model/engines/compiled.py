"""The int8 engine: graphs exported from the torch network, run by ONNX Runtime. It does not import torch."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from vitrail.model.engines.engine import Array, Engine, Pause, Sentences, Step, Values, in_reading_order, never_pause
from vitrail.model.engines.graphs import graphs_for
from vitrail.model.engines.packing import packed, padded
from vitrail.model.engines.quantisation import is_standardised, quantise, standardise
from vitrail.model.network.design import Design
from vitrail.model.network.points import STATE

type Arrays = dict[str, NDArray[Any]]

# ONNX Runtime does the last few values of a row with other code, which rounds differently. So no row has any.
_VECTOR = 4
_TURN_COST = 1.5  # tokens

onnxruntime.disable_telemetry_events()  # for a program that imported it before Vitrail


class State(NamedTuple):
    carried: Arrays  # from step to step
    encoded: Arrays
    sentences: list[int]  # the one that each row translates


@dataclass
class _Graph:
    """It is loaded on first use. It runs on its caller's thread alone, which also makes its results repeatable."""

    content: bytes
    constants: Arrays
    tables: Arrays

    def load(self) -> None:
        """Now, rather than on first use."""
        _ = self._session

    @cached_property
    def outputs(self) -> list[str]:
        return [each.name for each in self._session.get_outputs()]

    def __call__(self, outputs: list[str], **inputs: NDArray[Any]) -> Arrays:
        return dict(zip(outputs, self._session.run(outputs, inputs | self._own_tables), strict=True))

    @cached_property
    def _session(self) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False  # both hold on to the largest batch's memory
        names, arrays = list(self.constants), list(self.constants.values())
        options.add_external_initializers_from_files_in_memory(names, arrays, [each.nbytes for each in arrays])
        return onnxruntime.InferenceSession(self.content, options, ["CPUExecutionProvider"])

    @cached_property
    def _own_tables(self) -> Arrays:
        return {each.name: self.tables[each.name] for each in self._session.get_inputs() if each.name in self.tables}


@dataclass(frozen=True)
class CompiledEngine(Engine[State]):
    design: Design
    graphs: dict[str, _Graph]
    pause: Pause = never_pause

    @staticmethod
    def load(design: Design, weights: Mapping[str, NDArray[np.floating]]) -> CompiledEngine:
        constants: Arrays = {name: each.astype(np.float32) for name, each in weights.items() if each.ndim == 1}
        tables: Arrays = {
            name: each.astype(np.float32, copy=False)
            for name, each in weights.items()
            if name.endswith(("embedding.weight", "output.weight"))
        }
        matrices = {
            name.removesuffix(".weight"): each for name, each in {**weights, **tables}.items() if each.ndim == 2
        }
        matrices.setdefault("decoder.output", matrices["encoder.embedding"])  # if they are tied
        for layer, matrix in matrices.items():
            if is_standardised(layer, design.architecture):
                matrix, constants[f"{layer}.centre"], constants[f"{layer}.spread"] = standardise(matrix)
            if not layer.endswith("embedding"):
                integers, constants[f"{layer}.scale"] = quantise(matrix)
                constants[f"{layer}.integers"] = np.ascontiguousarray(integers.T)
        graphs = {name: _Graph(graph, constants, tables) for name, graph in graphs_for(design).items()}
        for name in ("encode", "step"):  # every use needs these
            graphs[name].load()
        return (_Transformer if design.architecture.family == "transformer" else _Recurrent)(design, graphs)

    @property
    def writes_unknown(self) -> bool:
        return self.design.writes_unknown

    def select(self, state: State, rows: Sequence[int]) -> State:
        sentences, chosen = [state.sentences[row] for row in rows], np.array(rows)
        carried = {name: each[chosen] for name, each in state.carried.items()}
        if sentences == state.sentences:  # as when a beam only reorders its paths
            return State(carried, state.encoded, sentences)
        return State(carried, {name: each[chosen] for name, each in state.encoded.items()}, sentences)

    def _encoder(self, points: Collection[str]) -> tuple[_Graph, list[str]]:
        """The graph that has these points, and the names of what it hands to the decoder."""
        graph = self.graphs["encode" if set(points).issubset(self.graphs["encode"].outputs) else "encode_traced"]
        return graph, [name for name in graph.outputs if name not in self.design.points]

    def _log_softmax(self, logits: Array) -> Array:
        return self.graphs["normalise"](["logprobs"], logits=logits)["logprobs"]


class _Recurrent(CompiledEngine):
    def encode(self, sources: Sentences, points: Collection[str] = ()) -> tuple[State, Values]:
        self.pause()
        registry, (rows, places) = self.design.points, packed(sources, _TURN_COST, _VECTOR)
        graph, encoded = self._encoder(points)
        found = graph([*{*encoded, "decoder.initial_state", *points}], rows=rows, places=places)
        values = {name: found[name] for name in points}
        for name, value in values.items():
            if name.startswith("encoder."):  # it saw the packed rows
                by_row = in_reading_order(registry[name], value) if registry[name].direction else value
                values[name] = by_row[np.divmod(places, rows.shape[1])]
        carried = {"state": found["decoder.initial_state"]}
        return State(carried, {name: found[name] for name in encoded}, [*range(len(sources))]), values

    def step(self, previous: Sequence[int], state: State, points: Collection[str] = ()) -> Step[State]:
        self.pause()
        wanted = self.design.points.keys() & {STATE, *Step.POINTS, *points}
        values = self.graphs["step"]([*wanted], previous=np.array(previous, np.int64), **state.carried, **state.encoded)
        return Step(State({"state": values[STATE]}, state.encoded, state.sentences), values, self._log_softmax)

    def focus(self, words: Array, queries: Array, annotations: Array, tokens: Sequence[int]) -> Array:
        self.pause()
        ids = np.array(tokens, np.int64)
        return self.graphs["focus"](["logits"], words=words, queries=queries, h=annotations, tokens=ids)["logits"]


class _Transformer(CompiledEngine):
    """Each layer's keys and values are `source_` for the source, and go from `past_` to `next_` for the target."""

    def encode(self, sources: Sentences, points: Collection[str] = ()) -> tuple[State, Values]:
        self.pause()
        graph, names = self._encoder(points)
        longest, prefix = max(map(len, sources)), len(self.design.prefix)
        found = graph([*{*names, *points}], ids=padded(sources, longest + -(prefix + longest) % _VECTOR))
        encoded = {name: found[name] for name in names}
        past = {name.replace("source_", "past_"): each[:, :, :0] for name, each in encoded.items() if name != "mask"}
        return State(past, encoded, [*range(len(sources))]), {name: found[name] for name in points}

    def step(self, previous: Sequence[int], state: State, points: Collection[str] = ()) -> Step[State]:
        self.pause()
        wanted, kept = {*Step.POINTS, *points}, {name: name.replace("past_", "next_") for name in state.carried}
        ids = np.array(previous, np.int64)[:, None]
        found = self.graphs["step"]([*wanted, *kept.values()], previous=ids, **state.carried, **state.encoded)
        state = state._replace(carried={past: found[name] for past, name in kept.items()})
        return Step(state, {name: found[name].squeeze(-2) for name in wanted}, self._log_softmax)
