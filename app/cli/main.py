"""The `vitrail` command."""

import io
import os
import sys

import typer

from vitrail.app.cli import align, evaluate, importing, lab, notebooks, serve, trace, train, translate, walkthrough
from vitrail.model.errors import VitrailError

app = typer.Typer(
    help="A translator that you can see through.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    serve.serve,
    translate.translate,
    trace.trace,
    walkthrough.walkthrough,
    lab.lab,
    notebooks.notebooks,
    align.align,
    train.train,
    evaluate.evaluate,
):
    app.command()(command)
app.command("import")(importing.import_)


def main() -> None:
    """A user's mistake is one line on stderr, never a traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # whatever the locale, as stdin is read
    try:
        sys.exit(app(sys.argv[1:] or ["--help"], "vitrail", standalone_mode=False))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # the last flush would fail again
        sys.exit(1)
    except typer.TyperException as error:
        message, status = error.format_message(), 2
    except VitrailError as error:
        message, status = str(error), 1
    except OSError as error:
        message, status = f"{error.filename}: {error.strerror}." if error.filename else f"{error}.", 1
    print("vitrail:", *message.split(), file=sys.stderr)
    sys.exit(status)
