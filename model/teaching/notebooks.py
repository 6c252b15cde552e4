"""Jupyter notebooks, made from the Markdown in `exercises/`: one for the student, and one with the solutions."""

import json
import os
import re
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from vitrail.model.store.folder import Json

SOLUTIONS = "solutions"

_CODE = re.compile(r"^```python\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_SOLUTION = re.compile(r"^( *)# BEGIN SOLUTION\n(.*?) *# END SOLUTION\n", re.DOTALL | re.MULTILINE)
_ANSWER = re.compile(r"^\*\*Answer\.\*\*.*(?:\n.+)*", re.MULTILINE)  # to the end of its paragraph
_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def write_notebooks(out: Path) -> dict[Path, bool]:
    """Say of each whether it was written. One that is already there may hold someone's work, so it is kept."""
    (out / SOLUTIONS).mkdir(parents=True, exist_ok=True)
    written = {}
    for name, notebook in notebooks():
        written[out / name] = not os.path.lexists(out / name)
        if written[out / name]:
            (out / name).write_text(json.dumps(notebook, indent=1) + "\n", encoding="utf-8")
    return written


def notebooks() -> Iterator[tuple[Path, Json]]:
    sources = (resources.files(__package__) / "exercises").iterdir()
    texts = {
        Path(each.name).with_suffix(".ipynb"): each.read_text("utf-8") for each in sources if each.name.endswith(".md")
    }
    for name, text in sorted(texts.items()):
        yield name, _notebook(_ANSWER.sub("**Your answer:**", _SOLUTION.sub(r"\1raise NotImplementedError\n", text)))
    for name, text in sorted(texts.items()):
        yield SOLUTIONS / name, _notebook(_SOLUTION.sub(r"\2", text))


def _notebook(text: str) -> Json:
    """Prose and code take turns, and each heading starts a cell."""
    cells: list[Json] = []
    for place, part in enumerate(_CODE.split(text)):
        if place % 2:
            cells.append({"cell_type": "code", "source": part.strip(), "execution_count": None, "outputs": []})
        else:
            sections = map(str.strip, re.split(r"\n(?=## )", part))
            cells += [{"cell_type": "markdown", "source": section} for section in sections if section]
    cells = [{"id": f"cell-{number}", "metadata": {}, **cell} for number, cell in enumerate(cells)]
    return {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
