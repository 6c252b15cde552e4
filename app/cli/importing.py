"""vitrail import"""

import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option


def import_(
    source: Annotated[str, Argument(metavar="SOURCE", help="A name on the Hugging Face hub, or a local folder.")],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to make.")],
    languages: Annotated[
        str | None, Option(metavar="SOURCE,TARGET", help="Needed if the model has several pairs.")
    ] = None,
    prefix: Annotated[
        str | None, Option(metavar="TEXT", help="What asks the model for this pair, if its own files do not say.")
    ] = None,
    revision: Annotated[str | None, Option(metavar="NAME", help="A branch, tag or commit on the hub.")] = None,
    storage: Annotated[Literal["float32", "float16"], Option(help="Float16 halves the folder.")] = "float32",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in DIR.")] = False,
) -> None:
    """Make a model folder from a T5 or Marian model."""
    from vitrail.model.importing.importer import import_model

    first, _, second = (part.strip().lower() for part in (languages or "").partition(","))
    note = partial(print, file=sys.stderr)
    folder = import_model(
        source,
        out,
        languages=None if languages is None else (first, second),
        prefix=prefix,
        revision=revision,
        storage=storage,
        overwrite=overwrite,
        note=note,
    )
    note(f"Saved {folder.path}. Serve it with: vitrail serve --models {shlex.quote(str(folder.path.parent))}")
