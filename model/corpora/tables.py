"""Pairs from TSV and CSV files."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from vitrail.model.corpora.columns import named_columns, wrong_languages
from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.corpora.files import File
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages.codes import language_of

type Row = tuple[int, list[str]]  # line number, cells

_SAMPLE = 200  # lines that decide the separator
_HEADER_WITHIN = 12  # rows
_SUFFIXES = (".tsv", ".csv", ".txt", ".tab", ".psv", "")
_LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:[-_][a-z]{2,4})*", re.I)
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?')
_CREDIT = re.compile(r"CC[ -]?(BY|0)|attribution|licen[cs]e|copyright|©|public domain|https?://|\.org\b", re.I)


def read_table(file: File, languages: Languages) -> Iterator[Pair]:
    lines = file.lines()
    sample = list(islice(lines, _SAMPLE))
    if len(sample) == 1 and sample[0].count("\r") > 1:
        raise CorpusError(f"{file}, line 1: a lone CR does not end a line; save the file with LF or CRLF.")
    if file.suffix not in _SUFFIXES and not all("\t" in line.lstrip() for line in sample if line.strip()):
        raise CorpusError(
            f"{file}: {file.suffix} is not a format of pairs; give TSV, CSV, JSON Lines or TMX under its own suffix, "
            "or two line-aligned files as a.en,a.fr."
        )
    separator = _separator(sample, file, languages)
    is_quoted = separator != "\t" or _is_quoted_tsv(sample, file, languages)
    rows = _rows(chain(sample, lines), separator, file, is_quoted=is_quoted)
    top = list(islice(rows, _HEADER_WITHIN))
    if not top:
        return

    header: list[str] | None = None
    for place, (number, cells) in enumerate(top):
        could_head = all(_filled(above) < _filled(cells) for _, above in top[:place])
        if could_head and _are_labelled(top[place:], languages):
            yield from _labelled_pairs(chain(top[place:], rows), file, languages)
            return
        if could_head and (columns := named_columns(cells, languages, f"{file}, line {number}")):
            header, top = cells, top[place + 1 :]  # rows above a header are a title
            break
        if not could_head and _names_languages(cells, languages):
            raise CorpusError(f"{file}, line {number}: this looks like a header, but the rows above look like pairs.")
    else:
        columns = _unnamed_columns(top, file)

    source, target = columns
    for number, cells in chain(top, rows):
        if cells == header:
            continue  # files that were joined end to end
        if len(cells) <= max(columns):
            raise CorpusError(f"{file}, line {number}: there is no column {max(columns) + 1}; is a separator missing?")
        if header and _filled(cells) > 2 and all(cells[at].casefold() == header[at].casefold() for at in columns):
            raise CorpusError(f"{file}, line {number}: the header's names recur as a pair; name the columns of text.")
        surplus = [cell for cell in cells[len(header) if header else target + 1 :] if cell.strip()]
        if surplus and (header or not _CREDIT.search(surplus[0])):
            raise CorpusError(
                f"{file}, line {number}: there are more columns than expected; "
                f"remove the stray separator, or name the columns ({', '.join(languages)}) in a header."
            )
        yield cells[source], cells[target]


def _are_labelled(rows: list[Row], languages: Languages) -> bool:
    """Whether they start with their two languages, as the Tatoeba Challenge's do. A header would do so only once."""
    return all(
        len(cells) >= 4
        and all(_LANGUAGE_CODE.fullmatch(cell.strip()) for cell in cells[:2])
        and any(language_of(cell, *languages) for cell in cells[:2])
        for _, cells in rows[:2]
    )


def _labelled_pairs(rows: Iterable[Row], file: File, languages: Languages) -> Iterator[Pair]:
    for number, cells in rows:
        where = f"{file}, line {number}"
        if len(cells) < 4 or _filled(cells[4:]):
            raise CorpusError(f"{where}: expected four columns: two languages, and then their texts.")
        found = [language_of(cell, *languages) for cell in cells[:2]]
        for first, second in ((0, 1), (1, 0)):
            if any(found) and found[first] in (languages[0], None) and found[second] in (languages[1], None):
                yield cells[2 + first], cells[2 + second]
                break
        else:
            raise wrong_languages(where, [code or "?" for code in found], languages)


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _names_languages(cells: list[str], languages: Languages) -> bool:
    try:
        return named_columns(cells, languages, "") is not None
    except CorpusError:
        return False


def _unnamed_columns(top: list[Row], file: File) -> tuple[int, int]:
    used = sorted({place for _, cells in top for place, cell in enumerate(cells) if cell.strip()})
    if len(used) < 2:
        raise CorpusError(f"{file}, line {top[0][0]}: there is one column, and a pair needs two.")
    if len(used) == 4 and all(_is_id(cells, used[0]) and _is_id(cells, used[2]) for _, cells in top):
        return used[1], used[3]  # tatoeba.org's export
    return used[0], used[1]


def _is_id(cells: list[str], place: int) -> bool:
    return place < len(cells) and cells[place].strip().isdecimal()


def _is_quoted_tsv(sample: list[str], file: File, languages: Languages) -> bool:
    """A quote in a TSV is text, unless even the names in its header are quoted."""
    rows = [line.split("\t") for line in sample if line.strip()]
    if not rows or not all(cell[:1] == '"' == cell[-1:] for cell in rows[0]):
        return False
    if _names_languages([cell[1:-1] for cell in rows[0]], languages):
        return True
    if len(rows) > 2 and all(cell[:1] == '"' == cell[-1:] for row in rows for cell in row):
        raise CorpusError(f"{file}, line 1: every field is in quotes; add a header, quoted if they are not text.")
    return False


def _rows(lines: Iterable[str], separator: str, file: File, *, is_quoted: bool) -> Iterator[Row]:
    """The rows that hold anything."""
    rows: Iterable[Row]
    if is_quoted:
        rows = _quoted_rows(lines, separator, file)
    else:
        rows = ((number, line.split("\t")) for number, line in enumerate(lines, 1))
    return (
        (number, cells)
        for number, cells in rows
        if any(map(str.strip, cells)) and not (number == 1 and cells[0].startswith("sep="))
    )


def _quoted_rows(lines: Iterable[str], separator: str, file: File) -> Iterator[Row]:
    # The csv module would end a row at a lone CR.
    spaced = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(spaced, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise CorpusError(f"{file}, line {number}: a quoted field is malformed ({error}).") from None


def _separator(sample: list[str], file: File, languages: Languages) -> str:
    """The separator that yields a header; failing that, tabs, or the one that gives rows of equal width."""
    lines = [line for line in sample if line.strip()]
    if not lines:
        return "\t"
    if hint := _SEPARATOR_HINT.match(lines[0]):
        return hint[1]
    if 2 * sum("\t" in line for line in lines) >= len(lines):
        return "\t"

    regularity = {}
    for separator in "\t,;|":
        rows = list(csv.reader((line.replace("\r", " ")[:10_000] for line in lines), delimiter=separator))
        if any(_names_languages(row, languages) for row in rows[:_HEADER_WITHIN]):
            return separator
        width, count = Counter(map(len, rows)).most_common(1)[0]
        regularity[separator] = count / len(rows) if width > 1 else 0
    first, second = sorted(regularity, key=lambda separator: -regularity[separator])[:2]
    if regularity[first] < 0.5:
        raise CorpusError(
            f"{file}, line {sample.index(lines[0]) + 1}: no tab, comma or semicolon divides the lines into "
            "columns; give two line-aligned files as a.en,a.fr."
        )
    if regularity[first] == regularity[second]:
        raise CorpusError(f"{file}, line 1: both '{first}' and '{second}' could be the separator; add a header.")
    return first
