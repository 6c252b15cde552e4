"""Everything that takes a device gives on a GPU what it gives on the CPU."""

import copy
import json
import subprocess
import sys

import numpy as np
import pytest
import torch

from tests.support import TINY, random_network, random_sources, toy_pairs, vitrail, write_pairs
from tools.server import free_port, serving
from vitrail.model import Translator, VitrailError
from vitrail.model.network.architecture import PRESETS
from vitrail.model.store.folder import Folder
from vitrail.model.training.batches import Batch
from vitrail.model.training.objective import Objective

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

TEXT, OTHER = "He has a red car.", "He has a red book."
SMALL = ["--languages=en,xx", *(f"--set=architecture.{name}={2 * size}" for name, size in TINY["architecture"].items())]


@pytest.fixture(scope="module", params=["lab", "lab-fixed", "t5"])
def both(request):
    model = request.getfixturevalue("imported") / "t5" if request.param == "t5" else request.param
    return Translator.load(model), Translator.load(model, device="cuda")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_pairs(tmp_path_factory.mktemp("corpus") / "toy.tsv", toy_pairs(1500))


def assert_close(on_cpu, on_gpu):
    np.testing.assert_allclose(on_gpu, on_cpu, rtol=0.01, atol=0.005)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"beam": 3, "alternatives": 2},
        {"target": "Il a un livre."},
        {"examples": [("He has a blue car.", "Il a un livre bleu.")]},
        {"edits": [{"point": "encoder.annotations", "op": "scale", "value": 0.5}]},
    ],
    ids=lambda options: next(iter(options), "greedy"),
)
def test_a_trace_is_the_same(both, options):
    points = ["encoder.annotations", "decoder.readout"]
    on_cpu, on_gpu = (each.trace(TEXT, points=points, precision="float32", **options) for each in both)
    assert on_gpu.translation == on_cpu.translation
    for point in points:
        assert_close(on_cpu[point], on_gpu[point])


def test_a_batch_is_the_same(both):
    texts = [TEXT, "", "She sees a <b>green</b> house. He has a book.", OTHER] * 20
    on_cpu, on_gpu = (each.translate_batch(texts, precision="float32", format="html") for each in both)
    assert list(map(str, on_gpu)) == list(map(str, on_cpu))


@pytest.mark.parametrize(
    "tool",
    [
        lambda each: each.attribute(TEXT, 2).attribution,
        lambda each: each.attribute(TEXT, 2, method="gradient_x_input").attribution,
        lambda each: each.attribute(TEXT, 2, method="integrated_gradients").attribution,
        lambda each: each.patch(TEXT, OTHER, step=2, rather_than=7, target="Il a un livre.").source_effects,
        lambda each: each.influence(TEXT).influence,
        lambda each: each.survey([TEXT, OTHER], precision="float32").states,
        lambda each: each.forced_pass(TEXT)().numpy(force=True),
    ],
    ids=["occlusion", "gradient", "integrated", "patching", "influence", "survey", "forced"],
)
def test_each_tool_finds_the_same(both, tool):
    assert_close(*map(tool, both))


def test_the_service_answers_in_float32():
    with serving("--device=cuda", "--default-model=lab", "--workers=2") as server:
        reply = server.client.post("/translate", json={"text": TEXT}).json()
        links = server.client.post("/align", json={"source": TEXT, "target": reply["translation"]}).json()["links"]
    assert (reply["translation"], reply["precision"]) == ("il a une voiture rouge .", "float32")
    assert links == [list(link) for link in Translator.load("lab").align(TEXT, reply["translation"]).links]


def test_int8_is_refused():
    with pytest.raises(VitrailError, match="CPU alone"):
        Translator.load("lab", device="cuda").translate(TEXT, precision="int8")


@pytest.mark.parametrize("preset", PRESETS)
def test_the_loss_and_its_gradients_are_the_same(preset):
    examples = [(a[:-1], b[:-1]) for a, b in zip(random_sources(6), random_sources(6, seed=1), strict=True)]
    original = random_network(preset)

    def gradients(device):
        network = copy.deepcopy(original).to(device)
        loss = Objective(network, torch.float32, sampled=False)(Batch.of(examples, torch.device(device)))
        return [each.cpu() for each in (loss, *torch.autograd.grad(loss, list(network.parameters())))]

    for on_cpu, on_gpu in zip(gradients("cpu"), gradients("cuda"), strict=True):
        assert (on_gpu - on_cpu).norm() <= 0.001 * on_cpu.norm()


@pytest.mark.parametrize(
    "options", [[*SMALL, "--twin"], ["--languages=en,xx", "--preset=transformer"]], ids=["gru", "transformer"]
)
def test_a_network_learns_resumes_and_runs_on_the_cpu(corpus, tmp_path, options):
    first = vitrail("train", corpus, "--out", tmp_path / "toy", "--epochs=2", *options)
    assert "on cuda" in first.stdout + first.stderr, first.stderr
    second = vitrail("train", corpus, "--out", tmp_path / "toy", "--epochs=6", "--resume")
    assert second.returncode == 0, second.stderr
    losses = [record["dev_loss"] for record in Folder(tmp_path / "toy").history()]
    assert len(losses) == 6 and losses[-1] < 0.9 * losses[1]

    test = write_pairs(tmp_path / "test.tsv", toy_pairs(50, seed=1))
    scoring = "evaluate", test, "--model", tmp_path / "toy", "--json", "--precision=float32"
    on_cpu, on_gpu = (json.loads(vitrail(*scoring, f"--device={device}").stdout) for device in ("cpu", "cuda"))
    assert on_gpu["results"][0]["chrf"] == pytest.approx(on_cpu["results"][0]["chrf"], abs=1)


def test_torchrun_trains_on_every_gpu(corpus, tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=gpu", f"--master-port={free_port()}"]
    training = ["-m", "vitrail.app", "train", corpus, "--out", tmp_path / "toy", "--epochs=2", *SMALL]
    subprocess.run([*launcher, *training], check=True)
    first, second = Folder(tmp_path / "toy").history()
    assert second["dev_loss"] < first["dev_loss"]
