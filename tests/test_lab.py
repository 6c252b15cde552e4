"""The lab's corpus, its measure of alignment, and its care for the user's folder."""

import doctest
import json
import shlex
import signal
from collections import defaultdict

import numpy as np
import pytest

from tests.support import prepare, save_random_model
from vitrail.app.cli.main import app
from vitrail.model import Translator, VitrailError, machine
from vitrail.model.store.folder import STATE, Folder
from vitrail.model.teaching import corpus, lab
from vitrail.model.teaching.alignment import measure_alignment
from vitrail.model.teaching.corpus import SAMPLES, dev_and_test_sentences, held_out_sentences, training_sentences
from vitrail.model.teaching.lab import SETTINGS, Lab
from vitrail.model.training.recipe import resolve
from vitrail.model.training.run import Listener


@pytest.fixture(scope="module")
def dev_and_test():
    return dev_and_test_sentences()


@pytest.fixture
def small(monkeypatch):
    """A lab of a few sentences, whose command leaves this process's settings alone."""
    for setting in ("keep_freed_memory", "flush_denormals", "use_cpus"):
        monkeypatch.setattr(machine, setting, lambda *_, **__: None)
    monkeypatch.setattr(lab, "TRAINING_SENTENCES", 100)
    monkeypatch.setattr(corpus, "_OF_EACH_LENGTH", 1)


class CtrlC(Listener):
    def stepped(self, step, *_):
        signal.raise_signal(signal.SIGINT)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_no_seed_trains_on_a_sentence_that_is_scored_or_shown(dev_and_test):
    dev, test = ({each.pair[0] for each in part} for part in dev_and_test)
    assert not dev & test
    for seed in (1, 2):
        assert not {each.pair[0] for each in training_sentences(1000, seed)} & {*dev, *test, *SAMPLES}
    assert not doctest.testmod(corpus).failed
    with pytest.raises(VitrailError, match="at least 4"):
        held_out_sentences([3])


def test_each_french_word_is_linked_to_the_one_english_word_that_it_translates():
    meanings = defaultdict(set)
    for each in held_out_sentences([20] * 100):
        assert sorted(each.links) == list(range(20))
        for french, link in zip(each.french, each.links, strict=True):
            meanings[french].add(each.english[link])
    assert {len(english) for english in meanings.values()} == {1}
    assert (meanings["rouge"], meanings["voiture"]) == ({"red"}, {"car"})


def test_alignment_is_the_attention_that_a_trace_puts_on_the_linked_words():
    translator, sentences = Translator.load("lab@3"), held_out_sentences([5, 9, 22])
    shares = []
    for each in sentences:
        attention = translator.trace(each.pair[0], target=each.pair[1])["attention.weights"]
        shares += [attention[step, link] for step, link in enumerate(each.links)]
    measured = measure_alignment(sentences, translator.network(), translator.model.blueprint)
    assert measured == {"alignment": pytest.approx(np.mean(shares), abs=1e-4)}


def test_the_shipped_pair_has_the_labs_settings_and_its_recorded_alignment(dev_and_test):
    folder, (dev, _) = Folder.find("lab"), dev_and_test
    recipe = json.loads(folder.card().split("```json")[1].split("```")[0])
    assert {name: (recipe | {"samples": SAMPLES})[name] for name in SETTINGS} == SETTINGS
    for model, epoch in (("lab@2", 2), ("lab", -1)):
        translator = Translator.load(model)
        measured = measure_alignment(dev, translator.network(), translator.model.blueprint)
        assert measured["alignment"] == pytest.approx(folder.history()[epoch]["alignment"], abs=0.005)


def test_a_stopped_lab_goes_on_beside_the_users_files_and_is_not_run_over(small, tmp_path, capsys):
    out = tmp_path / "my class"
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    assert not Lab(out, epochs=2).prepare(CtrlC()).go()
    with pytest.raises(VitrailError, match="began with seed = 1"):
        Lab(out, seed=2, epochs=2)

    app(["lab", "--out", str(out), "--epochs=2"], standalone_mode=False)
    summary, progress = capsys.readouterr()
    assert ("Going on" in progress, "before training" in progress) == (True, False)
    history = Folder(out / "lab").history()
    assert [record["epoch"] for record in history] == [0, 1, 2]
    assert " ".join(f"{record['alignment']:.0%}" for record in history) in " ".join(summary.split())
    assert shlex.split(summary.rpartition(": ")[2]) == ["vitrail", "serve", "--models", str(out)]
    assert [path.read_bytes()[1:4] for path in out.glob("*.png")] == [b"PNG"] * 3
    assert len((out / "train.tsv").read_text().splitlines()) == 100
    assert (out / "notes.txt").read_text() == "mine"

    finished = contents(out)
    with pytest.raises(VitrailError, match="already has lab, lab-fixed"):
        Lab(out)
    assert contents(out) == finished


@pytest.mark.parametrize("mine", ["train.tsv", "length.png", "lab/essay.txt", "lab-fixed/essay.txt", "lab", "."])
def test_a_file_in_the_way_is_kept(tmp_path, mine):
    path = tmp_path / "out" / mine
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")
    with pytest.raises(VitrailError, match="another --out"):
        Lab(tmp_path / "out")
    assert contents(tmp_path) == {path: b"mine"}


def test_a_users_own_model_or_run_is_kept(tmp_path):
    save_random_model(tmp_path / "model/lab-fixed", "rnnsearch")
    assert not prepare(tmp_path / "run/lab", {}, listener=CtrlC()).go()
    before = contents(tmp_path)
    for out in ("model", "run"):
        with pytest.raises(VitrailError, match="another --out"):
            Lab(tmp_path / out)
    assert contents(tmp_path) == before


def test_a_file_that_appears_during_the_run_is_kept_and_so_is_the_run(small, tmp_path):
    experiment = Lab(tmp_path, epochs=1)
    assert experiment.prepare(Listener()).go()
    (tmp_path / "test.tsv").write_text("mine")
    with pytest.raises(VitrailError, match=r"already has test\.tsv"):
        experiment.conclude()
    assert (tmp_path / "test.tsv").read_text() == "mine"
    assert (tmp_path / "lab" / STATE).exists()


def test_whole_words_suit_only_a_network_with_two_vocabularies():
    assert resolve({"preset": "rnnsearch", "text_form": "words"}).augment == 0
    for preset in ("default", "transformer"):
        with pytest.raises(VitrailError, match="vocabular"):
            resolve({"preset": preset, "text_form": "words"})
