"""Heat maps and bars for notebooks and slides, as SVG, PNG or PDF. In a vector file, text stays text."""

import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import matplotlib
import numpy as np
import regex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from vitrail.model.engines.engine import Array

FOR, AGAINST = "#2166ac", "#b2182b"  # the ends of the signed scale, which colour-blind readers can tell apart

_CELL, _GAP, _POINTS = 0.26, 0.3, 10  # inches, inches, and the size of a label
_SLANT = np.radians(50)
_MOST_PIXELS = 40e6
_NOT_XML = regex.compile(r"[\p{Cc}\ufffe\uffff]")
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "vitrail",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": _POINTS,
}
_DRAWING = threading.Lock()  # matplotlib's style is global


@dataclass(frozen=True)
class Panel:
    columns: Sequence[str]
    rows: Sequence[str]
    values: Array  # [row, column]; NaN is left blank
    title: str = ""


def render(draw: Callable[[], Figure], kind: str) -> bytes:
    file = io.BytesIO()
    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # the reader's own fonts may have it
        figure = draw()
        dpi = min(200, (_MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5, 30_000 / max(figure.get_size_inches()))
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        figure.savefig(file, format=kind, dpi=dpi, bbox_inches="tight", facecolor="white", metadata=undated)
    return file.getvalue()


def heat_maps(grid: Sequence[Sequence[Panel]], unit: str, top: float = 1, *, signed: bool = False) -> Figure:
    """Rows of panels that share one scale, from 0 or `-top` to `top`. Every cell has the same size."""
    boxes, y = [], 0.0
    for panels in grid:
        x, y = 0.0, y + max(_width(each.columns) * np.sin(_SLANT) + _GAP * (1 + bool(each.title)) for each in panels)
        for panel in panels:
            x += _width(panel.rows) + _GAP
            width, height = _CELL * len(panel.columns), _CELL * len(panel.rows)
            boxes.append((panel, (x, y, width, height)))
            x += max(width + _width(panel.columns[-1:]) * np.cos(_SLANT), _width([panel.title]) * 1.2)
        y += _CELL * max(len(panel.rows) for panel in panels)
    right = max((box[0] + box[2] for _, box in boxes), default=0) + _GAP
    figure = Figure(size := (right + 1, max(1, y)))

    def place(x: float, y: float, width: float, height: float) -> tuple[float, float, float, float]:
        return x / size[0], 1 - (y + height) / size[1], width / size[0], height / size[1]

    for panel, box in boxes:
        axes = figure.add_axes(place(*box))
        cells = axes.pcolormesh(panel.values, cmap="RdBu" if signed else "Blues", vmin=-top * signed, vmax=top)
        columns, rows = (np.arange(len(labels)) + 0.5 for labels in (panel.columns, panel.rows))
        axes.set_xticks(columns, _clean(panel.columns), rotation=np.degrees(_SLANT), ha="left", rotation_mode="anchor")
        axes.set_yticks(rows, _clean(panel.rows))
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.invert_yaxis()
        axes.spines[:].set_color("#999999")
        axes.set_title(_clean([panel.title])[0], loc="left", y=1, pad=72 * _width(panel.columns) * np.sin(_SLANT) + 14)
    if boxes:
        _, (_, y, _, height) = boxes[0]
        figure.colorbar(cells, figure.add_axes(place(right, y, 0.12, max(1, min(3, height)))), label=unit)
    return figure


def bars(groups: Mapping[str, tuple[Sequence[str], Array]], title: str, unit: str) -> Figure:
    """Signed values side by side, on one scale: each group has its labels and its values."""
    counts = [len(labels) for labels, _ in groups.values()]
    figure = Figure((1.5 + 0.34 * sum(counts), 3), layout="constrained")
    panels = figure.subplots(1, len(groups), sharey=True, width_ratios=counts, squeeze=False)[0]
    for axes, (name, (labels, values)) in zip(panels, groups.items(), strict=True):
        places = range(len(labels))
        axes.bar(places, values, color=[FOR if value > 0 else AGAINST for value in values])
        axes.set_xticks(places, _clean(labels), rotation=np.degrees(_SLANT), ha="right", rotation_mode="anchor")
        axes.axhline(0, color="#555555", linewidth=0.8)
        axes.set(xlabel=name, xlim=(-0.6, len(labels) - 0.4))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel(unit)
    figure.suptitle(*_clean([title]))
    return figure


def image(values: Array, title: str) -> Figure:
    """A matrix that is too large to label."""
    figure, top = Figure((7, 4), layout="constrained"), float(abs(values).max(initial=1e-9))
    axes = figure.add_subplot(title=title, xlabel="Column", ylabel="Row")
    figure.colorbar(axes.imshow(values, "RdBu", aspect="auto", vmin=-top, vmax=top))
    return figure


def _clean(labels: Sequence[str]) -> list[str]:
    return [_NOT_XML.sub(" ", label) for label in labels]


def _width(labels: Sequence[str]) -> float:
    """Of the widest, in inches."""
    font = FontProperties(size=_POINTS)
    widths = (text_to_path.get_text_width_height_descent(label, font, False)[0] for label in _clean(labels))
    return max(widths, default=0) / 72
