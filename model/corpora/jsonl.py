"""Pairs from JSON Lines: {"en": ..., "fr": ...}, {"source": ..., "target": ...} or [source, target]."""

from collections.abc import Iterator

import orjson

from vitrail.model.corpora.columns import named_columns
from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.corpora.files import File
from vitrail.model.errors import CorpusError


def read_jsonl(file: File, languages: Languages) -> Iterator[Pair]:
    names: list[str] = []
    columns = None
    for number, line in enumerate(file.lines(), 1):
        if not line.strip():
            continue
        where = f"{file}, line {number}"
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError as error:
            raise CorpusError(f"{where}: this is not one JSON value on one line ({error.msg}).") from None
        if isinstance(record, dict):
            if isinstance(record.get("translation"), dict):  # as Hugging Face's data sets have it
                record = record["translation"]
            if names != list(record):
                names = list(record)
                columns = named_columns(names, languages, where)
            record = [record[names[place]] for place in columns or ()]
        match record:
            case [str() | None as source, str() | None as target]:
                yield source or "", target or ""
            case _:
                raise CorpusError(f"{where}: expected text under {' and '.join(languages)}, or source and target.")
