"""A model in memory."""

import threading
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from vitrail.model.alignment.links import Aligner
from vitrail.model.engines.engine import Changes, Engine, Pause, never_pause
from vitrail.model.errors import InputError
from vitrail.model.machine import has_gpu
from vitrail.model.memory.moments import Recall
from vitrail.model.memory.points import memory_points
from vitrail.model.network.points import Point
from vitrail.model.store.config import Precision
from vitrail.model.store.folder import Folder
from vitrail.model.text.segments import Reader

if TYPE_CHECKING:  # each engine's library is imported only when that engine is wanted
    from vitrail.model.engines.compiled import CompiledEngine
    from vitrail.model.engines.reference import ReferenceEngine


class Model:
    """It is read and checked at once. Each engine is built on first use, and never changes."""

    def __init__(self, folder: Folder, device: str = "cpu") -> None:
        if device != "cpu" and not (device == "cuda" and has_gpu()):
            raise InputError(f"There is no {device} device here; the choices are cpu and, with a GPU, cuda.")
        self.folder, self.device = folder, device
        self.blueprint = blueprint = folder.blueprint()
        self.config = config = blueprint.config
        self.weights = folder.weights(blueprint)
        self.reader = Reader(
            config.form,
            blueprint.source,
            config.languages,
            config.longest_source,
            config.placeholders,
            config.within_lexicon,
        )
        self.recall = Recall(blueprint, self.reader)
        self.aligner = Aligner(blueprint.design, folder.aligner(blueprint.design))
        self._compiled: CompiledEngine | None = None
        self._reference: ReferenceEngine | None = None
        self._compiling, self._building = threading.Lock(), threading.Lock()

    @property
    def points(self) -> dict[str, Point]:
        return self.blueprint.design.points

    @property
    def points_with_memory(self) -> dict[str, Point]:
        return self.points | memory_points(len(self.blueprint.target))

    def precision(self, asked: Precision | None) -> Precision:
        if self.device == "cpu":
            return asked or self.config.default_precision
        if asked == "int8":
            raise InputError("Int8 runs on the CPU alone; on CUDA, ask for float32.")
        return "float32"

    def is_ready(self, asked: Precision | None) -> bool:
        """Whether that engine has been built."""
        return (self._compiled if self.precision(asked) == "int8" else self._reference) is not None

    def engine(self, precision: Precision, pause: Pause = never_pause) -> Engine[Any]:
        return self.compiled(pause) if precision == "int8" else self.reference(pause)

    def compiled(self, pause: Pause = never_pause) -> CompiledEngine:
        from vitrail.model.engines.compiled import CompiledEngine

        with self._compiling:
            self._compiled = self._compiled or CompiledEngine.load(self.blueprint.design, self.weights.tensors)
        return replace(self._compiled, pause=pause)

    def reference(self, pause: Pause = never_pause, changes: Changes | None = None) -> ReferenceEngine:
        from vitrail.model.engines.reference import ReferenceEngine, for_serving, load_network

        with self._building:
            if self._reference is None:
                network = load_network(self.blueprint.design, self.weights.tensors)
                self._reference = ReferenceEngine(for_serving(network, self.device), one_thread=True)
        return replace(self._reference, pause=pause, changes=changes or {})
