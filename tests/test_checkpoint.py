import json
import math
import shutil
from contextlib import nullcontext

import pytest

from tests.support import CASES, prepare, save_random_model, toy_pairs
from vitrail.model import Translator
from vitrail.model.errors import ModelError
from vitrail.model.store.folder import SHIPPED, Folder, folders_in


def edit_config(folder, change):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def zero_second_half(path):
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda f: (f / "config.json").unlink(), "no config.json"),
        (lambda f: (f / "model.safetensors").unlink(), "no model.safetensors"),
        (lambda f: (f / "target.words").unlink(), "no target.words"),
        (lambda f: cut(f / "config.json"), "unusable config.json"),
        (lambda f: cut(f / "model.safetensors"), "unusable model.safetensors"),
        (lambda f: (f / "model.safetensors").write_bytes(b""), "unusable model.safetensors"),
        (lambda f: zero_second_half(f / "model.safetensors"), "checksum is wrong"),
        (lambda f: (f / "aligner.json").write_text("[[1], [2]]"), "unusable aligner.json"),
        (lambda f: cut(f / "source.words"), "another vocabulary"),
        (lambda f: (f / "config.json").write_text("[]"), "unusable config.json"),
        (lambda f: edit_config(f, lambda c: c.update(format_version=2)), "format version 2"),
        (lambda f: edit_config(f, lambda c: c["architecture"].update(state_size=12)), "config.json implies"),
        (lambda f: edit_config(f, lambda c: c["architecture"].update(context="fixed")), "implies absent"),
        (lambda f: edit_config(f, lambda c: c.pop("languages")), "languages"),
    ],
)
def test_a_damaged_folder_is_refused_with_the_cause(tmp_path, damage, cause):
    folder = save_random_model(tmp_path / "model", "rnnsearch")
    damage(folder)
    with pytest.raises(ModelError, match=cause):
        Translator.load(folder)


@pytest.mark.parametrize("content", [b"", b"not a model", None])
def test_damaged_pieces_are_refused(tmp_path, content):
    folder = shutil.copytree(CASES / "format-1", tmp_path / "model")
    cut(folder / "pieces.model") if content is None else (folder / "pieces.model").write_bytes(content)
    with pytest.raises(ModelError, match=r"pieces\.model|another vocabulary"):
        Translator.load(folder)


@pytest.mark.parametrize("storage", ["float16", "float32"])
@pytest.mark.parametrize("value", [float("nan"), float("inf"), -float("inf"), -65504.0])
def test_only_weights_that_are_not_finite_are_refused(tmp_path, storage, value):
    folder = Folder(save_random_model(tmp_path / "model", "rnnsearch"))
    blueprint = folder.blueprint()
    tensors = folder.weights(blueprint).tensors
    tensors["bridge.weight"][3, 4] = value
    folder.update({"model.safetensors": blueprint.weights_file(tensors, storage)})
    with nullcontext() if math.isfinite(value) else pytest.raises(ModelError, match="not finite"):
        folder.weights(blueprint)


def test_a_damaged_snapshot_or_training_state_is_refused(tmp_path):
    prepare(tmp_path / "m", {"epochs": 1, "snapshots": [1]}).go()
    for name in ("snapshots/1.safetensors", "state.safetensors"):
        zero_second_half(tmp_path / "m" / name)
    for attempt in (lambda: Translator.load(tmp_path / "m@1"), lambda: prepare(tmp_path / "m", {}, resume=True)):
        with pytest.raises(ModelError, match="checksum is wrong"):
            attempt()


def test_unknown_names_and_snapshots_list_what_there_is():
    with pytest.raises(ModelError, match="en-fr, en-fr-fixed"):
        Translator.load("en-de")
    with pytest.raises(ModelError, match="it has 1, 10, 30"):
        Translator.load("tutorial-plain@2")


@pytest.mark.parametrize("name", folders_in(SHIPPED))
def test_every_shipped_model_has_a_card_with_credits(name):
    assert ("model-written grammar" if name.startswith("lab") else "CC BY 2.0 FR") in Folder.find(name).card()


def test_a_folder_of_format_1_opens_and_its_training_goes_on(tmp_path):
    """The fixture was saved by the first release and must never be saved again."""
    folder = shutil.copytree(CASES / "format-1", tmp_path / "model")
    assert Translator.load(folder).translate("red cat").translation == "nu ka"
    assert Translator.load(f"{folder}@1").translate("red cat").translation
    before = Folder(folder).history()
    assert prepare(folder, {"epochs": len(before) + 1}, pairs=toy_pairs(600), resume=True).go()
    *kept, added = Folder(folder).history()
    assert kept == before
    assert added["dev_loss"] < 1.5 * before[-1]["dev_loss"] + 0.05
