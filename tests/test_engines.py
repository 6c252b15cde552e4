"""The int8 engine, held to the reference; and where its graphs come from."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import ROOT, SHARED, needs_shared, random_network, random_sources, vitrail
from vitrail.model import Translator
from vitrail.model.engines import graphs
from vitrail.model.engines.compiled import CompiledEngine
from vitrail.model.engines.packing import packed, padded
from vitrail.model.engines.quantisation import quantise
from vitrail.model.engines.reference import ReferenceEngine, weights_of
from vitrail.model.search.beam import beam_search
from vitrail.model.search.greedy import greedy_search
from vitrail.model.search.hypothesis import Prompt
from vitrail.model.search.recorder import Recorder, Recording
from vitrail.model.store.folder import SHIPPED, Folder, folders_in
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.vocabulary import END

MODELS = folders_in(SHIPPED)


def traces(engine, design, prompts, beam=1):
    """Each sentence's tokens, log-probabilities and every trace point."""
    recorder = Recorder(engine, Recording(tuple(design.points.values())))
    results = greedy_search(recorder, prompts) if beam == 1 else beam_search(recorder, prompts, beam)
    best = [result.hypotheses[0] for result in results]
    return [(each.ids, each.logprobs, recorder.tensors(place, each)) for place, each in enumerate(best)]


def in_batches(search, items, size):
    return [result for start in range(0, len(items), size) for result in search(items[start : start + size])]


def compiled(network):
    return CompiledEngine.load(network.design, weights_of(network))


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("name", MODELS)
def test_int8_follows_the_reference_at_every_trace_point(name):
    model = Translator.load(name).model
    texts = ["Go.", "Are you ready to leave the house now?", "I am cold.", "We want it."]
    sources = [model.reader.one_source(text, bare=True).ids for text in texts]
    design, reference = model.blueprint.design, model.engine("float32")
    targets = [ids for ids, _, _ in traces(reference, design, [Prompt(source, 12) for source in sources])]
    prompts = [Prompt(source, len(target), target) for source, target in zip(sources, targets, strict=True)]
    for (*_, found), (*_, expected) in zip(
        traces(model.engine("int8"), design, prompts), traces(reference, design, prompts), strict=True
    ):
        assert found.keys() == expected.keys() == design.points.keys()
        errors = {point: relative_error(found[point], expected[point]) for point in expected}
        assert errors["output.logits"] > 0
        assert max(errors.values()) < 0.1, max(errors, key=errors.get)


@pytest.mark.parametrize("name", ["en-fr", "rnnsearch", "tutorial-attention"])
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("int8", 0.03)])
def test_focus_gives_the_logits_of_a_step_whose_attention_is_on_one_token(name, precision, tolerance):
    translator, tokens = Translator.load(name), [7, 90, 500]
    trace = translator.trace("Are you ready?", points=["*"], precision="float32")
    names = "decoder.embedding", "attention.query_state", "encoder.annotations"
    logits = translator.model.engine(precision).focus(*(trace[each] for each in names), tokens)
    for position, alone in enumerate(np.eye(len(trace["encoder.annotations"])).tolist()):
        edit = {"point": "attention.weights", "step": 1, "op": "set", "value": alone}
        edited = translator.trace("Are you ready?", points=["output.logits"], edits=[edit])["output.logits"]
        assert abs(logits[1, position] - edited[1, tokens]).max() < tolerance * abs(edited[1]).max()


@pytest.mark.parametrize("name", [*MODELS, "odd sizes"])
@pytest.mark.parametrize("beam", [1, 3])
def test_every_bit_of_every_point_is_the_same_in_any_batch(name, beam):
    if name in MODELS:
        model = Translator.load(name).model
        engine, design = model.engine("int8"), model.blueprint.design
    else:
        network = random_network("default")
        engine, design = compiled(network), network.design
    prompts = [Prompt(source, 6) for source in [*random_sources(14), [*range(4, 40)] * 4 + [END]]]

    def bits(batch):
        found = traces(engine, design, batch, beam)
        return [
            (ids, scores, {point: hash(each.tobytes()) for point, each in kept.items()}) for ids, scores, kept in found
        ]

    assert in_batches(bits, prompts, 1) == in_batches(bits, prompts, 4) == in_batches(bits, prompts, 15)
    unwatched = [result.hypotheses[0].logprobs for result in beam_search(engine, prompts, beam)]
    assert unwatched == [scores for _, scores, _ in bits(prompts)]


@needs_shared
def test_news_sentences_are_the_same_at_batch_sizes_1_7_and_64(translator):
    engine, pieces = translator.model.engine("int8"), translator.model.blueprint.source
    lines = (SHARED / "data/test/newstest2013.en").read_text().split("\n")[::10]
    prompts = [Prompt([*pieces.encode(normal_form(line, "pieces", "en")), END], 200) for line in lines]

    def search(batch):
        return [(result.hypotheses[0].ids, result.hypotheses[0].logprobs) for result in greedy_search(engine, batch)]

    assert in_batches(search, prompts, 1) == in_batches(search, prompts, 7) == in_batches(search, prompts, 64)


def test_int8_sums_do_not_saturate_at_the_extremes():
    """Weights of one sign and size, and a state of ones, give the largest sums that there can be."""
    network = random_network("default")
    network.decoder.word_cell.state.weight.data.fill_(0.05)
    engine = compiled(network)
    state, _ = engine.encode([[5, END]])
    ones = np.ones_like(state.carried["state"])
    reference = ReferenceEngine(network, changes={"decoder.initial_state": lambda _: ones})
    found, expected = (
        each.step([1], start, ["decoder.word_cell.reset"]).values["decoder.word_cell.reset"]
        for each, start in (
            (engine, state._replace(carried={"state": ones})),
            (reference, reference.encode([[5, END]])[0]),
        )
    )
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_quantised_neighbours_sum_to_at_most_128():
    weight = np.random.default_rng(0).normal(size=(300, 41)).astype(np.float32)
    weight[0], weight[1] = 1, 0
    integers, scale = quantise(weight)
    assert abs(integers[:, :-1:2].astype(int) + integers[:, 1::2]).max() <= 128
    assert (abs(integers * scale[:, None] - weight) <= 0.5001 * scale[:, None]).all()


@given(
    st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=20), min_size=1, max_size=12), st.sampled_from([1, 4])
)
def test_packed_sentences_come_out_whole_and_never_touch(sentences, multiple):
    rows, places = packed(sentences, 1.5, multiple)
    found, expected = rows.flatten()[places], padded(sentences)
    assert places.shape[1] % multiple == 0
    assert np.array_equal(found[:, : expected.shape[1]], expected) and not found[:, expected.shape[1] :].any()
    runs = [run.split() for row in rows for run in "".join(f" {token}" if token else "|" for token in row).split("|")]
    assert sorted([*map(int, run)] for run in runs if run) == sorted(sentences)


def test_the_shipped_models_have_current_graphs_that_hold_no_weights_and_no_paths():
    names = {graphs.name_of(Folder(path).blueprint().design) for path in MODELS.values()}
    assert {folder.name for folder in graphs.SHIPPED_GRAPHS.iterdir()} == names, "run `make graphs`"
    for file in graphs.SHIPPED_GRAPHS.glob("*/*"):
        assert file.stat().st_size < 100_000 and b".py" not in file.read_bytes()


def test_the_default_translation_trace_and_alignment_do_not_import_torch():
    script = """
import sys
from vitrail.app.cli.main import app
from vitrail.app.main import create_app
from vitrail.model import Translator
create_app()
translator = Translator.load()
translator.translate("It is <b>VERY</b> cold at a@b.org.", format="html", beam=2, include=["states", "alignment"])
translator.trace("I am cold.", points=["*"], target="Il fait froid.")
app(["trace", "I am cold."], standalone_mode=False)
assert "onnxruntime" in sys.modules and "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_onnx_runtime_keeps_no_telemetry(tmp_path):
    """Left to itself, it writes a device identifier and a queue of events to send under the user's home."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "ORT_", "CI"))}
    done = vitrail("translate", "Go.", env=variables | {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)})
    assert (done.returncode, list(tmp_path.iterdir())) == (0, [])


def test_a_new_architecture_is_compiled_once_and_follows_a_change_to_its_equations(tmp_path):
    """In a copy of the library whose GRU keeps 1 - z of its state, as the paper's does."""
    for name in ("model", "app"):
        shutil.copytree(ROOT / name, tmp_path / "vitrail" / name)
    gru = tmp_path / "vitrail/model/network/gru.py"
    gru.write_text(gru.read_text().replace("(1 - z) * n + z * s", "z * n + (1 - z) * s"))
    arguments = [
        "trace",
        "Go.",
        "--model=tutorial-plain",
        "--json",
        "--precision=int8",
        "--points=decoder.initial_state",
    ]

    def run(cache):
        return vitrail(*arguments, cwd=tmp_path, env=os.environ | {"XDG_CACHE_HOME": str(cache)})

    first, second = run(tmp_path / "cache"), run(tmp_path / "cache")
    assert ("Compiling" in first.stderr, second.stderr) == (True, "")
    assert first.stdout == second.stdout != vitrail(*arguments).stdout


def test_graphs_are_still_had_when_the_cache_cannot_be_written(monkeypatch, tmp_path):
    design = Folder(MODELS["tutorial-plain"]).blueprint().design
    shipped = graphs.SHIPPED_GRAPHS / graphs.name_of(design)
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    monkeypatch.setattr(graphs, "SHIPPED_GRAPHS", tmp_path)
    assert graphs.graphs_for.__wrapped__(design).keys() == {file.stem for file in shipped.iterdir()}
