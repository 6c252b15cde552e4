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

if TYPE_CHECKING:
    from vitrail.model.pipeline.results import Translation
    from vitrail.model.pipeline.translator import Job


def translate(
    text: Annotated[str | None, Argument(help="Without it, each line of stdin gives one line of stdout.")] = None,
    model: ModelOption = "en-fr",
    beam: BeamOption = 1,
    precision: PrecisionOption = None,
    markup: Annotated[Literal["text", "html"], Option("--format", help="HTML on stdin is read as a whole.")] = "text",
    glossary: Annotated[Path | None, Option(help="A CSV or TSV of terms and their translations.")] = None,
    memory: MemoryOption = None,
    review: Annotated[
        Path | None, Option(metavar="FILE", help="Every sentence, the least sure first: .tsv, .csv or .jsonl.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print each whole reply, as a line of JSON.")] = False,
    bare: BareOption = False,
    device: DeviceOption = "cpu",
) -> None:
    """Translate TEXT, or stdin."""
    from vitrail.app.cli.streaming import check_streams, stream
    from vitrail.model.checking import checked
    from vitrail.model.corpora.files import decode_lines
    from vitrail.model.corpora.reading import open_corpus, read_glossary
    from vitrail.model.pipeline.options import Options
    from vitrail.model.pipeline.translator import Job
    from vitrail.model.text.layout import blocks

    translator = load(model, device)
    languages = translator.model.config.languages
    if review:
        memories = open_corpus(memory, languages).paths if memory else ()
        _check_review(review, [*translator.model.folder.files(), *memories, *filter(None, [glossary])])
    terms, past = read_glossary(glossary, languages) if glossary else {}, translator.open_memory(memory)
    include = ["attention"] if as_json else ["tokens"] if review else []
    options = checked(
        Options,
        {"beam": beam, "precision": precision, "format": markup, "glossary": terms, "bare": bare, "include": include},
    )
    printer = _Printer(as_json=as_json, is_reviewed=review is not None)

    def start(texts: list[str], _: int = 1) -> "Job[list[tuple[str, Translation]]]":
        job = translator.start(texts, options, memory=past)
        return Job(job.future, lambda found: list(zip(texts, job.build(found), strict=True)))

    if text is None and markup == "text":
        stream(start, printer.render, None if bare else blocks)
    else:
        if text is None:
            check_streams()
        whole = "".join(decode_lines(sys.stdin.buffer, "stdin")) if text is None else text
        line_end = "\n" * (as_json or text is not None)
        sys.stdout.buffer.write((printer.render(start([whole]).result()[0]) + line_end).encode())
    if review:
        printer.write_review(review)


def _check_review(review: Path, inputs: list[Path]) -> None:
    """Before the work, so that none is wasted."""
    from vitrail.model.store.inputs import protect

    if not review.parent.is_dir() or review.is_dir():
        raise InputError(f"--review needs a file in a folder that exists, not {review}.")
    protect([*inputs, Path("/dev/stdin")], outputs=[review])


class _Printer:
    """It is given each text with its translation, in order."""

    def __init__(self, *, as_json: bool, is_reviewed: bool) -> None:
        self._as_json, self._is_reviewed = as_json, is_reviewed
        self._rows: list[dict[str, Any]] = []
        self._line = 1

    def render(self, translated: "tuple[str, Translation]") -> str:
        text, result = translated
        if result.truncated:
            print("vitrail: a translation reached its length limit and was cut.", file=sys.stderr)
        if self._is_reviewed:
            from vitrail.model.evaluation.review import review_rows

            self._rows += review_rows(text, result, self._line)
            self._line += text.count("\n") + 1
        return result.to_json().decode() if self._as_json else result.translation

    def write_review(self, path: Path) -> None:
        from vitrail.app.cli.tables import write_rows
        from vitrail.model.evaluation.review import COLUMNS

        write_rows(path, COLUMNS, sorted(self._rows, key=lambda row: row["confidence"]))
