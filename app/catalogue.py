"""The served models, by name. The disk is the truth: a folder that appears or changes is used at once."""

import os
import re
import threading
from dataclasses import dataclass
from pathlib import Path

from vitrail.model.errors import ModelError
from vitrail.model.pipeline.model import Model
from vitrail.model.pipeline.scheduler import Scheduler
from vitrail.model.pipeline.translator import Translator
from vitrail.model.store.blueprint import CONFIG, VOCABULARY_FILES
from vitrail.model.store.config import ModelConfig
from vitrail.model.store.folder import SHIPPED, Folder, folders_in, split_epoch

_MOST_LOADED = 8
_SUITED = re.compile(r"These suit it:\n\n((?:- .+\n?)+)")

type Stamp = tuple[object, ...]


@dataclass(frozen=True)
class Entry:
    """What is known of a folder without keeping its weights."""

    folder: Folder
    config: ModelConfig
    revision: str
    shapes: dict[str, list[int]]
    prefix: list[str]  # the tokens that the network reads before every source
    vocabulary: int  # of the source
    samples: list[str]  # sentences to try it on


class Catalogue:
    def __init__(
        self, folder: Path | None, default: str, scheduler: Scheduler | None = None, device: str = "cpu"
    ) -> None:
        self.default = default
        self._parents = [folder, SHIPPED] if folder else [SHIPPED]  # a user's folder wins a clash
        self._scheduler, self._device = scheduler, device
        self._loaded: dict[str, tuple[Stamp, Translator]] = {}  # the most recently loaded last
        self._entries: dict[str, tuple[Stamp, Entry | ModelError]] = {}
        self._loading = threading.Lock()

    def ready(self, name: str | None) -> Translator | None:
        """The translator, if it is loaded and current. This is quick enough for the event loop."""
        stamp, translator = self._loaded.get(name or self.default, ((), None))
        return translator if translator and stamp == _stamp(self.find(name)) else None

    def load(self, name: str | None) -> Translator:
        if translator := self.ready(name):  # without waiting for another model to load
            return translator
        with self._loading:
            if translator := self.ready(name):
                return translator
            folder = self.find(name)
            stamp, translator = _stamp(folder), Translator(Model(folder, self._device), self._scheduler)
            others = [item for item in self._loaded.items() if item[0] != folder.name]
            others.sort(key=lambda item: item[0] == self.default)  # the default model stays
            self._loaded = dict(others[1 - _MOST_LOADED :]) | {folder.name: (stamp, translator)}
            return translator

    def find(self, name: str | None) -> Folder:
        """Only a name is accepted, never a path."""
        name = name or self.default
        if _legible(name) != name:  # no reply could name it
            raise ModelError(f"The name of the folder '{_legible(name)}' is not UTF-8; rename it.")
        for plain, snapshot in ((name, None), split_epoch(name)):
            if plain and plain == Path(plain).name and not plain.startswith("."):
                for parent in self._parents:
                    if Folder(parent / plain).exists():
                        return Folder(parent / plain, snapshot)
        raise ModelError(f"There is no model '{name[:80]}'; the models are {_legible(', '.join(self.names()))}.")

    def names(self) -> list[str]:
        """The default first, then the user's own, then the shipped ones."""
        names = dict.fromkeys(name for parent in self._parents if parent.is_dir() for name in folders_in(parent))
        return sorted(names, key=lambda name: name != self.default)

    def entry(self, name: str) -> Entry:
        folder = self.find(name)
        stamp = _stamp(folder)
        known, entry = self._entries.get(folder.name, ((), None))
        if entry is None or known != stamp:
            try:
                translator = self.ready(name)
                model = translator.model if translator else Model(folder, self._device)
                weights, blueprint = model.weights, model.blueprint
                known_words, samples = len(blueprint.source), _samples(folder)
                entry = Entry(
                    folder, model.config, weights.revision, weights.shapes, blueprint.prefix, known_words, samples
                )
            except ModelError as error:
                entry = ModelError(str(error))  # without its traceback, which holds the weights
            if folder.epoch is None:
                self._entries[folder.name] = stamp, entry
        if isinstance(entry, ModelError):
            raise ModelError(str(entry))
        return entry

    def survey(self) -> tuple[list[Entry], dict[str, str]]:
        """The sound models, and what is wrong with each of the others."""
        sound, broken = [], {}
        for name in self.names():
            try:
                sound.append(self.entry(name))
            except ModelError as error:
                broken[_legible(name)] = _legible(str(error))
        return sound, broken

    def pairs(self) -> dict[tuple[str, str], str]:
        """The model that stands for each language pair: the default, or else the first with attention."""
        sound = sorted(
            self.survey()[0], key=lambda e: (e.folder.name != self.default, not e.config.architecture.has_attention)
        )
        return {entry.config.languages: entry.folder.name for entry in reversed(sound)}


def _samples(folder: Folder) -> list[str]:
    """Those that its card recommends, or else those of its training. A damaged file takes nothing else with it."""
    try:
        if listed := _SUITED.search(folder.card()):
            return [line.removeprefix("- ") for line in listed[1].splitlines()]
        return [str(sample["source"]) for sample in folder.history()[-1]["samples"]]
    except ModelError, LookupError, TypeError:
        return []


def _legible(text: str) -> str:
    r"""A byte of a file's name that is not UTF-8 is shown as \xe9."""
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _stamp(folder: Folder) -> Stamp:
    """Changes whenever a file that decides the model's output does."""
    stamp: list[object] = [folder.path]
    for name in (CONFIG, folder.weights_name, *VOCABULARY_FILES):
        try:
            status = os.stat(f"{folder.path}/{name}")  # noqa: PTH116 (this runs on every request)
            stamp.append((status.st_ino, status.st_mtime_ns, status.st_size))
        except OSError:
            stamp.append(None)
    return tuple(stamp)
