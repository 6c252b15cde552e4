"""Translated files, kept for LibreTranslate clients to fetch. They are the one thing that the service stores."""

import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from vitrail.app import limits
from vitrail.model.errors import BusyError
from vitrail.model.store.folder import Folder

_TOKEN = re.compile(r"[0-9a-f]{32}")
_CONTENT = "content"


class Downloads:
    """The folder is all the state, so workers and replicas that share it agree. It holds no name of a user's."""

    def __init__(self, folder: Path | None) -> None:
        self._temporary = None
        if folder is None:
            self._temporary = TemporaryDirectory(prefix="vitrail-downloads-")
            folder = Path(self._temporary.name)
        self._folder = folder

    async def tend(self) -> None:
        """Until it is cancelled, so that files expire on an idle service too."""
        try:
            while True:
                await anyio.sleep(60)
                with suppress(OSError):
                    await anyio.to_thread.run_sync(self.sweep)
        finally:
            if self._temporary:
                self._temporary.cleanup()

    def keep(self, content: bytes) -> str:
        """Returns the token that fetches it."""
        if self.sweep() + len(content) > limits.MAX_DOWNLOAD_BYTES:
            raise BusyError("Too many translated files are waiting to be fetched; try again shortly.")
        token = secrets.token_hex(16)
        (self._folder / token).mkdir(mode=0o700)
        Folder(self._folder / token).update({_CONTENT: content})
        return token

    def fetch(self, token: str) -> bytes | None:
        with suppress(OSError):
            if _TOKEN.fullmatch(token) and not _has_expired(self._folder / token):
                return (self._folder / token / _CONTENT).read_bytes()
        return None

    def sweep(self) -> int:
        """Delete what has expired. Returns the bytes that are left."""
        left = 0
        for path in self._folder.iterdir():
            with suppress(OSError):  # another worker may be at the same job
                if _TOKEN.fullmatch(path.name) and _has_expired(path):
                    shutil.rmtree(path)
                elif _TOKEN.fullmatch(path.name):
                    left += max(limits.LEAST_DOWNLOAD_BYTES, (path / _CONTENT).stat().st_size)
        return left


def _has_expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > limits.DOWNLOAD_SECONDS
