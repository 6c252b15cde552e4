"""vitrail evaluate"""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from vitrail.app.cli.options import BareOption, BeamOption, DeviceOption, MemoryOption, PrecisionOption, load
from vitrail.app.cli.tables import write_rows
from vitrail.model.errors import CorpusError, InputError
from vitrail.model.store.inputs import is_same_file, protect

if TYPE_CHECKING:
    from vitrail.model.pipeline.translator import Translator

type Json = dict[str, Any]


def evaluate(
    corpus: Annotated[str, Argument(help="A file of pairs, or two files as a.en,a.fr.")],
    models: Annotated[
        list[str] | None, Option("--model", metavar="MODEL", help="Repeat it to compare models with the first.")
    ] = None,
    beam: BeamOption = 1,
    precision: PrecisionOption = None,
    bare: BareOption = False,
    memory: MemoryOption = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    segments: Annotated[
        Path | None, Option(metavar="FILE", help="Every sentence, worst first: .tsv, .csv or .jsonl.")
    ] = None,
    plot: Annotated[Path | None, Option(metavar="FILE", help="BLEU by length: .svg, .png or .pdf.")] = None,
    gold: Annotated[
        Path | None,
        Option(metavar="FILE", help="Score word alignment against these links; CORPUS has 'a ||| b' lines."),
    ] = None,
    save: Annotated[bool, Option("--save", help="Keep the scores in each model's folder.")] = False,
    device: DeviceOption = "cpu",
) -> None:
    """Score one model, or compare several."""
    from vitrail.model.corpora.reading import open_corpus
    from vitrail.model.evaluation import scores
    from vitrail.model.store.folder import EVALUATION

    for path in (segments, plot):
        if path and (gold or not path.parent.is_dir()):
            raise InputError(
                "--gold cannot go with --segments or --plot." if gold else f"There is no folder {path.parent}."
            )
    if memory and (gold or save):
        raise InputError("--memory cannot go with --gold or --save, which are about a model alone.")
    if plot and plot.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise InputError("--plot needs a file that ends in .svg, .png or .pdf.")
    if segments and plot and is_same_file(segments, plot):
        raise InputError("--segments and --plot cannot be the same file.")
    translators = [load(model, device) for model in models or ["en-fr"]]
    if save and any(translator.model.folder.epoch is not None for translator in translators):
        raise InputError("--save is for a model's own weights, not for a snapshot.")

    folders = [translator.model.folder for translator in translators]
    protect((path for folder in folders for path in folder.files()), outputs=(segments, plot))
    outputs = [segments, plot, *(folder.path / EVALUATION for folder in folders if save)]

    if gold:
        protect((Path(corpus), gold), outputs=outputs)
        name, reports = (
            Path(corpus).name,
            [_alignment_report(each, Path(corpus), gold, precision) for each in translators],
        )
    else:
        languages = {translator.model.config.languages for translator in translators}
        if len(languages) > 1:
            raise InputError("The models translate different languages, so one corpus cannot score them all.")
        opened, *remembered = (open_corpus(each, *languages) for each in filter(None, (corpus, memory)))
        protect((path for each in (opened, *remembered) for path in each.paths), outputs=outputs)
        name, pairs = opened.name, list(opened.pairs)
        if not any(all(map(str.strip, pair)) for pair in pairs):
            raise CorpusError(f"{name} has no pairs with text on both sides.")
        memories = [None, translators[0].open_memory(memory)] if memory else [None]
        options = {"beam": beam, "precision": precision, "bare": bare}
        systems = [scores.System.run(each, pairs, past, **options) for each in translators for past in memories]
        reports = scores.score(systems)
        if segments:
            rows = [row for system in systems for row in scores.segments(system)]
            write_rows(segments, list(rows[0]), rows)
        if plot:
            from vitrail.model.evaluation.plots import draw_by_length, figure

            with figure(plot) as [panel]:
                draw_by_length(panel, reports)

    print(json.dumps({"corpus": name, "results": reports}, indent=2) if as_json else _table(reports))
    for translator, report in zip(translators, reports, strict=True) if save else ():
        is_unusual = translator.model.precision(precision) != translator.model.precision(None)
        label = name + f", beam {beam}" * (beam > 1) + ", bare" * bare + f", {precision}" * is_unusual
        label = translator.model.folder.save_evaluation(label, report)
        print(f"Saved the scores of {translator.name} as '{label}'.", file=sys.stderr)


def _alignment_report(translator: Translator, pairs_path: Path, gold_path: Path, precision: Any) -> Json:
    from vitrail.model.evaluation.aer import alignment_scores, read_gold
    from vitrail.model.evaluation.scores import digest

    pairs, golds = read_gold(pairs_path, gold_path)
    links = [alignment.links for alignment in translator.start_aligning(pairs, precision).result()]
    about = {"model": translator.name, "revision": translator.model.weights.revision, "sentences": len(pairs)}
    about["test_set"] = digest([pairs, [(sorted(gold.sure), sorted(gold.possible)) for gold in golds]])
    return about | alignment_scores(links, golds)


def _table(reports: list[Json]) -> str:
    if "aer" in reports[0]:
        return "\n".join(
            f"{r['model']}: AER {r['aer']}  precision {r['precision']}  recall {r['recall']}" for r in reports
        )
    skipped = reports[0]["skipped"]
    lines = [f"Pairs that lack a source or a reference, and are not scored: {skipped:,}."] if skipped else []
    for report in reports:
        lines.append(f"{report['model']}: BLEU {report['bleu']:.2f}  chrF {report['chrf']:.2f}")
        lines.append(f"  {report['precision']}, beam {report['beam']}; references: {report['references']}")
        if "in_memory" in report:
            lines.append(
                f"  sources that are in the memory already: {report['in_memory']:,} of {report['sentences']:,}"
            )
        if test := report.get("paired_test"):
            lines.append(
                "  against {against}, by paired bootstrap: p = {bleu_p} (BLEU), {chrf_p} (chrF)".format(**test)
            )
        lines.append("  source words  sentences   BLEU  95% interval")
        lines += [
            f"  {group['words']:>12}  {group['sentences']:>9}  {group['bleu']:5.1f}  "
            f"{group['interval'][0]:.1f} to {group['interval'][1]:.1f}"
            for group in report["by_length"]
        ]
    signed = next((report["paired_test"] for report in reports if "paired_test" in report), reports[0])
    return "\n".join([*lines, f"BLEU|{signed['bleu_signature']}", f"chrF2|{signed['chrf_signature']}"])
