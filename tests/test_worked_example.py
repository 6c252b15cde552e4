"""A reader with a calculator has only the printed page, and so do these tests."""

import doctest
import re
from functools import cache

import numpy as np
import pytest
from markdown_it import MarkdownIt
from matplotlib.mathtext import MathTextParser

from tests.support import vitrail
from vitrail.app.cli.main import app
from vitrail.model.teaching import typesetting
from vitrail.model.teaching.typesetting import as_markdown, as_text
from vitrail.model.teaching.worked_example import work_example
from vitrail.model.teaching.worked_page import worked_page

NUMBER = r"-?\d+\.\d+"


@cache
def page(*, attention):
    return worked_page(work_example(attention=attention))


def numbers(text):
    return np.array(re.findall(NUMBER, text), float).squeeze()


def read(text):
    """Each column by its heading, and each vector by its name."""
    printed = {name: numbers(values) for name, values in re.findall(r"^  (\S+) = .*?(\([-\d., ]+\))$", text, re.M)}
    for table in re.findall(r"^ +\|.*\n(?: +[^ |].*\|.*\n)+", text, re.M):
        _, *columns = zip(*(line.split("|") for line in table.splitlines()), strict=True)
        printed |= {heading.strip(): np.array([numbers(cell) for cell in cells]) for heading, *cells in columns}
    return printed


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


@pytest.mark.parametrize("attention", [True, False])
def test_every_printed_number_follows_from_those_that_are_given(attention):
    text = as_text(page(attention=attention))
    printed, ours = read(text), {}
    h, s, e, w, u, w_o = (printed.pop(name) for name in ("h_j", "s", "e", "W", "U", "W_o"))

    ours["c"] = h[-1]
    if attention:
        w_a, u_a, v = (printed.pop(name) for name in ("W_a", "U_a", "v"))
        ours |= {"W_a s": w_a @ s, "U_a h_j": h @ u_a.T, "W_a s + U_a h_j": w_a @ s + h @ u_a.T}
        ours["tanh"] = np.tanh(ours["W_a s + U_a h_j"])
        ours["score_j"] = ours["tanh"] @ v
        alpha = ours["α_j"] = softmax(ours["score_j"])
        ours |= {"α_j h_j": alpha[:, None] * h, "c": alpha @ h}
        a, b, c, d, score = numbers(re.search(r"score_1 = .*", text)[0])
        assert a * b + c * d == pytest.approx(score, abs=0.01) == ours["score_j"][0]
        assert (alpha[0] > 0.9, 'It looks at "red"' in text) == (True, True)

    x = ours["x"] = np.concatenate([e, ours["c"]])
    ours |= {"W x": w @ x, "U s": u @ s}
    r, z = np.split(1 / (1 + np.exp(-(w @ x + u @ s)[:6])), 2)
    n = np.tanh(w[6:] @ x + r * (u[6:] @ s))
    ours |= {"value": np.concatenate([r, z, n]), "s'": (1 - z) * n + z * s}
    logits = ours["logit = W_o s'"] = w_o @ ours["s'"]
    ours["p"] = softmax(logits)

    assert ours.keys() == printed.keys()
    for name, values in ours.items():
        np.testing.assert_allclose(printed[name], values, atol=0.01, err_msg=name)
    assert 'It writes "rouge"' in text
    assert numbers(text.splitlines()[-1]) == printed["p"].max() > 0.8
    assert len(text.splitlines()) < 80


def test_the_markdown_has_the_same_numbers_in_tables_and_sound_latex():
    text, markdown = as_text(page(attention=True)), as_markdown(page(attention=True))
    assert re.findall(NUMBER, markdown) == re.findall(NUMBER, text)
    html = MarkdownIt().enable("table").render(markdown)
    assert (html.count("<table>"), "</s>" in html) == (6, False)
    formulas = set(re.findall(r"\$\$?\n?([^$]+?)\n?\$\$?", markdown))
    assert r"\mathrm{score}_j = v \cdot \tanh(W_a s + U_a h_j)" in formulas
    for formula in formulas:
        assert formula.isascii()
        if "\\" in formula:
            MathTextParser("path").parse(f"${formula}$")
    assert not doctest.testmod(typesetting).failed


def test_the_command_prints_that_page(capsys):
    app(["walkthrough"], standalone_mode=False)
    assert capsys.readouterr().out == as_text(page(attention=True)) + "\n"
    refused = vitrail("walkthrough", "--full", "--markdown")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
