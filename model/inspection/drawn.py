"""How a result shows itself in a notebook, and saves itself for a slide."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from html import escape
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from vitrail.model.errors import InputError

if TYPE_CHECKING:  # matplotlib takes a while to import, so each figure waits until it is wanted
    from matplotlib.figure import Figure

KINDS = ("svg", "png", "pdf")


class Drawn(ABC):
    @abstractmethod
    def _figure(self) -> Figure: ...

    def save(self, file: str | PathLike[str]) -> None:
        """Write the figure as SVG, PNG or PDF, by the file's suffix."""
        save_figure(self._figure, file)

    def _repr_svg_(self) -> str | None:
        return as_svg(self._figure)


def kind_of(file: str | PathLike[str]) -> str:
    if (kind := Path(file).suffix.lower().removeprefix(".")) not in KINDS:
        raise InputError(f"A figure's file must end in .svg, .png or .pdf, and {Path(file).name} does not.")
    return kind


def save_figure(draw: Callable[[], Figure], file: str | PathLike[str]) -> None:
    from vitrail.model.inspection.figures import render

    Path(file).write_bytes(render(draw, kind_of(file)))


def as_svg(draw: Callable[[], Figure]) -> str:
    from vitrail.model.inspection.figures import render

    svg = render(draw, "svg").decode()
    return svg[svg.index("<svg") :]  # so that it can stand inside a page


def html_table(caption: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """The classes stop a notebook from reading the text between two dollar signs as a formula."""

    def row(tag: str, cells: Sequence[object]) -> str:
        texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
        return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(text)}</{tag}>' for text in texts) + "</tr>"

    body = row("th", head) + "".join(row("td", cells) for cells in rows)
    return f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>{body}</table>'
