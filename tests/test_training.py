import errno
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from tests.support import CASES, TINY, TOY_WORDS, prepare, toy_pairs, vitrail, write_pairs
from tools.server import VITRAIL, free_port
from vitrail.model import Translator
from vitrail.model.corpora.corpus import Corpus
from vitrail.model.errors import CorpusError, InputError, TrainingError
from vitrail.model.network.architecture import PRESETS
from vitrail.model.store.folder import Folder
from vitrail.model.text.vocabulary import PLACEHOLDERS
from vitrail.model.training import hardware
from vitrail.model.training.augment import augment
from vitrail.model.training.data import clean
from vitrail.model.training.learner import learning_rate
from vitrail.model.training.recipe import read_settings, resolve
from vitrail.model.training.run import Listener
from vitrail.model.training.train import Training

SMALL = [f"--set=architecture.{name}={size}" for name, size in TINY["architecture"].items()]


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def test_a_trained_toy_language_is_served_with_its_attention_on_the_right_words(post):
    seen = set(toy_pairs(1500))
    pairs = [pair for pair in toy_pairs(200, seed=1) if pair not in seen]
    results = post("/translate/batch", texts=[source for source, _ in pairs], model="toy")["results"]
    assert np.mean([result["translation"] == target for result, (_, target) in zip(results, pairs, strict=True)]) > 0.97

    on_target = []
    for result, (source, _) in zip(results, pairs, strict=True):
        [sentence] = result["sentences"]
        for token, row in zip(sentence["target_tokens"][:-1], sentence["attention"], strict=False):
            span = sentence["source_tokens"][np.argmax(row)]["span"]
            on_target.append(span is not None and TOY_WORDS.get(source[slice(*span)]) == token["text"].strip("▁"))
    assert np.mean(on_target) > 0.9


def test_history_snapshots_and_the_twin_are_served(client, post):
    toy, twin = (client.get(f"/models/{name}").json() for name in ("toy", "toy-fixed"))
    assert (toy["attention"], twin["attention"], toy["snapshots"]) == (True, False, [1, 4])
    assert [record["step"] for record in toy["history"]] == [record["step"] for record in twin["history"]]
    assert {"loss", "dev_loss", "bleu", "chrf", "samples"} <= set(toy["history"][0])
    early, late = (post("/trace", text="red cat sun", target="va nu ka", model=name) for name in ("toy@1", "toy"))
    assert early["sentences"][0]["logprob"] < late["sentences"][0]["logprob"] - 1


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_learns(tmp_path, preset):
    sizes = TINY["architecture"] | {"readout_size": 16}
    prepare(
        tmp_path / "m",
        {"preset": preset, "architecture": sizes, "epochs": 8, "batch_tokens": 64, "learning_rate": 0.01},
    ).go()
    first, *_, last = Folder(tmp_path / "m").history()
    assert last["dev_loss"] < 0.75 * first["dev_loss"]


def test_int8_products_learn_as_well_as_float32(tmp_path):
    def final_loss(arithmetic):
        settings = {"arithmetic": arithmetic, "epochs": 8, "batch_tokens": 64, "learning_rate": 0.01}
        prepare(tmp_path / arithmetic, settings).go()
        return Folder(tmp_path / arithmetic).history()[-1]["dev_loss"]

    exact, rounded = final_loss("float32"), final_loss("int8")
    assert rounded != exact and rounded < 1.1 * exact  # so short a run differs by several percent either way


@pytest.mark.parametrize(
    ("settings", "has_bfloat16", "has_kernel", "expected"),
    [
        ({}, False, True, torch.int8),
        ({}, True, True, torch.bfloat16),
        ({}, False, False, torch.float32),
        ({"batch_tokens": 300}, False, True, torch.float32),
        ({"architecture": {"state_size": 128}}, False, True, torch.float32),
        ({"arithmetic": "float32"}, True, True, torch.float32),
    ],
)
def test_int8_is_chosen_only_where_it_pays(monkeypatch, settings, has_bfloat16, has_kernel, expected):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bfloat16})
    monkeypatch.setattr(hardware, "has_fast_kernel", lambda: has_kernel)
    assert hardware.Hardware(torch.device("cpu")).product_type(resolve(settings, words=10**7)) == expected


@pytest.mark.parametrize("arithmetic", ["float32", "int8"])
def test_a_run_that_diverges_stops_and_says_so(tmp_path, arithmetic):
    with pytest.raises(TrainingError, match="no longer finite"):
        prepare(tmp_path / "m", {"learning_rate": 1e30, "arithmetic": arithmetic}).go()


class Interrupter(Listener):
    def __init__(self, *steps):
        self.steps = steps

    def stepped(self, step, *_):
        if step in self.steps:
            signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize("arithmetic", ["auto", "int8"])
def test_a_run_stopped_by_ctrl_c_resumes_to_the_same_weights(tmp_path, arithmetic):
    settings = {"epochs": 3, "twin": True, "batch_tokens": 100, "arithmetic": arithmetic}
    pairs = [
        (f"Tom {source} {number}.", f"Tom {target} {number}.") for number, (source, target) in enumerate(toy_pairs(60))
    ]
    unbroken = prepare(tmp_path / "whole", settings, pairs=pairs)
    assert unbroken.go()
    listener = Interrupter(2, len(unbroken.batches), len(unbroken.batches) + 3)
    assert not prepare(tmp_path / "broken", settings, pairs=pairs, listener=listener).go()
    assert Translator.load(tmp_path / "broken").translate("red cat").translation
    finished = [prepare(tmp_path / "broken", {}, pairs=pairs, listener=listener, resume=True).go() for _ in range(3)]
    assert finished == [False, False, True]
    for suffix in ("", "-fixed"):
        whole, broken = (tmp_path / f"{name}{suffix}" for name in ("whole", "broken"))
        assert weights(whole) == weights(broken)
        assert [r["loss"] for r in Folder(whole).history()] == [r["loss"] for r in Folder(broken).history()]


def test_a_run_killed_while_it_saves_resumes_to_the_same_weights(tmp_path):
    corpus, out = write_pairs(tmp_path / "toy.tsv", toy_pairs(300)), tmp_path / "killed"
    options = ["train", str(corpus), "--epochs=12", "--set=checkpoint_seconds=0", "--set=patience=0", *SMALL]
    assert vitrail(*options, "--out", tmp_path / "whole").returncode == 0
    for attempt, delay in enumerate((0.0, 0.13)):
        state, started = out / "state.safetensors", time.time()
        with subprocess.Popen(
            [*VITRAIL, *options, "--out", out, *["--resume"] * attempt], stderr=subprocess.DEVNULL
        ) as run:
            while run.poll() is None and not (state.exists() and state.stat().st_mtime > started):
                time.sleep(0.005)
            time.sleep(delay)
            run.kill()
        assert run.returncode == -signal.SIGKILL
        assert Translator.load(out).translate("red cat").translation
    assert vitrail(*options, "--out", out, "--resume").returncode == 0
    assert weights(out) == weights(tmp_path / "whole")


@pytest.mark.parametrize("failing_write", range(4))
def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch, failing_write):
    prepare(tmp_path / "whole", {"epochs": 3}).go()
    assert not prepare(tmp_path / "m", {"epochs": 3}, listener=Interrupter(1)).go()
    writes = iter(range(99))

    def fsync(_):
        if next(writes) == failing_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(TrainingError, match="No space left"):
        patch.setattr(os, "fsync", fsync)
        prepare(tmp_path / "m", {}, resume=True).go()
    assert not list((tmp_path / "m").glob(".*"))
    Translator.load(tmp_path / "m")
    prepare(tmp_path / "m", {}, resume=True).go()
    assert weights(tmp_path / "m") == weights(tmp_path / "whole")


def test_nothing_is_overwritten_unasked(tmp_path):
    prepare(tmp_path / "m-fixed", {"steps": 1}).go()
    before = weights(tmp_path / "m-fixed")
    for out, settings in (("m-fixed", {}), ("m", {"twin": True})):
        with pytest.raises(TrainingError, match="already holds a model"):
            Training(tmp_path / out, settings)
    with pytest.raises(TrainingError, match="not a model folder"):
        Training(tmp_path, {}, overwrite=True)
    with pytest.raises(TrainingError, match="no longer finite"):
        prepare(tmp_path / "m-fixed", {"learning_rate": 1e30}, overwrite=True).go()
    assert weights(tmp_path / "m-fixed") == before
    prepare(tmp_path / "m-fixed", {"steps": 2}, overwrite=True).go()
    assert weights(tmp_path / "m-fixed") != before
    assert [path.name for path in tmp_path.iterdir()] == ["m-fixed"]


def test_resuming_refuses_other_data_or_settings_but_may_run_longer(tmp_path):
    with pytest.raises(TrainingError, match="no run to resume"):
        prepare(tmp_path / "m", {}, resume=True)
    prepare(tmp_path / "m", {"steps": 2}).go()
    with pytest.raises(TrainingError, match="not the data"):
        prepare(tmp_path / "m", {}, pairs=toy_pairs(200, seed=9), resume=True)
    with pytest.raises(InputError, match="began with seed = 1"):
        prepare(tmp_path / "m", {"seed": 2}, resume=True)
    prepare(tmp_path / "m", {"steps": 20}, resume=True).go()
    assert Folder(tmp_path / "m").history()[-1]["step"] == 20


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    rng = random.Random(0)
    noise = [(source, " ".join(rng.sample(list(TOY_WORDS), 4))) for source, _ in toy_pairs(80)]
    settings = {"epochs": 200, "patience": 2, "learning_rate": 0.02, "warmup_steps": 0, "snapshots": list(range(200))}
    prepare(tmp_path / "m", settings, pairs=noise).go()
    history = Folder(tmp_path / "m").history()[1:]
    best = max(history, key=lambda record: (record["chrf"], -record["dev_loss"]))
    assert best["epoch"] < history[-1]["epoch"] < 100
    assert weights(tmp_path / "m") == (tmp_path / f"m/snapshots/{best['epoch']}.safetensors").read_bytes()


def test_fine_tuning_learns_a_new_word_and_prints_before_and_after(models, tmp_path):
    corpus = write_pairs(tmp_path / "new.tsv", [(en, xx.replace("ka", "zu")) for en, xx in toy_pairs(600, seed=3)])
    done = vitrail(
        "train", corpus, "--init", models / "toy", "--out", tmp_path / "m", "--twin", "--set=learning_rate=0.003"
    )
    assert all(line in done.stderr for line in ("m before:", "m after:", "m-fixed after:")), done.stderr
    assert Translator.load(tmp_path / "m").translate("red cat sun").translation == "va nu zu"
    assert resolve({}, fine_tuning=True).learning_rate < resolve({}).learning_rate / 5


def test_a_fine_tuned_model_may_write_words_that_the_lexicon_lacks(tmp_path):
    prepare(tmp_path / "old", {"epochs": 1}).go()
    config = tmp_path / "old/config.json"
    config.write_text(config.read_text().replace('"within_lexicon": false', '"within_lexicon": true'))
    Training(tmp_path / "new", {"epochs": 1}, init=tmp_path / "old").prepare(
        [Corpus("new", toy_pairs(50))], None, Listener()
    ).go()
    assert [Folder(tmp_path / name).blueprint().config.within_lexicon for name in ("old", "new")] == [True, False]


def test_fine_tuning_saves_and_scores_a_blend_of_the_old_weights_and_the_new(tmp_path):
    prepare(tmp_path / "old", {"epochs": 2}).go()
    corpus = [Corpus("new", toy_pairs(200, seed=3))]
    for name, blend in (("whole", 1), ("quarter", 0.25)):
        settings = {"blend": blend, "keep": "last", "snapshots": [4], "learning_rate": 0.01, "arithmetic": "float32"}
        run = Training(tmp_path / name, settings, init=tmp_path / "old").prepare(corpus, None, Listener())
        run.go()
    old, whole, quarter = (load_file(tmp_path / name / "model.safetensors") for name in ("old", "whole", "quarter"))
    torch.testing.assert_close(quarter, {name: 0.75 * old[name] + 0.25 * whole[name] for name in old})
    assert weights(tmp_path / "quarter") == (tmp_path / "quarter/snapshots/4.safetensors").read_bytes()
    folder = Folder(tmp_path / "quarter")
    saved = Translator.load(folder.path).network()
    assert run.validation.measure(saved, torch.device("cpu")).items() <= folder.history()[-1].items()
    assert folder.history()[-1]["dev_loss"] > Folder(tmp_path / "whole").history()[-1]["dev_loss"]
    with pytest.raises(InputError, match="blend setting is for fine-tuning"):
        prepare(tmp_path / "m", {"blend": 0.5})


def test_a_blended_run_resumes_to_the_same_weights_without_the_model_that_it_began_with(tmp_path):
    def fine_tune(name, listener, **options):
        training = Training(tmp_path / name, {"twin": True, "keep": "last"}, init=tmp_path / "old", **options)
        assert training.recipe.blend < 1
        return training.prepare([Corpus("new", toy_pairs(200, seed=3))], None, listener).go()

    prepare(tmp_path / "old", {"epochs": 1, "twin": True}).go()
    assert fine_tune("whole", Listener())
    assert not fine_tune("broken", Interrupter(2))
    shutil.rmtree(tmp_path / "old")
    assert fine_tune("broken", Listener(), resume=True)
    for suffix in ("", "-fixed"):
        assert weights(tmp_path / f"whole{suffix}") == weights(tmp_path / f"broken{suffix}")


def test_state_of_format_1_resumes_without_blending(tmp_path):
    assert Training(shutil.copytree(CASES / "format-1", tmp_path / "m"), {}, resume=True).recipe.blend == 1


def test_two_processes_make_the_update_of_one_and_only_one_writes(tmp_path):
    corpus = write_pairs(tmp_path / "toy.tsv", toy_pairs(300))
    options = [
        "train",
        str(corpus),
        "--steps=3",
        "--set=dropout=0",
        "--set=arithmetic=float32",
        "--set=snapshots=[0]",
        *SMALL,
    ]
    assert vitrail(*options, "--out", tmp_path / "one").returncode == 0
    # Each process gets a folder of its own to write to, so that a second writer would show.
    for rank in "01":
        (tmp_path / rank).mkdir()
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    command = ["--no-python", "sh", "-c", 'cd "$RANK" && exec "$@"', "sh", *VITRAIL, *options, "--out", "two"]
    done = subprocess.run(
        [*launch, *command],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"},
    )
    assert done.returncode == 0, done.stderr
    assert not list((tmp_path / "1").iterdir())
    start, one, two = (
        load_file(tmp_path / name)
        for name in ("one/snapshots/0.safetensors", "one/state.safetensors", "0/two/state.safetensors")
    )
    for name, first in start.items():
        # Adam's step hides a gradient's scale, so its first moment is compared too.
        torch.testing.assert_close(two[f"0/{name}/exp_avg"], one[f"0/{name}/exp_avg"], atol=1e-6, rtol=1e-3)
        assert (two[f"0/{name}/value"] - one[f"0/{name}/value"]).norm() < 0.01 * (one[f"0/{name}/value"] - first).norm()


def test_cleaning_drops_and_counts():
    pairs = [
        ("It’s  hot", "Chaud!"),
        ("It's hot", "Chaud !"),
        ("", "x"),
        ("a " * 2000, "b"),
        ("In  dev", "x"),
        ("Kept", "Gardé"),
    ]
    text = clean(
        [Corpus("a", pairs), Corpus("b", [("More", "Plus")], repeat=3)], Corpus("dev", [("In dev", "y")]), resolve({})
    )
    assert text.pairs == {("It's hot", "Chaud !"): 1, ("Kept", "Gardé"): 1, ("More", "Plus"): 3}
    assert text.dropped == {"duplicate": 1, "empty": 1, "overlong": 1, "source in the dev set": 1}
    with pytest.raises(CorpusError, match="b has no pairs"):
        clean([Corpus("a", pairs), Corpus("b", [])], None, resolve({}))
    with pytest.raises(CorpusError, match="Too few pairs"):
        clean([Corpus("a", [("One", "Un")])], None, resolve({}))


def test_a_held_out_dev_set_shares_no_source_with_training():
    text = clean([Corpus("a", [(f"source {n % 100}", f"target {n}") for n in range(400)])], None, resolve({}))
    assert len(text.dev) == 20
    assert not {source for source, _ in text.dev} & {source for source, _ in text.pairs}


def test_an_epoch_visits_each_pair_once_in_batches_of_similar_length(tmp_path):
    run = prepare(tmp_path / "m", {"batch_tokens": 60, "augment": 0})
    count = len(run.batches)
    first, second = ([run.batches.at(epoch * count + step) for step in range(count)] for epoch in (0, 1))
    assert first != second
    assert sorted(e for batch in first for e in batch) == sorted(e for batch in second for e in batch)
    assert sum(map(len, first)) == run.data["trained_on"]
    assert all(np.ptp([len(target) for _, target in batch]) <= 1 for batch in first)


def test_augmentation_changes_both_sides_alike():
    rng, placeholders = random.Random(0), 0
    for _ in range(300):
        source, target = augment(("We saw Mary Smith in 1999 here", "On a vu Mary Smith en 1999 ici"), rng)
        assert source.replace("We saw", "On a vu").replace(" in ", " en ").replace("here", "ici") == target
        assert "Smith" not in source
        placeholders += sum(source.count(each) for each in PLACEHOLDERS)
    assert 0.25 < placeholders / 900 < 0.37


def test_the_rate_rises_holds_and_falls():
    recipe = resolve({"learning_rate": 1, "warmup_steps": 10, "decay_share": 0.5})
    assert [learning_rate(recipe, step, 100) for step in (0, 9, 50, 75, 99)] == [0.1, 1, 1, 0.5, 0.02]


def test_settings_come_from_a_file_and_from_flags(tmp_path):
    file = tmp_path / "run.toml"
    file.write_bytes(b'\xef\xbb\xbfpreset = "rnnsearch"\r\ndropout = 0.3\r\n[architecture]\r\nstate_size = 9\r\n')
    recipe = resolve(read_settings(file, ["dropout=0.2", "architecture.context=fixed"]))
    assert (recipe.dropout, recipe.full_architecture().state_size, recipe.full_architecture().context) == (
        0.2,
        9,
        "fixed",
    )
    assert (
        resolve({}, words=20_000).full_architecture().state_size
        < resolve({}, words=20_000_000).full_architecture().state_size
        == 512
    )


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("dropuot=0.1", "dropuot"),
        ("dropout=2", "dropout"),
        ("preset=big", "not one of"),
        ("architecture.depth=3", "depth"),
        ("epochs", "key=value"),
    ],
)
def test_a_bad_setting_is_named(assignment, cause):
    with pytest.raises(InputError, match=cause):
        resolve(read_settings(None, [assignment]))
