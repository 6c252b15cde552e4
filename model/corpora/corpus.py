"""What every reader returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

type Pair = tuple[str, str]
type Languages = tuple[str, str]


@dataclass(frozen=True)
class Corpus:
    name: str
    pairs: Iterable[Pair]  # as written, and perhaps readable only once
    repeat: int = 1
    paths: tuple[Path, ...] = ()  # the files that it is read from
