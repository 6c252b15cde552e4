import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.support import vitrail
from tools.server import VITRAIL
from vitrail.model.training.walkthrough import walk_through

COMMANDS = ["serve", "translate", "trace", "walkthrough", "lab", "notebooks", "align", "train", "evaluate"]


@pytest.mark.parametrize("command", [[], *([command] for command in COMMANDS)])
def test_help_does_not_import_torch(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "vitrail.app", *command, "--help"], capture_output=True, text=True
    )
    assert (done.returncode, "Usage: vitrail" in done.stdout) == (0, True)
    assert "typer" in done.stderr
    assert "torch" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        (["translate", "--bean", "2"], b"", "--bean"),
        (["translate", "--beam", "0", "x"], b"", "beam"),
        (["translate", "--model", "nowhere", "x"], b"", "neither a folder nor a shipped model"),
        (["translate", "--glossary", "none.csv", "x"], b"", "no file none.csv"),
        (["translate"], b"ok\n\xff\n", "line 2: this is not UTF-8"),
        (["trace", "x", "--svg", "no/folder/a.svg"], b"", "No such file"),
        (["translate"], "Hello\n".encode("utf-16-le"), "line 1: this has NUL bytes"),
        (["translate", "--format=html"], "<p>Hello</p>".encode("utf-16-be"), "line 1: this has NUL bytes"),
        (["trace", "x", "--svg", "a.png"], b"", "ends in .svg"),
        (["align"], b"no bars\n", "line 1: expected"),
        (["train", "none.tsv", "--out", "m"], b"", "no file none.tsv"),
        (["train", "none.tsv", "--out", "m", "--config", "none.toml"], b"", "No such file"),
        (["serve", "--models", "none"], b"", "models"),
        (["serve", "--default-model", "none"], b"", "no model 'none'"),
    ],
)
def test_a_users_error_is_one_line(tmp_path, arguments, stdin, cause):
    done = vitrail(*arguments, stdin=stdin, cwd=tmp_path)
    assert done.returncode != 0
    assert re.fullmatch(rf"vitrail: .*{cause}.*\n", done.stderr)


def test_output_is_not_appended_to_the_input(tmp_path):
    file = tmp_path / "a.txt"
    file.write_text("I am cold.\n")
    with file.open() as reading, file.open("a") as writing:
        done = subprocess.run([*VITRAIL, "translate"], stdin=reading, stdout=writing, stderr=subprocess.PIPE)
    assert b"the same file" in done.stderr
    assert file.read_text() == "I am cold.\n"


def test_a_port_in_use_is_one_line(client):
    done = vitrail("serve", "--port", client.base_url.port)
    assert re.fullmatch(r"vitrail: Cannot listen on .* already in use.*\n", done.stderr)


def test_one_line_out_for_each_line_in(french):
    done = vitrail("translate", stdin="\ufeffI am cold.\r\n\nI am cold.\u2028It is raining.\n***\nI am cold.".encode())
    cold, rain = french("I am cold."), french("It is raining.")
    assert done.stdout == f"{cold}\r\n\n{cold}\u2028{rain}\n***\n{cold}\n"


def test_a_line_is_answered_before_the_next_is_sent(french):
    with subprocess.Popen([*VITRAIL, "translate"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        for english in ("I am cold.", "It is raining."):
            print(english, file=run.stdin, flush=True)
            assert run.stdout.readline() == f"{french(english)}\n"
    assert run.returncode == 0


def test_html_on_stdin_with_a_glossary_file(tmp_path):
    (tmp_path / "terms.csv").write_text("Terms\n\nFR;EN\nbagnole;car\n")
    done = vitrail("translate", "--format=html", "--glossary", tmp_path / "terms.csv", stdin=b"<p>He has\na car.</p>\n")
    assert re.fullmatch(r"<p>.*bagnole.*</p>\n", done.stdout)


def test_the_printed_trace_tells_the_whole_story(tmp_path):
    done = vitrail("trace", "I am cold \x1b[31m.", "--svg", tmp_path / "a.svg")
    stages = re.findall(r"\((\d)\) attention\.(?!keys)", done.stdout.split("== Step 1")[1].split("== Step 2")[0])
    assert stages == list("1234567")
    for part in (
        "▁cold=7155",
        "encoder.embedding",
        "decoder.initial_state [512]",
        "context_cell.input",
        "best tokens",
        "█",
    ):
        assert part in done.stdout
    assert "\x1b" not in done.stdout
    assert "cold" in list(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())


def test_the_json_trace_is_the_routes(client):
    printed = json.loads(vitrail("trace", "I am cold.", "--json").stdout)
    assert printed == client.get("/trace", params={"text": "I am cold."}).json()


@pytest.mark.parametrize("attention", [True, False])
def test_the_walkthrough_is_a_real_training_step(attention):
    walk = walk_through(attention=attention)
    chances = [
        walk.probabilities[row, step, token]
        for row, ids in enumerate(walk.expected)
        for step, token in enumerate(ids)
        if token
    ]
    assert walk.loss == pytest.approx(-np.log(chances).mean())
    assert walk.loss_after < walk.loss
    for before, gradient, after in walk.updates.values():
        clear = abs(gradient) > 1e-5
        np.testing.assert_allclose((before - after)[clear], 0.01 * np.sign(gradient[clear]), atol=1e-4)

    printed = vitrail("walkthrough", "--full", *["--plain"] * (not attention)).stdout
    assert ("attention.weights" in printed) == attention
    assert f"= {walk.loss:.3f}" in printed
    assert "..." not in printed


def test_stdin_and_an_argument_agree():
    text = "I am cold.\n```\nthe cat\n```\n{n, plural,\n one {It is raining.}\n}\n```\nthe dog"
    piped = vitrail("translate", stdin=f"{text}\n".encode()).stdout
    assert piped == vitrail("translate", text).stdout
    assert ["cold" in piped, "the cat" in piped, "raining" in piped, "the dog" in piped] == [False, True, False, True]
