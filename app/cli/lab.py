"""vitrail lab"""

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

if TYPE_CHECKING:
    from vitrail.model.teaching.lab import Findings


def lab(
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the corpus, the models and the figures.")],
    seed: Annotated[int, Option(metavar="N", help="Chooses the sentences to train on, and the first weights.")] = 1,
    epochs: Annotated[int | None, Option(metavar="N", help="By default 16.")] = None,
) -> None:
    """Watch attention being learnt, and a fixed vector fail. It takes a few minutes, and downloads nothing."""
    try:
        findings = _run(out, seed, epochs)
    except KeyboardInterrupt:  # before or after training, which stops by itself
        findings = None
    if findings is None:
        print("Stopped. Run the same command to go on.", file=sys.stderr)
        raise typer.Exit(130)
    print(_summary(findings, out))


def _run(out: Path, seed: int, epochs: int | None) -> Findings | None:
    from vitrail.app.cli.progress import TrainingDisplay
    from vitrail.model.machine import flush_denormals, keep_freed_memory, use_cpus
    from vitrail.model.teaching.lab import Lab

    keep_freed_memory(all_of_it=True)
    flush_denormals()
    with TrainingDisplay(quiet=False) as display:
        experiment = Lab(out, seed=seed, epochs=epochs)
        display.note(f"Going on with the lab in {out}." if experiment.is_resumed else "Generated the corpus.")
        run = experiment.prepare(display)
        use_cpus(run.recipe.batch_tokens * run.recipe.full_architecture().state_size)
        display.introduce(run)
        if not run.go():
            return None
    display.note("Scoring and drawing...")
    return experiment.conclude()


def _summary(findings: Findings, out: Path) -> str:
    from vitrail.model.teaching.corpus import SAMPLES

    def row(label: str, cells: list[object]) -> str:
        return f"  {label:<14}" + "".join(f"{cell:>7}" for cell in cells)

    history, reports = findings.histories[0], findings.reports
    records = [*history[:-1][:5], history[-1]]
    lines = [
        "\n1. Attention learns to align. The share of it that is on the right English word, on the dev set:",
        row("epoch", [record["epoch"] for record in records]),
        row(reports[0]["model"], [f"{record['alignment']:.0%}" for record in records]),
        "\n2. One fixed vector fails as sentences grow. BLEU on the test set:",
        row("English words", [group["words"] for group in reports[0]["by_length"]]),
        *(row(each["model"], [f"{group['bleu']:.1f}" for group in each["by_length"]]) for each in reports),
        f"\n  {'English':<11}{SAMPLES[-1]}",
        *(
            f"  {report['model']:<11}{own[-1]['samples'][-1]['translation']}"
            for report, own in zip(reports, findings.histories, strict=True)
        ),
        f"\nFigures: {', '.join(map(str, findings.figures))}",
        f"Explore the pair in the page's Training view: vitrail serve --models {shlex.quote(str(out))}",
    ]
    return "\n".join(lines)
