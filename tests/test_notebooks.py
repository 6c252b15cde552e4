"""The notebooks, as the command writes them. Their own cells check the solutions against traces."""

import ast
import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support import vitrail

NAMES = ["1-gru.ipynb", "2-attention.ipynb", "3-bottleneck.ipynb"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("notebooks")
    assert vitrail("notebooks", "--out", out).returncode == 0
    assert sorted(path.name for path in out.glob("*.ipynb")) == NAMES
    return out


def test_the_solutions_run_and_draw(folder, monkeypatch):
    """One kernel imports torch once, and forgets every name between notebooks."""
    monkeypatch.setenv("IPYTHONDIR", str(folder / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebooks = [nbformat.read(folder / "solutions" / name, 4) for name in NAMES]
    joined = nbformat.v4.new_notebook(metadata=notebooks[0].metadata)
    joined.cells = [cell for each in notebooks for cell in (*each.cells, nbformat.v4.new_code_cell("%reset -f"))]
    NotebookClient(joined, resources={"metadata": {"path": folder}}).execute()
    for notebook in notebooks:
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
        assert any("image/png" in output.get("data", ()) for output in outputs)


@pytest.mark.parametrize("name", NAMES)
def test_each_exercise_has_a_gap_and_a_check_and_no_answer_is_given_away(folder, name):
    exercises, solutions = (nbformat.read(path / name, 4) for path in (folder, folder / "solutions"))
    gaps = 0
    for asked, solved in zip(exercises.cells, solutions.cells, strict=True):
        assert not re.search(r"SOLUTION|\*\*Answer", asked.source)
        if asked.cell_type == "code" and asked.source != solved.source:
            ast.parse(asked.source)
            assert re.search(r"raise NotImplementedError\n.*^ *(check\(|assert )", asked.source, re.S | re.M)
            gaps += 1
        elif asked.source != solved.source:
            assert asked.source.endswith("**Your answer:**")
    assert gaps == sum(cell.source.startswith("## Exercise") for cell in exercises.cells) > 3
    nbformat.validate(exercises)


def test_a_students_work_is_never_replaced(tmp_path):
    (tmp_path / NAMES[0]).write_text("my work")
    done = vitrail("notebooks", "--out", tmp_path)
    assert (done.stdout.count("Kept"), done.stdout.count("Wrote")) == (1, 5)
    assert (tmp_path / NAMES[0]).read_text() == "my work"
