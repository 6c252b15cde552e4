"""vitrail trace"""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vitrail.app.cli.options import BareOption, BeamOption, MemoryOption, ModelOption, PrecisionOption, load
from vitrail.model.errors import InputError
from vitrail.model.network.points import ATTENTION
from vitrail.model.store.inputs import protect

_STORY = ("*.embedding", "*state", "encoder.annotations", "attention.*", "decoder.*cell.input")


def trace(
    text: Annotated[str, Argument()],
    model: ModelOption = "en-fr",
    beam: BeamOption = 1,
    target: Annotated[str | None, Option(metavar="TEXT", help="Force this translation, and score it.")] = None,
    points: Annotated[str | None, Option(help="Names or globs, with commas between; '*' is everything.")] = None,
    memory: MemoryOption = None,
    bare: BareOption = False,
    precision: PrecisionOption = None,
    as_json: Annotated[bool, Option("--json", help="Print what GET /trace returns.")] = False,
    svg: Annotated[Path | None, Option(metavar="FILE", help="Save the attention heat map.")] = None,
) -> None:
    """Print a translation stage by stage, with shapes and values."""
    from fnmatch import filter as matching

    from vitrail.app.cli.trace_story import tell_trace

    if svg and svg.suffix.lower() not in (".svg", ""):  # /dev/stdout has no suffix
        raise InputError(f"--svg writes SVG, so it needs a file that ends in .svg, not {svg.suffix}.")
    translator = load(model)
    protect(translator.model.folder.files(), outputs=[svg])
    if svg and not translator.model.config.architecture.has_attention:
        raise InputError(f"Model '{translator.name}' has no attention, so there is no heat map for --svg.")
    story = [pattern for pattern in _STORY if matching(translator.model.points, pattern)]
    if ATTENTION in translator.model.points:
        story += translator.model.points[ATTENTION].inputs  # of a Transformer, the heads that it averages
    chosen = [name.strip() for name in points.split(",")] if points else None if as_json else story
    result = translator.trace(
        text, beam=beam, target=target, points=chosen, precision=precision, memory=memory, bare=bare
    )
    if svg:
        svg.write_text(result.heat_map(text), encoding="utf-8")
    if as_json:
        sys.stdout.buffer.write(result.to_json() + b"\n")
    else:
        tell_trace(text, result, translator.model.points_with_memory, translator.model.blueprint.prefix)
