"""The lab's three figures."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from matplotlib.ticker import MaxNLocator

from vitrail.model.evaluation.plots import COLOURS, canvas, draw_by_length, figure
from vitrail.model.network.points import ATTENTION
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
    *earlier, last = folder.history()
    shown = {f"{folder.path}@{each['epoch']}": each for each in earlier if each["epoch"] in _EARLY_EPOCHS}
    shown[str(folder.path)] = last
    with canvas(path, 1.4 + 2.3 * len(shown), 3.3) as page:
        panels = page.subplots(1, len(shown), sharey=True)
        for panel, (model, record) in zip(panels, shown.items(), strict=True):
            trace = Translator.load(model).trace(SAMPLES[0], target=FIRST_SAMPLE_IN_FRENCH, points=[ATTENTION])
            [sentence] = trace.sentences or []
            source, target = ([t.text for t in tokens] for tokens in (sentence.source_tokens, sentence.target_tokens))
            image = panel.imshow(trace[ATTENTION], cmap="Blues", vmin=0, vmax=1)
            panel.set_xticks(range(len(source)), source, rotation=90)
            panel.set_yticks(range(len(target)), target)
            panel.set_title(f"Epoch {record['epoch']}")
        page.colorbar(image, ax=panels, shrink=0.7, label="Attention")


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
