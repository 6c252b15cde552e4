"""A corpus of any size, traced a part at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from vitrail.model.checking import Checked, check_text, checked
from vitrail.model.errors import InputError, TooLargeError
from vitrail.model.inspection.edits import Edit
from vitrail.model.inspection.units import MAX_NUMBERS, Occurrence, Survey
from vitrail.model.network.points import Point
from vitrail.model.pipeline.jobs import Job
from vitrail.model.pipeline.options import Experiment, Sentence, SourceIds
from vitrail.model.pipeline.results import Translation

_PART_NUMBERS, _PART_TEXTS = 16_000_000, 1000
_PARTS_AT_ONCE = 2  # so that the workers are busy while the caller reads a part
_BYTES_A_TOKEN = 3  # fewer than in most text
_MISSING: Any = object()


class Row(NamedTuple):
    text: str
    experiment: Experiment

    @property
    def tokens(self) -> int:
        """A forecast, for the longer side."""
        texts = self.text, self.experiment.target or ""
        return max(len(self.experiment.source_ids or ()), *(2 + len(each.encode()) // _BYTES_A_TOKEN for each in texts))


class _Given(Checked):
    source_ids: SourceIds
    target: Sentence | None


def rows_of(
    texts: Iterable[str] | None,
    source_ids: Iterable[Sequence[int]] | None,
    targets: Iterable[str] | None,
    edits: Sequence[Edit] = (),
) -> Iterator[Row]:
    """The columns are checked at once, and then read only as far as they are wanted."""
    columns: dict[str, Any] = {"texts": texts, "source_ids": source_ids, "targets": targets}
    given = {name: column for name, column in columns.items() if column is not None}
    if not given.keys() - {"targets"}:
        raise InputError("Give texts or source_ids.")
    for name, column in given.items():
        if isinstance(column, str | bytes) or not isinstance(column, Iterable):
            raise InputError(f"The {name} must be a list or another iterable, not {type(column).__name__}.")

    def rows() -> Iterator[Row]:
        for values in zip_longest(*given.values(), fillvalue=_MISSING):
            row = dict(zip(given, values, strict=True))
            if short := [name for name, value in row.items() if value is _MISSING]:
                raise InputError(f"There are too few {short[0]}: each text needs one.")
            ids, target = vars(
                checked(_Given, {"source_ids": row.get("source_ids"), "target": row.get("targets")})
            ).values()
            text = check_text(row.get("texts", ""))
            yield Row(text, Experiment(ids, target and check_text(target), edits=edits))

    return rows()


def stream(
    rows: Iterable[Row], numbers: Callable[[int], int], start: Callable[[Sequence[Row]], Job[list[Translation]]]
) -> Iterator[Translation]:
    """`numbers` is the size of a trace of that many tokens. An error says which text it is about."""
    jobs: deque[Job[list[Translation]]] = deque()
    done = 0
    try:
        for part in _parts(rows, numbers):
            jobs.append(_started(start, part, done))
            done += len(part)
            if len(jobs) == _PARTS_AT_ONCE:
                yield from jobs.popleft().result()
        while jobs:
            yield from jobs.popleft().result()
    finally:
        for job in jobs:
            job.future.cancel()


def _parts(rows: Iterable[Row], numbers: Callable[[int], int]) -> Iterator[list[Row]]:
    part, size = [], 0
    for row in rows:
        part.append(row)
        size += numbers(row.tokens)
        if size >= _PART_NUMBERS or len(part) == _PART_TEXTS:
            yield part
            part, size = [], 0
    if part:
        yield part


def _started(
    start: Callable[[Sequence[Row]], Job[list[Translation]]], part: Sequence[Row], done: int
) -> Job[list[Translation]]:
    try:
        return start(part)
    except InputError:
        for place, row in enumerate(part, done):
            try:
                start([row]).future.cancel()
            except InputError as error:
                raise type(error)(f"Text {place}, counted from 0: {error}") from None
        raise


def survey_of(point: Point, traces: Iterable[Translation]) -> Survey:
    """The traces are pooled by word."""
    words: list[Occurrence] = []
    states = []
    for trace in traces:
        [sentence] = trace.sentences or []
        is_target = point.axes[0] == "step"
        text, own = (trace.translation, sentence.target_words) if is_target else (trace.source, sentence.source_words)
        words += [Occurrence(word.text, text, word.span) for word in own or () if word.span]
        states.append(sentence[point.name])
        if len(words) * (point.size or 0) > MAX_NUMBERS:
            raise TooLargeError(f"A survey holds at most {MAX_NUMBERS:,} numbers; trace_batch has no such limit.")
    if not words:
        raise InputError("The corpus has no words.")
    return Survey(point.name, words, np.concatenate(states))
