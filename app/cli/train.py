"""vitrail train"""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option


def train(
    corpora: Annotated[
        list[str],
        Argument(
            metavar="CORPUS...",
            help="A TSV, CSV, JSON Lines or TMX file, two files as a.en,a.fr, or 'tatoeba'. Add :3 to repeat one.",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to make.")],
    preset: Annotated[
        str | None, Option(help="default, rnnsearch, rnnencdec, tutorial-attention, tutorial-plain or transformer.")
    ] = None,
    languages: Annotated[str | None, Option(metavar="SOURCE,TARGET", help="By default en,fr.")] = None,
    dev: Annotated[str | None, Option(metavar="CORPUS", help="Without it, some pairs are held out.")] = None,
    init: Annotated[str | None, Option(metavar="MODEL", help="Fine-tune this model.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint in DIR.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in DIR, once the run finishes.")] = False,
    twin: Annotated[bool, Option("--twin", help="Also train a twin without attention, in DIR-fixed.")] = False,
    epochs: Annotated[int | None, Option(metavar="N")] = None,
    steps: Annotated[int | None, Option(metavar="N")] = None,
    seed: Annotated[int | None, Option(metavar="N")] = None,
    snapshots: Annotated[str | None, Option(metavar="1,5,20", help="Epochs to keep as NAME@EPOCH.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML.")] = None,
    assignments: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting, such as architecture.state_size=64.")
    ] = None,
) -> None:
    """Train a model, sized to the corpus unless you say otherwise. Ctrl-C saves."""
    from vitrail.app.cli.progress import TrainingDisplay
    from vitrail.model.corpora.reading import open_corpus
    from vitrail.model.machine import flush_denormals, keep_freed_memory, use_cpus
    from vitrail.model.training.recipe import read_settings
    from vitrail.model.training.train import Training

    flags: dict[str, Any] = {"preset": preset, "twin": twin or None, "epochs": epochs, "steps": steps, "seed": seed}
    flags["languages"] = languages and [code.strip().lower() for code in languages.split(",")]
    flags["snapshots"] = snapshots and snapshots.split(",")
    settings = read_settings(config, assignments or []) | {k: v for k, v in flags.items() if v is not None}

    keep_freed_memory(all_of_it=True)
    flush_denormals()
    training = Training(out, settings, init=init, resume=resume, overwrite=overwrite)
    pair = training.recipe.languages
    with training.releasing_on_failure(), TrainingDisplay(quiet=not training.hardware.leads) as display:
        opened = [open_corpus(corpus, pair) for corpus in corpora]
        display.note("Reading and tokenising...")
        run = training.prepare(opened, open_corpus(dev, pair) if dev else None, display)
        use_cpus(run.recipe.batch_tokens * run.recipe.full_architecture().state_size)
        display.introduce(run)
        finished = run.go()
        display.conclude(run, finished=finished)
    training.hardware.close()
    if not finished:
        raise typer.Exit(130)
