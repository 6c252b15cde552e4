"""Files as bytes or lines, whatever they are packed in."""

import bz2
import gzip
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from vitrail.model.errors import CorpusError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open, ".zst": zstd.open}
_DAMAGED = EOFError, RuntimeError, lzma.LZMAError, zlib.error, zstd.ZstdError, zipfile.BadZipFile
_NOT_DATA = re.compile(r"(^|/)([_.]|readme|licen[cs]e|copying)|/$", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    path: Path
    member: str | None = None  # of a zip archive

    def __str__(self) -> str:
        return f"{self.path} ({self.member})" if self.member else str(self.path)

    @property
    def suffix(self) -> str:
        """Of the content: `.tsv` for `pairs.TSV.gz`."""
        name = PurePath((self.member or self.path.name).lower())
        return PurePath(name.stem).suffix if name.suffix in _OPENERS else name.suffix

    @property
    def stem(self) -> str:
        """`pairs` for `pairs.TSV.gz`."""
        name = PurePath(self.member or self.path.name)
        return PurePath(name.stem).stem if name.suffix.lower() in _OPENERS else name.stem

    def unpacked(self) -> list[File]:
        """The data files in a zip archive, or else this file."""
        if self.suffix != ".zip":
            return [self]
        with self._errors(), zipfile.ZipFile(self.path) as archive:
            return [File(self.path, name) for name in archive.namelist() if not _NOT_DATA.search(name)]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self._errors():
            if self.member:
                with zipfile.ZipFile(self.path) as archive, archive.open(self.member) as stream:
                    yield stream
            else:
                with _OPENERS.get(self.path.suffix.lower(), open)(self.path, "rb") as stream:
                    yield stream

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            yield from (without_line_end(line) for line in decode_lines(stream, str(self)))

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, *_DAMAGED) as error:
            raise CorpusError(f"Cannot read {self}: {getattr(error, 'strerror', None) or error}.") from error


def decode_lines(lines: Iterable[bytes], name: str, first: int = 1) -> Iterator[str]:
    """A binary stream ends its lines at LF alone, never at U+2028, U+0085 or a lone CR."""
    for number, line in enumerate(lines, first):
        try:
            text = line.decode("utf-8-sig" if number == 1 else "utf-8")
        except UnicodeDecodeError:
            raise CorpusError(f"{name}, line {number}: this is not UTF-8; save the file as UTF-8.") from None
        if "\0" in text:
            raise CorpusError(f"{name}, line {number}: this has NUL bytes, as UTF-16 does; save the file as UTF-8.")
        yield text


def without_line_end(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")
