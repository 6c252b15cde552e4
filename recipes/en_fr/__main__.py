"""python -m recipes.en_fr --data FOLDER --work FOLDER. Run it again to go on from where it stopped."""

import io
import os
import subprocess
import sys
import tarfile
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from recipes.en_fr.mixture import mixture, read, write
from tools.server import VITRAIL
from vitrail.model.checkpoint import STATE, Folder
from vitrail.model.model import Model
from vitrail.model.speed.machine import cpu_count

MODELS = ("en-fr", "en-fr-fixed")
FIRST_STAGE = "e5594c8"  # the last commit whose models are the study networks

_HERE = Path(__file__).parent
_DEV_PAIRS = 400  # from each dev set


def main(data: Annotated[Path, typer.Option()], work: Path = Path("runs/en-fr-recipe")) -> None:
    """Continue the study networks on wider English, and leave both models in the work folder."""
    study = _first_stage(work)
    corpora = _prepare(data, work, study / MODELS[0])
    # The same seed gives both the same batches, as --twin would. Two processes use few cores better than one.
    environment = {"OMP_NUM_THREADS": str(max(1, cpu_count() // len(MODELS))), **os.environ}
    runs = []
    for name in MODELS:
        start = ["--resume"] if (work / name / STATE).exists() else ["--init", str(study / name)]
        options = ["--dev", work / "dev.tsv", "--config", _HERE / "training.toml", "--out", work / name]
        runs.append(subprocess.Popen([*VITRAIL, "train", *corpora, *start, *map(str, options)], env=environment))
    sys.exit(max(abs(run.wait()) for run in runs))


def _first_stage(work: Path) -> Path:
    folders = [f"artifacts/{name}" for name in MODELS]
    archive = subprocess.check_output(["git", "archive", FIRST_STAGE, *folders], cwd=_HERE.parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(work / "study", filter="data")
    return work / "study/artifacts"


def _prepare(data: Path, work: Path, study: Path) -> list[str]:
    """Write the corpora and the dev set; return the corpora as `vitrail train` takes them."""
    news = f"{data}/test/newstest2013.en,{data}/test/newstest2013.fr"
    sets = (list(read(news)), list(read(data / "test/tatoeba-dev.tsv")))
    write(work / "dev.tsv", (pair for pairs in sets for pair in islice(pairs, 0, None, len(pairs) // _DEV_PAIRS)))
    arguments = []
    for corpus in mixture(data, work, Model(Folder(study)).reader):
        file = work / "corpora" / f"{corpus.name}.tsv"
        write(file, corpus.pairs)
        arguments.append(f"{file}:{corpus.repeat}")
    return arguments


if __name__ == "__main__":
    typer.run(main)
