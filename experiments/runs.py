"""What the experiments share: their options, and training that picks up where it stopped."""

import argparse
import shutil
from pathlib import Path

from vitrail.model.corpora.corpus import Corpus
from vitrail.model.machine import keep_freed_memory, use_cpus
from vitrail.model.store.folder import CARD, STATE, Folder, Json
from vitrail.model.training.card import with_notes
from vitrail.model.training.run import Listener
from vitrail.model.training.train import Training

ROOT = Path(__file__).parent.parent
FIGURES = ROOT / "docs" / "figures"
TATOEBA_CREDIT = "Tatoeba's contributors (tatoeba.org, CC BY 2.0 FR), by way of manythings.org/anki"


def options(description: str | None, *, quick: str | None = None) -> argparse.Namespace:
    """`quick` describes the experiment's quick form, if it has one."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="the data folder of docs/experiments.md")
    parser.add_argument("--runs", type=Path, default=ROOT / "runs", help="where models are trained")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--ship", action="store_true", help="also replace the models in artifacts/")
    if quick:
        form.add_argument("--quick", action="store_true", help=quick)
    return parser.parse_args()


class _Printer(Listener):
    def evaluated(self, name: str, record: Json) -> None:
        print(name, {key: value for key, value in record.items() if key != "samples"}, flush=True)


def train(out: Path, corpora: list[Corpus], dev: Corpus, settings: Json) -> Folder:
    keep_freed_memory(all_of_it=True)
    training = Training(out, settings, resume=(out / STATE).exists())
    run = training.prepare(corpora, dev, _Printer())
    use_cpus(run.recipe.batch_tokens * run.recipe.full_architecture().state_size)
    if not run.go():
        raise SystemExit("Stopped and saved. Run the same command to go on.")
    return Folder(out)


def ship(folder: Folder, notes: str) -> None:
    """Copy a model into artifacts/, without its training state, and add notes to its card."""
    shipped = ROOT / "artifacts" / folder.name
    shutil.rmtree(shipped, ignore_errors=True)
    shutil.copytree(folder.path, shipped, ignore=shutil.ignore_patterns(STATE, ".*"))
    Folder(shipped).update({CARD: with_notes(folder.card(), notes).encode()})
