"""vitrail notebooks"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option


def notebooks(out: Annotated[Path, Option(metavar="DIR", help="A notebook that is already there is kept.")]) -> None:
    """Write three notebooks of exercises, and their solutions: a GRU, attention and the bottleneck."""
    from vitrail.model.teaching.notebooks import write_notebooks

    for path, is_new in write_notebooks(out).items():
        print(f"Wrote {path}" if is_new else f"Kept {path}, which was already there")
    print(f"Open them with: pip install jupyterlab && jupyter lab {shlex.quote(str(out))}")
