"""vitrail translate"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from vitrail.app.cli.options import (
    BareOption,
    BeamOption,
    DeviceOption,
    MemoryOption,
    ModelOption,
    PrecisionOption,
    load,
)
from vitrail.model.errors import InputError
from vitrail.model.machine import loading_for_good

if TYPE_CHECKING:
    from vitrail.model.pipeline.jobs import Job
    from vitrail.model.pipeline.results import Translation


def translate(
    text: Annotated[str | None, Argument(help="Without it, each line of stdin gives one line of stdout.")] = None,
    source: Annotated[Path | None, Option("--input", "-i", metavar="FILE", help="Translate this file.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write there, not to stdout.")] = None,
    model: ModelOption = "en-fr",
    beam: BeamOption = 1,
    precision: PrecisionOption = None,
    format: Annotated[
        Literal["text", "lines", "markdown", "html", "po", "xliff", "srt", "vtt"] | None,
        Option(help="By default, a file's suffix says. Only text is read from stdin line by line."),
    ] = None,
    glossary: Annotated[Path | None, Option(help="A CSV or TSV of terms and their translations.")] = None,
    memory: MemoryOption = None,
    review: Annotated[
        Path | None, Option(metavar="FILE", help="Every sentence, the least sure first: .tsv, .csv or .jsonl.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print each whole reply, as a line of JSON.")] = False,
    bare: BareOption = False,
    device: DeviceOption = "cpu",
) -> None:
    """Translate TEXT, a file, or stdin."""
    with loading_for_good():
        from vitrail.app.cli.files import check_output, translate_content, write_output
        from vitrail.app.cli.streaming import check_streams, stream
        from vitrail.model.checking import check_text, checked
        from vitrail.model.corpora.reading import open_corpus, read_glossary
        from vitrail.model.formats.registry import format_of, read_text
        from vitrail.model.pipeline.options import Options
        from vitrail.model.store.inputs import is_same_file, protect
        from vitrail.model.text.layout import blocks

    if source and text is not None:
        raise InputError("Give TEXT or -i FILE, not both.")
    format = format or (format_of(source.name) if source else "text")
    is_file = source is not None or format in ("po", "xliff", "srt", "vtt")
    if is_file and (bare or as_json):
        raise InputError("--bare and --json are for text, not for a file; --review describes a file's sentences.")
    if text and Path(text).is_file():
        print("vitrail: that is the name of a file; to translate the file, put -i before it.", file=sys.stderr)
    for path, option in ((output, "-o"), (review, "--review")):
        if path:
            check_output(path, option)
    if output and review and is_same_file(output, review):
        raise InputError("-o and --review cannot be the same file.")

    translator = load(model, device)
    languages = translator.model.config.languages
    memories = open_corpus(memory, languages).paths if memory else ()
    protect(
        [source or Path("/dev/stdin"), glossary, *memories, *translator.model.folder.files()], outputs=[output, review]
    )
    terms, past = read_glossary(glossary, languages) if glossary else {}, translator.open_memory(memory)
    include = ["attention"] if as_json else ["tokens"] if review else []
    markup = format if format in ("html", "markdown") else "text"
    options = checked(
        Options,
        {"beam": beam, "precision": precision, "format": markup, "glossary": terms, "bare": bare, "include": include},
    )
    printer = _Printer(as_json=as_json, is_reviewed=review is not None)

    def start(texts: list[str], _: int = 1) -> Job[list[tuple[str, Translation]]]:
        return translator.start(texts, options, memory=past).then(lambda found: list(zip(texts, found, strict=True)))

    def read() -> bytes:
        if text is not None:
            return f"{check_text(text)}\n".encode()
        check_streams()
        return source.read_bytes() if source else sys.stdin.buffer.read()

    if is_file:
        content, result = translate_content(translator, read(), str(source or "stdin"), format, options, past)
        for passage in result.passages:
            printer.note(passage.source, passage.result, passage.line)
        write_output(output, content)
    elif text is None and markup == "text" and not output:
        stream(start, printer.render, None if bare else blocks)
    else:
        whole = read_text(read(), "stdin") if text is None else text
        lines = (
            whole.removesuffix("\n").split("\n") if text is None and markup == "text" and (bare or as_json) else None
        )
        line_end = "\n" * (as_json or text is not None or lines is not None)
        write_output(
            output, "".join(printer.render(each) + line_end for each in start(lines or [whole]).result()).encode()
        )
    if review:
        printer.write_review(review)


class _Printer:
    """It is given each text with its translation, in order."""

    def __init__(self, *, as_json: bool, is_reviewed: bool) -> None:
        self._as_json, self._is_reviewed = as_json, is_reviewed
        self._rows: list[dict[str, Any]] = []
        self._line = 1

    def render(self, translated: tuple[str, Translation]) -> str:
        text, result = translated
        self.note(text, result, self._line)
        self._line += text.count("\n") + 1
        return result.to_json().decode() if self._as_json else result.translation

    def note(self, text: str, result: Translation, line: int) -> None:
        if result.truncated:
            print("vitrail: a translation reached its length limit and was cut.", file=sys.stderr)
        if self._is_reviewed:
            from vitrail.model.evaluation.review import review_rows

            self._rows += review_rows(text, result, line)

    def write_review(self, path: Path) -> None:
        from vitrail.app.cli.tables import write_rows
        from vitrail.model.evaluation.review import COLUMNS

        write_rows(path, COLUMNS, sorted(self._rows, key=lambda row: row["confidence"]))
