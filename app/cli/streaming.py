"""Lines from stdin to stdout in constant memory: in large batches from a file, and at once from a person."""

import os
import queue
import stat
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from itertools import batched
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from vitrail.model.corpora.files import decode_lines
from vitrail.model.errors import CorpusError, InputError

if TYPE_CHECKING:
    from vitrail.model.pipeline.jobs import Job


_READ_BYTES = 1 << 17
_MOST_LINES = 4096  # in one job
_LONGEST_LINE = 8_000_000  # bytes


def check_streams() -> None:
    """With `< a >> a`, the output would be read back as input without end."""
    if stat.S_ISREG(os.fstat(0).st_mode) and os.path.sameopenfile(0, 1):
        raise InputError("Stdin and stdout are the same file: write to another.")


def stream[Result](
    start: Callable[[list[str], int], Job[list[Result]]],
    render: Callable[[Result], str],
    group: Callable[[list[str]], tuple[list[str], list[str]]] | None = None,
) -> None:
    """`start` is given lines, and the number of the first. One job is prepared while another runs.

    `group` may join lines that belong together, and hold back the last ones until more have come.
    """
    check_streams()
    jobs: queue.Queue[tuple[Job[list[Result]], int] | Exception | None] = queue.Queue(maxsize=1)

    def feed() -> None:
        try:
            number = 1
            held: list[str] = []
            try:
                for lines in _available_lines():
                    try:
                        held += (line for line in decode_lines(lines, "stdin", number))
                    finally:  # what came before a bad line is still answered
                        texts, held = group(held) if group else (held, [])
                        jobs.put((start(texts, number), sum(map(len, lines)) + len(lines)))
                    number += len(lines)
            finally:
                if held:
                    jobs.put((start(["\n".join(held)], number), 0))
            jobs.put(None)
        except Exception as error:
            jobs.put(error)

    threading.Thread(target=feed, daemon=True).start()
    columns = TextColumn("{task.fields[lines]:,} lines"), BarColumn(), TimeRemainingColumn()
    is_watched = sys.stderr.isatty() and not sys.stdin.isatty() and not sys.stdout.isatty()
    with Progress(*columns, console=Console(stderr=True), disable=not is_watched, redirect_stdout=False) as progress:
        task, written = progress.add_task("", total=os.fstat(0).st_size or None, lines=0), 0
        while item := jobs.get():
            if isinstance(item, Exception):
                raise item
            results = item[0].result()
            sys.stdout.buffer.write("".join(f"{render(result)}\n" for result in results).encode())
            sys.stdout.buffer.flush()
            written += len(results)
            progress.update(task, advance=item[1], lines=written)


def _available_lines() -> Iterator[Sequence[bytes]]:
    """Whatever whole lines have arrived, without their LF. It never waits for more while it has some."""
    rest = b""
    while chunk := os.read(0, _READ_BYTES):
        *lines, rest = (rest + chunk).split(b"\n")
        yield from batched(lines, _MOST_LINES, strict=False)
        if len(rest) > _LONGEST_LINE:
            raise CorpusError(f"A line on stdin is longer than {_LONGEST_LINE:,} bytes.")
    if rest:
        yield [rest]
