"""From what a user types to a corpus: `pairs.tsv`, `a.en,a.fr` or `tatoeba`, each with an optional `:REPEAT`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from vitrail.model.corpora.columns import wrong_languages
from vitrail.model.corpora.corpus import Corpus, Languages, Pair
from vitrail.model.corpora.direction import checked_direction
from vitrail.model.corpora.files import File
from vitrail.model.corpora.jsonl import read_jsonl
from vitrail.model.corpora.po import read_po
from vitrail.model.corpora.tables import read_table
from vitrail.model.corpora.tatoeba import fetch_tatoeba
from vitrail.model.corpora.tmx import read_tmx
from vitrail.model.corpora.xliff import read_xliff
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages.codes import language_of

_READERS = {".jsonl": read_jsonl, ".ndjson": read_jsonl, ".json": read_jsonl, ".tmx": read_tmx, ".xml": read_tmx}
_READERS |= {".po": read_po, ".xlf": read_xliff, ".xliff": read_xliff}
_SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")
_MOST_REPEATS = 1000


def open_corpus(spec: str | Path, languages: Languages) -> Corpus:
    """Missing files are reported now, and faults inside a file as its pairs are read."""
    corpus = _open(spec, languages)
    return replace(corpus, pairs=checked_direction(iter(corpus.pairs), languages, corpus.name))


def _open(spec: str | Path, languages: Languages) -> Corpus:
    spec, repeat = str(spec), 1
    base, _, count = spec.rpartition(":")
    if base and count.isdecimal() and not Path(spec).exists():
        spec, repeat = base, int(count)
        if not 0 < repeat <= _MOST_REPEATS:
            raise CorpusError(f"The repeat count of {spec} must be from 1 to {_MOST_REPEATS}.")

    if spec == "tatoeba" and not Path(spec).is_file():
        pairs = _open(fetch_tatoeba(languages), languages).pairs
        return Corpus(spec, pairs if languages[0] == "en" else ((other, en) for en, other in pairs), repeat)

    paths = tuple(Path(part).expanduser() for part in ([spec] if Path(spec).exists() else spec.split(",")))
    for path in paths:
        if not path.exists():
            raise CorpusError(f"There is no file {path}.")
    name = ",".join(path.name for path in paths)
    files = [file for path in paths for file in File(path).unpacked()]
    if len(paths) == 1 and len(files) > 1:  # an archive, as OPUS has them
        files = [file for code in languages for file in files if file.suffix == f".{code}"]
    match files:
        case [file] if file.suffix in _SPREADSHEETS:
            raise CorpusError(f"{file} is a spreadsheet: save it as CSV (UTF-8).")
        case [file]:
            return Corpus(name, _READERS.get(file.suffix, read_table)(file, languages), repeat, paths)
        case [first, second]:
            return Corpus(name, _read_aligned(*_in_order(first, second, languages)), repeat, paths)
    raise CorpusError(f"{spec} should be one file of pairs, or two files ending in .{' and .'.join(languages)}.")


def _in_order(first: File, second: File, languages: Languages) -> tuple[File, File]:
    found = tuple(language_of(file.suffix[1:], *languages) or "" for file in (first, second))
    if all(found) and found[0] != found[1] and set(found) != set(languages):
        raise wrong_languages(f"{first},{second}", found, languages)
    return (second, first) if found == languages[::-1] != languages else (first, second)


def _read_aligned(sources: File, targets: File) -> Iterator[Pair]:
    for number, (source, target) in enumerate(zip_longest(sources.lines(), targets.lines()), 1):
        if source is not None and target is not None:
            yield source, target
        elif (source or target or "").strip():  # blank lines at the end of one file do no harm
            longer, shorter = (targets, sources) if source is None else (sources, targets)
            raise CorpusError(f"{longer}, line {number}: {shorter} has no such line, so the files are not aligned.")


def read_glossary(path: Path, languages: Languages) -> dict[str, str]:
    """Any file that can be a corpus can be a glossary. A term that is listed twice keeps its first translation."""
    terms: dict[str, str] = {}
    for term, translation in _open(path, languages).pairs:
        if term.strip() and translation.strip():
            terms.setdefault(term.strip(), translation.strip())
    if not terms:
        raise CorpusError(f"The glossary {path} has no term with a translation.")
    return terms
