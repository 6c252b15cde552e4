"""Imported models, held to `transformers`; their vocabularies; and what cannot be imported."""

import json
import os
import shutil
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from tests.foreign import PREFIX, save_marian, save_t5
from tests.support import toy_pairs, vitrail
from vitrail.model import Translator
from vitrail.model.corpora.corpus import Corpus
from vitrail.model.errors import VitrailError
from vitrail.model.importing.importer import import_model
from vitrail.model.text.vocabulary import END, PLACEHOLDERS, SPECIALS, START, UNKNOWN
from vitrail.model.training.run import Listener
from vitrail.model.training.train import Training

EN_FR = ("en", "fr")
TEXTS = ["red cat", "The sun, 12 birds and a green fish in the snow: Zoé!"]


def assert_same_as_transformers(translator, theirs, tokeniser, text, prefix):
    """The same source tokens, the same logits at every step, and the same greedy choices."""
    [sentence] = translator.trace(text, points=["output.logits"], precision="float32", bare=True).sentences
    tokens, start = translator.model.blueprint.target.tokens, theirs.config.decoder_start_token_id
    rows = np.array(tokeniser.convert_tokens_to_ids(tokens))
    rows[START] = start
    source = tokeniser(prefix + text, return_tensors="pt").input_ids
    ids = [*translator.model.blueprint.design.prefix, *(token.id for token in sentence.source_tokens)]
    assert rows[ids].tolist() == source[0].tolist()

    written = rows[[token.id for token in sentence.target_tokens]].tolist()
    never = {"suppress_tokens": [start], "begin_suppress_tokens": [int(rows[END])]}  # as in our search
    with torch.no_grad():
        greedy = theirs.generate(
            source, num_beams=1, do_sample=False, max_new_tokens=len(written), use_cache=False, **never
        )
        logits = theirs(source, decoder_input_ids=greedy[:, :-1], use_cache=False).logits[0].numpy()
    assert written == greedy[0, 1:].tolist()
    assert abs(sentence["output.logits"][:, START:] - logits[:, rows[START:]]).max() < 1e-3
    ours = [token.logprob for token in sentence.target_tokens]
    np.testing.assert_allclose(ours, torch.tensor(logits).log_softmax(-1)[range(len(ours)), written], atol=1e-3)


@pytest.mark.parametrize(("kind", "prefix"), [("t5", PREFIX), ("gated", PREFIX), ("marian", "")])
@pytest.mark.parametrize("text", TEXTS)
def test_float32_agrees_with_transformers(foreign, imported, kind, prefix, text):
    assert_same_as_transformers(Translator.load(imported / kind), *foreign[kind][1:], text, prefix)


def test_real_t5_small_agrees_with_transformers_and_copies_placeholders(tmp_path):
    name = "google-t5/t5-small"
    try:
        huggingface_hub.model_info(name)
    except Exception:
        pytest.skip("needs the Hugging Face hub")
    folder = import_model(name, tmp_path / "t5", languages=EN_FR)
    translator, origin = Translator.load(folder.path), folder.config().origin
    assert (origin.name, len(origin.revision), origin.licence) == (name, 40, "apache-2.0")
    theirs = (
        transformers.T5ForConditionalGeneration.from_pretrained(name),
        transformers.T5Tokenizer.from_pretrained(name),
    )
    for text in ("My heart is naive.", "The committee approved the budget after a long debate on Tuesday."):
        assert_same_as_transformers(translator, *theirs, text, "translate English to French: ")

    result = translator.translate("Write to a@b.org about the ZX1 at https://a.org/{x}.", precision="float32")
    assert all(part in result.translation for part in ("a@b.org", "ZX1", "https://a.org/{x}"))
    assert result.sentences[0].repairs == []
    found = translator.align("a red car", "une voiture rouge", precision="float32")
    assert found.links == [(0, 0), (1, 2), (2, 1)]
    why = translator.attribute("The old bridge was closed.", 3, method="integrated_gradients")
    assert why.attribution.sum() + why.target_attribution.sum() == pytest.approx(why.score - why.baseline, rel=0.05)


def test_the_command_writes_a_folder_that_needs_neither_the_hub_nor_transformers(foreign, tmp_path):
    done = vitrail("import", foreign["t5"][0], "--languages=EN, fr", "--storage=float16", "--out", tmp_path / "m")
    assert done.returncode == 0 and "vitrail serve" in done.stderr
    assert "Licence: apache-2.0" in (tmp_path / "m/README.md").read_text()
    script = """
import sys
from vitrail.model import Translator
assert Translator.load(sys.argv[1]).translate("red cat", precision="float32").sentences
assert not {"transformers", "huggingface_hub"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "m"], check=True)


def test_no_network_is_named_and_leaves_nothing(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "cache")}
    done = vitrail("import", "google-t5/t5-small", "--out", tmp_path / "models/m", env=offline)
    assert done.returncode == 1 and "could not be downloaded" in done.stderr and "Traceback" not in done.stderr
    assert not (tmp_path / "models").exists()


def configured(**changes):
    def change(folder):
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | changes))

    return change


class Mkdir:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize(
    ("kind", "change", "languages", "cause"),
    [
        ("t5", configured(model_type="bart"), EN_FR, "architecture 'bart'"),
        ("t5", configured(), None, "translates en,de and en,fr: choose"),
        ("t5", configured(), ("fr", "en"), "does not translate fr,en"),
        ("t5", configured(), ("english", ""), "two codes"),
        ("t5", configured(task_specific_params=None), EN_FR, "--prefix"),
        ("t5", configured(feed_forward_proj="mish"), EN_FR, "activation 'mish'"),
        ("t5", configured(d_ff=5), EN_FR, r"wi.weight is \[37, 22\]"),
        ("t5", configured(num_layers=1), EN_FR, "more layers"),
        ("t5", lambda folder: (folder / "spiece.model").unlink(), EN_FR, "no spiece.model"),
        ("t5", lambda folder: (folder / "model.safetensors").unlink(), EN_FR, "no model.safetensors"),
        ("t5", lambda folder: (folder / "model.safetensors").write_text("version"), EN_FR, "unusable model.safet"),
        ("t5", lambda folder: (folder / "config.json").write_text("{"), EN_FR, "unusable config.json"),
        ("marian", configured(), ("fr", "en"), "only en,fr"),
        ("marian", configured(share_encoder_decoder_embeddings=False), None, "a vocabulary for each language"),
        ("marian", lambda folder: torch.save(Mkdir(folder / "ran"), folder / "pytorch_model.bin"), None, "not plain"),
    ],
)
def test_what_cannot_be_imported_is_refused_with_its_cause(foreign, tmp_path, kind, change, languages, cause):
    source = shutil.copytree(foreign[kind][0], tmp_path / "source")
    change(source)
    with pytest.raises(VitrailError, match=cause):
        import_model(str(source), tmp_path / "out", languages=languages)
    assert not (tmp_path / "out").exists() and not (source / "ran").exists()


def test_only_a_model_of_ours_is_overwritten_and_only_if_asked(foreign, imported, tmp_path):
    source, out = shutil.copytree(foreign["marian"][0], tmp_path / "source"), tmp_path / "out"
    shutil.copytree(imported / "t5", out)
    with pytest.raises(VitrailError, match="--overwrite"):
        import_model(str(source), out)
    assert import_model(str(source), out, overwrite=True).config().origin.name == "source"
    before = {file.name: file.read_bytes() for file in source.iterdir()}
    with pytest.raises(VitrailError):
        import_model(str(source), source, overwrite=True)
    assert {file.name: file.read_bytes() for file in source.iterdir()} == before


def test_the_pair_is_asked_for_by_a_marian_tag_or_by_the_callers_prefix(tmp_path):
    theirs = save_marian(tmp_path / "many", tags=[">>fra<<", ">>spa<<"])
    folder = import_model(str(tmp_path / "many"), tmp_path / "es", languages=("en", "es"))
    assert folder.blueprint().prefix == [">>spa<<"]
    assert_same_as_transformers(Translator.load(folder.path), *theirs, "red cat", ">>spa<<")
    with pytest.raises(VitrailError, match="no tag for de"):
        import_model(str(tmp_path / "many"), tmp_path / "de", languages=("en", "de"))

    theirs = save_t5(tmp_path / "t5")
    folder = import_model(str(tmp_path / "t5"), tmp_path / "xx", languages=("fr", "xx"), prefix="into xx: ")
    assert_same_as_transformers(Translator.load(folder.path), *theirs, "red cat", "into xx: ")


@pytest.fixture(scope="module", params=["t5", "marian"])
def pieces(request, imported):
    return Translator.load(imported / request.param).model.blueprint.source


WORDS = st.lists(st.sampled_from(["red", "Z", "X", "ZX", "0", "1", "8", "9", ".", *PLACEHOLDERS[::3]]), min_size=1)


@given(words=st.lists(WORDS.map("".join), min_size=1, max_size=4))
def test_placeholders_and_their_spellings_in_the_text_come_back_apart(pieces, words):
    text = " ".join(words)
    ids = pieces.encode(text)
    assert (pieces.decode(ids), pieces.cannot_spell(text)) == (text, [])
    covered = {place for span in pieces.spans(ids, text) for place in range(*span)}
    assert covered == {place for place, char in enumerate(text) if char != " "}


def test_what_cannot_be_spelt_is_reported_and_written_as_one_mark(pieces, translator):
    text = f"cœur {{}} 5 m² red {PLACEHOLDERS[0]}"
    ids = pieces.encode(text)
    assert pieces.tokens[:4] == list(SPECIALS)
    assert [text[slice(*span)] for span in pieces.cannot_spell(text)] == ["œ", "{}", "²"]
    assert pieces.decode(ids) == f"c\ufffdur \ufffd 5 m2 red {PLACEHOLDERS[0]}"
    assert pieces.encode(pieces.decode(ids)) == ids
    spelt = [text[slice(*span)] for span in pieces.spans(ids, text)]
    assert [part for part, token in zip(spelt, ids, strict=True) if token == UNKNOWN] == ["œ", "{}"]
    assert spelt[-1] == PLACEHOLDERS[0]
    assert translator.model.blueprint.source.cannot_spell(text) == []


@pytest.mark.parametrize("beam", [1, 2])
def test_an_imported_network_may_write_the_unknown_token(imported, beam):
    translator = Translator.load(imported / "marian")
    translator.model.reference().network.decoder.output.bias.data[UNKNOWN] = 50
    [sentence] = translator.translate("red", precision="float32", bare=True, beam=beam).sentences
    assert sentence.target_tokens[0].id == UNKNOWN


@pytest.mark.parametrize("kind", ["t5", "marian"])
def test_fine_tuning_improves_an_imported_model_and_keeps_its_origin(imported, tmp_path, kind):
    settings = {"steps": 20, "learning_rate": 0.03, "keep": "last"}
    training = Training(tmp_path / "tuned", settings, init=imported / kind)
    assert training.prepare([Corpus("toy", toy_pairs(60))], None, Listener()).go()
    tuned, start = (Translator.load(path).model for path in (tmp_path / "tuned", imported / kind))
    history = tuned.folder.history()
    assert history[-1]["dev_loss"] < 0.8 * history[0]["dev_loss"]
    assert tuned.config == start.config and "## Origin" in tuned.folder.card()
