"""Figures for scores. The format follows the file's extension."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vitrail.model.store.folder import Json

COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
)  # Okabe and Ito's: safe for colour-blind readers


@contextmanager
def figure(path: Path, panels: int = 1) -> Iterator[list[Axes]]:
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "vitrail", "text.parse_math": False}):
        canvas = Figure(figsize=(1.5 + 4.2 * panels, 3.6), layout="constrained")
        axes = [canvas.add_subplot(1, panels, place + 1) for place in range(panels)]
        yield axes
        for panel in axes:
            panel.spines[["top", "right"]].set_visible(False)
            panel.grid(axis="y", alpha=0.25)
            panel.set_ylim(bottom=0)
            panel.legend(frameon=False)
        canvas.savefig(path, dpi=160, metadata={"Date": None} if path.suffix == ".svg" else None)


def draw_by_length(panel: Axes, reports: Sequence[Json]) -> None:
    for place, report in enumerate(reports):
        groups, colour = report["by_length"], COLOURS[place % len(COLOURS)]
        labels = [group["words"] for group in groups]
        panel.plot(labels, [group["bleu"] for group in groups], marker="o", color=colour, label=report["model"])
        low, high = ([group["interval"][side] for group in groups] for side in (0, 1))
        panel.fill_between(labels, low, high, color=colour, alpha=0.15, linewidth=0)
    panel.set(xlabel="Source words", ylabel="BLEU, with 95% interval")
