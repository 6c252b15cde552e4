"""Files of a public git repository, as they stood at one commit."""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path


@dataclass(frozen=True)
class Repository:
    url: str
    commit: str

    def texts(self, pattern: str, clones: Path) -> Iterator[str]:
        """Each file whose path matches. Only those files are downloaded."""
        clone = clones / self.url.rpartition("/")[2]
        if not clone.exists():
            subprocess.run(["git", "clone", "--quiet", "--bare", "--filter=blob:none", self.url, clone], check=True)

        def git(*arguments: str) -> str:
            return subprocess.check_output(["git", "-C", clone, *arguments]).decode("utf-8-sig", "replace")

        for path in git("ls-tree", "-rz", "--name-only", self.commit).split("\0"):
            if fnmatch(path, pattern):
                yield git("show", f"{self.commit}:{path}")
