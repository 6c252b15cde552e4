"""make en-fr DATA=folder. Run it again to go on from where it stopped."""

from pathlib import Path
from typing import Annotated

import typer

from recipes.en_fr.drafts import Drafts
from recipes.en_fr.filters import HeldOut
from recipes.en_fr.mixture import Mixer
from recipes.en_fr.sources import dev_set
from recipes.en_fr.training import MODELS, train
from vitrail.model import Translator
from vitrail.model.store.folder import HISTORY, SHIPPED, WEIGHTS, Folder


def main(
    data: Annotated[Path, typer.Option(help="The data folder.")],
    cases: Annotated[
        list[Path], typer.Option(help="JSON lines whose `text` is never trained on.", default_factory=list)
    ],
    tokens: Annotated[int, typer.Option(min=100_000, help="About how many target tokens to train on.")] = 6_000_000,
    work: Path = Path("runs/en-fr-recipe"),
    *,
    ship: bool = False,
) -> None:
    """Continue en-fr and its twin on wider English. With --ship, the results replace those in artifacts/."""
    sets = [file for file in (data / "test").iterdir() if file.suffix in (".tsv", ".en", ".pairs")]
    drafts = Drafts(Translator.load(MODELS[0]), work / "drafts.json")
    vocabulary = Folder.find(MODELS[0]).blueprint().target
    train(Mixer(data, tokens, vocabulary, HeldOut(sets, cases), drafts).mixture(), dev_set(data), work)
    for name in MODELS if ship else ():
        Folder(SHIPPED / name).update({file: (work / name / file).read_bytes() for file in (WEIGHTS, HISTORY)})


if __name__ == "__main__":
    typer.run(main)
