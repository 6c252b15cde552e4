"""vitrail trace"""

import sys
from fnmatch import filter as matching
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from vitrail.app.cli.options import BareOption, BeamOption, MemoryOption, PrecisionOption, load
from vitrail.model.errors import InputError
from vitrail.model.inspection.drawn import kind_of
from vitrail.model.network.points import ATTENTION
from vitrail.model.store.inputs import protect

if TYPE_CHECKING:
    from vitrail.model.pipeline.translator import Translator

_STORY = ("*.embedding", "*state", "encoder.annotations", "attention.*", "decoder.*cell.input")


def trace(
    text: Annotated[str, Argument()],
    models: Annotated[
        list[str] | None,
        Option(
            "--model",
            metavar="MODEL",
            help="A name, a folder or NAME@EPOCH. Repeat it to compare.",
            show_default="en-fr",
        ),
    ] = None,
    beam: BeamOption = 1,
    target: Annotated[str | None, Option(metavar="TEXT", help="Force this translation, and score it.")] = None,
    points: Annotated[str | None, Option(help="Names or globs, with commas between; '*' is everything.")] = None,
    memory: MemoryOption = None,
    bare: BareOption = False,
    precision: PrecisionOption = None,
    as_json: Annotated[bool, Option("--json", help="Print what GET /trace returns.")] = False,
    html: Annotated[Path | None, Option(metavar="FILE", help="Save the trace as a page that needs no server.")] = None,
    figure: Annotated[Path | None, Option(metavar="FILE", help="Save the heat map as .svg, .png or .pdf.")] = None,
    pieces: Annotated[bool, Option("--pieces", help="Draw the figure in the network's pieces, not in words.")] = False,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Print the stages, and save the pieces' heat map.")] = None,
) -> None:
    """Print a translation stage by stage, with shapes and values; or save it as a page or a figure."""
    from vitrail.app.cli.printing import Printer
    from vitrail.app.cli.trace_story import tell_trace

    models = models or ["en-fr"]
    if figure:
        kind_of(figure)
    if svg and svg.suffix.lower() not in (".svg", ""):  # /dev/stdout has no suffix
        raise InputError(f"--svg writes SVG, so it needs a file that ends in .svg, not {svg.suffix}; or use --figure.")
    if len(models) > 1 and (html or svg):
        raise InputError(f"{'--html' if html else '--svg'} takes one model; --figure sets several side by side.")
    translators = [load(model) for model in models]
    for translator in translators:
        protect([*translator.model.folder.files(), Path(memory) if memory else None], outputs=[svg, html, figure])
        if (svg or figure) and not translator.model.config.architecture.has_attention:
            raise InputError(f"Model '{translator.name}' has no attention, so it has no heat map.")

    def chosen(translator: Translator) -> list[str] | None:
        if points:
            return [name.strip() for name in points.split(",")]
        return _for_the_page(translator) if html else None if as_json else [] if figure else _for_the_story(translator)

    results = [
        each.trace(text, beam=beam, target=target, points=chosen(each), precision=precision, memory=memory, bare=bare)
        for each in translators
    ]
    if svg:
        svg.write_text(results[0].heat_map(), encoding="utf-8")
    if html:
        html.write_text(results[0].to_html(), encoding="utf-8")
    if figure:
        results[0].save(figure, *results[1:], pieces=pieces)
    for result, translator in zip(results, translators, strict=True):
        if as_json:
            sys.stdout.buffer.write(result.to_json() + b"\n")
        elif html or figure:
            Printer().line(f"{result.model}: {result.translation}")
        else:
            tell_trace(text, result, translator.model.points_with_memory, translator.model.blueprint.prefix)


def _for_the_story(translator: Translator) -> list[str]:
    points = translator.model.points
    heads = points[ATTENTION].inputs if ATTENTION in points else ()  # those that a Transformer's attention averages
    return [*(pattern for pattern in _STORY if matching(points, pattern)), *heads]


def _for_the_page(translator: Translator) -> list[str]:
    from vitrail.model.inspection.standalone import drawn_points

    return drawn_points(translator.model.blueprint)
