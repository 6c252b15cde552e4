"""Trace points as a learner reads them: a name, a shape, a formula and the values."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from rich.console import Console
from rich.text import Text

from vitrail.model.engines.engine import Array
from vitrail.model.network.points import Point

type Labels = Mapping[str, Sequence[str]]  # the tokens along each axis

_SHADES = " ░▒▓█"
_SCALE = np.array([(255, 255, 255), (107, 174, 214), (8, 48, 107)])  # one hue, so safe for colour-blind readers


def _colour(weight: float) -> str:
    return "#" + "".join(f"{round(np.interp(weight, (0, 0.5, 1), channel)):02x}" for channel in _SCALE.T)


class Printer:
    def __init__(self, most_values: int = 8) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
        self._most = most_values

    def line(self, text: str = "", style: str = "") -> None:
        # A user's text must not carry escape sequences to the terminal.
        self._console.print("".join(char if char.isprintable() else " " for char in text), style=style)

    def heading(self, text: str) -> None:
        self.line()
        self.line(f"== {text}", "bold")

    def numbers(self, values: Iterable[float], *, whole: bool = False) -> str:
        row = list(values)
        shown = row if whole else row[: self._most]
        return " ".join(f"{value:7.3f}" for value in shown) + " ..." * (len(shown) < len(row))

    def rows(self, labels: Sequence[str], rows: Iterable[Iterable[float]]) -> None:
        for label, row in zip(labels, rows, strict=False):
            self.line(f"      {label:>{max(map(len, labels))}} {self.numbers(row)}")

    def point(self, point: Point, value: Array, labels: Labels, *, explain: bool = True) -> None:
        stage = f"({point.stage}) " if point.stage else ""
        self.line(f"  {stage}{point.name} {list(value.shape)}   {point.formula}", "cyan")
        if explain:
            self.line(f"      {point.meaning}", "dim")
        self._values(point.axes[point.axes[0] == "step" :], value, labels)

    def _values(self, axes: Sequence[str], value: Array, labels: Labels, title: str = "") -> None:
        if axes[0] == "head":
            for head, part in enumerate(value):
                self._values(axes[1:], part, labels, f"head {head:<2}  ")
        elif value.ndim == 2 and axes[1] in labels:
            for token, row in zip(labels[axes[0]], value, strict=True):
                self._values(axes[1:], row, labels, f"{title}{token}:  ")
        elif value.ndim == 2:
            self.rows(labels[axes[0]], value)
        elif axes[0] in labels:
            weights = zip(labels[axes[0]], value, strict=False)
            self.line(f"      {title}" + "  ".join(f"{token} {weight:.3f}" for token, weight in weights))
        else:
            self.line(f"      {self.numbers(value)}")

    def encoder(self, points: Iterable[Point], tensors: Mapping[str, Array], labels: Labels) -> None:
        """All that is computed once for a sentence."""
        for point in points:
            if point.axes[0] != "step" and point.name in tensors:
                self.point(point, tensors[point.name], labels)

    def step(self, points: Iterable[Point], tensors: Mapping[str, Array], labels: Labels, step: int) -> None:
        for point in points:
            if point.axes[0] == "step" and point.name in tensors:
                so_far = slice(step + 1 if point.axes[-1] == "target" else None)
                self.point(point, tensors[point.name][step][..., so_far], labels, explain=step == 0)

    def heat_map(self, source: Sequence[str], target: Sequence[str], weights: Array) -> None:
        """Source tokens are written downwards, so that each column is three cells wide."""
        margin = max(map(len, target)) + 3
        names = [token.removeprefix("▁")[:14] for token in source]
        for depth in range(max(map(len, names)), 0, -1):
            self.line(" " * margin + "".join(f" {name[-depth] if len(name) >= depth else ' '} " for name in names))
        for token, row in zip(target, weights, strict=True):
            line = Text("".join(char if char.isprintable() else " " for char in f"{token} ").rjust(margin))
            for weight in row:
                if self._console.color_system in ("256", "truecolor") and not self._console.no_color:
                    line.append("   ", f"on {_colour(weight)}")
                else:
                    line.append(_SHADES[round(weight**0.75 * 4)] * 3)
            self._console.print(line)
