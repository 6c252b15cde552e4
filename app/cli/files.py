"""A file through `vitrail translate`: with progress, and written whole or not at all."""

import sys
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from vitrail.model.errors import InputError
from vitrail.model.formats.registry import Format, read_document, read_text, with_mark_of
from vitrail.model.memory.memory import Memory
from vitrail.model.pipeline.documents import TranslatedFile
from vitrail.model.pipeline.options import Options
from vitrail.model.pipeline.translator import Translator
from vitrail.model.store.folder import Folder


def translate_content(
    translator: Translator, content: bytes, name: str, format: Format, options: Options, memory: Memory | None
) -> tuple[bytes, TranslatedFile]:
    document = read_document(read_text(content, name), name, format, translator.model.config.languages)
    columns = TextColumn("Sentences"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), disable=not sys.stderr.isatty(), transient=True) as progress:
        task = progress.add_task("", total=None)
        job = translator.start_document(
            document,
            options,
            memory=memory,
            advance=lambda count, total: progress.update(task, advance=count, total=total),
        )
        result = job.result()
    if result.left_out:
        lines = ", ".join(map(str, result.left_out))
        print(f"vitrail: left as it was, since its translation would break the file: line {lines}.", file=sys.stderr)
    return with_mark_of(content, result.text), result


def check_output(path: Path, option: str) -> None:
    """Before the work, so that none is wasted."""
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"{option} needs a file in a folder that exists, not {path}.")


def write_output(path: Path | None, content: bytes) -> None:
    if path is None:
        sys.stdout.buffer.write(content)
    elif path.exists() and not path.is_file():  # a pipe or a device
        path.write_bytes(content)
    else:
        Folder(path.resolve().parent).update({path.resolve().name: content})
