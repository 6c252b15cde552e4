import os

import hypothesis
import pytest

from tests.support import save_random_model, toy_pairs, vitrail, write_pairs
from tools.server import serving
from vitrail.model import Translator
from vitrail.model.network.architecture import PRESETS

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_configure(config):
    """Compiled graphs last from one run to the next, and stay out of the user's own cache."""
    os.environ["XDG_CACHE_HOME"] = str(config.rootpath / ".pytest_cache")


@pytest.fixture(scope="session")
def translator():
    return Translator.load("en-fr")


@pytest.fixture(scope="session")
def french(translator):
    """Tests of plumbing expect what the library gives, whatever that is."""
    return lambda text, **options: translator.translate(text, **options).translation


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """A user's folder of models: an untrained one for each preset, and a toy language trained by the command."""
    folder = tmp_path_factory.mktemp("models")
    for preset in PRESETS:
        save_random_model(folder / f"random-{preset}", preset)
    save_random_model(folder / "random-default-fixed", "default", attention=False)

    corpus = write_pairs(tmp_path_factory.mktemp("corpus") / "toy.tsv", toy_pairs(1500))
    sizes = {"embedding_size": 32, "encoder_size": 32, "state_size": 64, "attention_size": 32}
    settings = [f"--set=architecture.{name}={size}" for name, size in sizes.items()]
    options = [
        "--languages=en,xx",
        "--epochs=16",
        "--snapshots=1,4",
        "--twin",
        "--set=dropout=0.1",
        "--set=learning_rate=0.008",
    ]
    done = vitrail("train", corpus, "--out", folder / "toy", *options, *settings)
    assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="session")
def server(models):
    with serving("--models", models) as running:
        yield running


@pytest.fixture(scope="session")
def client(server):
    return server.client


@pytest.fixture(scope="session")
def post(client):
    def post(route, **body):
        reply = client.post(route, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    return post


@pytest.fixture(scope="session")
def foreign(tmp_path_factory):
    """Each kind's folder as `transformers` saves it, with its model and its tokeniser."""
    from tests.foreign import save_marian, save_t5

    folder = tmp_path_factory.mktemp("foreign")
    makers = {"t5": save_t5, "gated": lambda path: save_t5(path, gated=True), "marian": save_marian}
    return {kind: (folder / kind, *make(folder / kind)) for kind, make in makers.items()}


@pytest.fixture(scope="session")
def imported(foreign, tmp_path_factory):
    from vitrail.model.importing.importer import import_model

    folder = tmp_path_factory.mktemp("imported")
    for kind, (path, *_) in foreign.items():
        import_model(str(path), folder / kind, languages=("en", "fr"))
    return folder
