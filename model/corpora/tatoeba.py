"""Tatoeba's sentence pairs (CC BY 2.0 FR), as manythings.org publishes them."""

import http.client
import io
import os
import urllib.request
import zipfile
from pathlib import Path

import platformdirs

from vitrail.model.corpora.corpus import Languages
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages.codes import three_letter_code

_SITE = "https://www.manythings.org/anki"


def fetch_tatoeba(languages: Languages) -> Path:
    """The archive that pairs English, in its first column, with the other language. It is fetched once."""
    if languages.count("en") != 1:
        raise CorpusError("The Tatoeba files pair English with another language, so one of --languages must be en.")
    name = f"{three_letter_code(languages[languages[0] == 'en'])}-eng.zip"
    path = platformdirs.user_cache_path("vitrail") / name
    if path.exists():
        return path

    url = f"{os.environ.get('VITRAIL_TATOEBA_URL', _SITE).rstrip('/')}/{name}"
    request = urllib.request.Request(url, headers={"User-Agent": "vitrail", "Accept": "*/*"})
    try:
        with urllib.request.urlopen(request, timeout=60) as reply:
            content = reply.read()
    except (OSError, http.client.HTTPException) as error:
        raise CorpusError(f"Cannot download {url} ({error}); fetch it yourself and give its path.") from error
    if not zipfile.is_zipfile(io.BytesIO(content)):
        raise CorpusError(f"{url} did not return a zip archive; fetch it yourself and give its path.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.partial")
    partial.write_bytes(content)
    return partial.replace(path)
