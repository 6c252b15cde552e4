"""vitrail translate"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from vitrail.app.cli.options import BareOption, BeamOption, DeviceOption, ModelOption, PrecisionOption, load

if TYPE_CHECKING:
    from vitrail.model.pipeline.results import Translation


def translate(
    text: Annotated[str | None, Argument(help="Without it, each line of stdin gives one line of stdout.")] = None,
    model: ModelOption = "en-fr",
    beam: BeamOption = 1,
    precision: PrecisionOption = None,
    markup: Annotated[Literal["text", "html"], Option("--format", help="HTML on stdin is read as a whole.")] = "text",
    glossary: Annotated[Path | None, Option(help="A CSV or TSV of terms and their translations.")] = None,
    bare: BareOption = False,
    device: DeviceOption = "cpu",
) -> None:
    """Translate TEXT, or stdin."""
    from vitrail.app.cli.streaming import check_streams, stream
    from vitrail.model.checking import checked
    from vitrail.model.corpora.files import decode_lines
    from vitrail.model.corpora.reading import read_glossary
    from vitrail.model.pipeline.options import Options
    from vitrail.model.text.layout import blocks

    translator = load(model, device)
    terms = read_glossary(glossary, translator.model.config.languages) if glossary else {}
    options = checked(
        Options,
        {"beam": beam, "precision": precision, "format": markup, "glossary": terms, "bare": bare, "include": []},
    )
    if text is None and markup == "text":
        return stream(lambda lines, _: translator.start(lines, options), _render, None if bare else blocks)
    if text is None:
        check_streams()
    whole = "".join(decode_lines(sys.stdin.buffer, "stdin")) if text is None else f"{text}\n"
    sys.stdout.buffer.write(_render(translator.start([whole], options).result()[0]).encode())
    return None


def _render(result: "Translation") -> str:
    if result.truncated:
        print("vitrail: a translation reached its length limit and was cut.", file=sys.stderr)
    return result.translation
