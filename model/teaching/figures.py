"""The lab's three figures."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.ticker import MaxNLocator

from vitrail.model.evaluation.plots import COLOURS, draw_by_length, figure
from vitrail.model.pipeline.translator import Translator
from vitrail.model.store.folder import Folder, Json
from vitrail.model.teaching.corpus import FIRST_SAMPLE_IN_FRENCH, SAMPLES

FIGURES = ("attention.png", "learning.png", "length.png")
_EARLY_EPOCHS = (0, 2, 3)


def draw_figures(folders: Sequence[Folder], reports: Sequence[Json]) -> dict[str, bytes]:
    """Each file's content, so that a lab that is stopped here leaves none of them behind."""
    with TemporaryDirectory() as scratch:
        attention, learning, length = paths = [Path(scratch, name) for name in FIGURES]
        _draw_attention(attention, folders[0])
        _draw_learning(learning, folders)
        with figure(length) as [panel]:
            draw_by_length(panel, reports)
        return {path.name: path.read_bytes() for path in paths}


def _draw_attention(path: Path, folder: Folder) -> None:
    """Every epoch is made to write the right French, so that only the attention changes."""
    early = [f"{folder.path}@{each['epoch']}" for each in folder.history()[:-1] if each["epoch"] in _EARLY_EPOCHS]
    translators = map(Translator.load, [*early, str(folder.path)])
    first, *later = (each.trace(SAMPLES[0], target=FIRST_SAMPLE_IN_FRENCH, points=[]) for each in translators)
    first.save(path, *later)


def _draw_learning(path: Path, folders: Sequence[Folder]) -> None:
    with figure(path, panels=2) as (loss, alignment):
        for folder, colour in zip(folders, COLOURS, strict=False):
            history = folder.history()
            for panel, field in ((loss, "dev_loss"), (alignment, "alignment")):
                if field in history[0]:
                    epochs, values = ([record[key] for record in history] for key in ("epoch", field))
                    panel.plot(epochs, values, marker=".", color=colour, label=folder.name)
                    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        loss.set(xlabel="Epoch", ylabel="Loss on the dev set")
        alignment.set(xlabel="Epoch", ylabel="Share of attention on the right word", ylim=(0, 1))
