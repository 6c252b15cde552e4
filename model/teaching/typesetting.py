"""A page of prose, formulas and tables, set as plain text or as Markdown with LaTeX."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from vitrail.model.engines.engine import Array

_SYMBOLS = {"α": "alpha", "σ": "sigma", "Σ": "sum", "·": "cdot", "×": "times", "⊙": "odot"}
_FUNCTIONS = ("tanh", "exp")


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Formula:
    """Written so that it reads as it stands, and becomes LaTeX word by word."""

    text: str


@dataclass(frozen=True)
class Column:
    formula: str
    values: Array  # for each row, a number or a vector
    decimals: int = 3

    def cells(self) -> list[list[str]]:
        return [figures(row, self.decimals) for row in self.values]


@dataclass(frozen=True)
class Table:
    rows: Sequence[str]
    columns: Sequence[Column]


type Page = Sequence[str | Heading | Formula | Table]


def figures(values: Array, decimals: int = 3) -> list[str]:
    return [f"{value:z.{decimals}f}" for value in np.atleast_1d(values)]


def vector(values: Array, decimals: int = 3) -> str:
    return f"({', '.join(figures(values, decimals))})"


def as_text(page: Page) -> str:
    lines: list[str] = []
    for block in page:
        match block:
            case Heading(text):
                lines += ["", f"== {text}"]
            case Formula(text):
                lines.append(f"  {text}")
            case Table():
                lines += _aligned(block)
            case str():
                lines.append(block)
    return "\n".join(lines).strip()


def as_markdown(page: Page) -> str:
    blocks: list[str] = []
    for block in page:
        match block:
            case Heading(text):
                blocks.append(f"{'##' if blocks else '#'} {text}")
            case Formula(text):
                blocks.append(f"$$\n{latex(text)}\n$$")
            case Table():
                blocks.append("\n".join(f"| {' | '.join(cells)} |" for cells in _markdown_rows(block)))
            case str():
                blocks.append(block)
    return "\n\n".join(blocks)


def latex(formula: str) -> str:
    r"""
    >>> print(latex("score_j = v · tanh(W s)"))
    \mathrm{score}_j = v \cdot \tanh(W s)
    """
    named = re.sub(
        r"[a-z]{2,}", lambda word: rf"\{word[0]}" if word[0] in _FUNCTIONS else rf"\mathrm{{{word[0]}}}", formula
    )
    return named.translate({ord(symbol): rf"\{name}" for symbol, name in _SYMBOLS.items()})


def _aligned(table: Table) -> Iterator[str]:
    columns = [["", *table.rows]]
    for column in table.columns:
        cells = column.cells()
        width = max(len(figure) for cell in cells for figure in cell)
        columns.append([column.formula, *(" ".join(figure.rjust(width) for figure in cell) for cell in cells)])
    widths = [max(map(len, column)) for column in columns]
    for row in zip(*columns, strict=True):
        yield "    " + " | ".join(cell.rjust(width) for cell, width in zip(row, widths, strict=True))


def _markdown_rows(table: Table) -> Iterator[list[str]]:
    yield ["", *(f"${latex(column.formula)}$" for column in table.columns)]
    yield ["---", *["---:"] * len(table.columns)]
    for label, *cells in zip(table.rows, *(column.cells() for column in table.columns), strict=True):
        yield [f"`{label}`", *(f"$({', '.join(cell)})$" if len(cell) > 1 else f"${cell[0]}$" for cell in cells)]
