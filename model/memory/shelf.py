"""Memories by their files. One that changes is read again."""

import threading
from collections import defaultdict
from pathlib import Path

from cachetools import LRUCache

from vitrail.model.corpora.corpus import Languages
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.errors import CorpusError, TooLargeError
from vitrail.model.memory.memory import Memory

MAX_FILE_BYTES = 4_000_000_000
_MOST_OPEN = 8

_open: LRUCache[tuple[str, Languages], tuple[object, Memory]] = LRUCache(_MOST_OPEN)
_reading: defaultdict[tuple[str, Languages], threading.Lock] = defaultdict(threading.Lock)
_shelving = threading.Lock()


def open_memory(file: str | Path, languages: Languages) -> Memory:
    """Any file that can be a corpus can be a memory."""
    corpus, key = open_corpus(file, languages), (str(file), languages)
    statuses = [path.stat() for path in corpus.paths]
    if sum(status.st_size for status in statuses) > MAX_FILE_BYTES:
        raise TooLargeError(f"The memory {corpus.name} is larger than {MAX_FILE_BYTES:,} bytes.")
    stamp = [(status.st_dev, status.st_ino, status.st_mtime_ns, status.st_size) for status in statuses]
    with _reading[key]:  # callers who want the same file wait for one reading of it
        with _shelving:
            known, memory = _open.pop(key, (None, None))
        if memory is None or known != stamp:
            del memory  # so that the old and the new are not both held
            memory = Memory(corpus.pairs, languages)
        if not len(memory):
            raise CorpusError(f"The memory {corpus.name} has no pair with text on both sides.")
        with _shelving:
            _open[key] = stamp, memory
    return memory
