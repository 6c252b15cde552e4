"""Which format a file is in, and its text."""

import codecs
import io
import pkgutil
from pathlib import PurePath
from typing import Literal

from vitrail.model.corpora.corpus import Languages
from vitrail.model.corpora.files import decode_lines
from vitrail.model.errors import InputError
from vitrail.model.formats.document import Document

Format = Literal["text", "lines", "markdown", "html", "po", "xliff", "srt", "vtt"]

SUFFIXES: dict[str, Format] = {
    **dict.fromkeys((".txt", ".text", ".eml"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mkd"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".po", ".pot"), "po"),
    **dict.fromkeys((".xlf", ".xliff"), "xliff"),
    ".srt": "srt",
    ".vtt": "vtt",
}
_READERS: dict[Format, str] = {
    "text": "plain:PlainText",
    "lines": "plain:Lines",
    "markdown": "markdown:Markdown",
    "html": "html:Page",
    "po": "po:Catalogue",
    "xliff": "xliff:Xliff",
    "srt": "subtitles:Subtitles",
    "vtt": "subtitles:Subtitles",
}


def format_of(name: str) -> Format:
    """A name with no suffix, such as README, is plain text."""
    suffix = PurePath(name).suffix.lower()
    if suffix and suffix not in SUFFIXES:
        raise InputError(f"No format goes with '{suffix[:20]}'; use one of {', '.join(SUFFIXES)}, or name the format.")
    return SUFFIXES.get(suffix, "text")


def read_text(content: bytes, name: str) -> str:
    return "".join(decode_lines(io.BytesIO(content), name))


def with_mark_of(content: bytes, text: str) -> bytes:
    """The translation of a file keeps its byte-order mark."""
    return text.encode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8")


def read_document(text: str, name: str, format: Format, languages: Languages) -> Document:
    """Each parser is imported only when it is wanted."""
    if format not in _READERS:
        raise InputError(f"The format must be one of {', '.join(_READERS)}.")
    kind: type[Document] = pkgutil.resolve_name(f"vitrail.model.formats.{_READERS[format]}")
    has_bare_returns = "\r" in text and "\n" not in text
    return kind(text.replace("\r", "\n") if has_bare_returns else text, name, languages, has_bare_returns)
