"""The served memories, by name. Like models, they are files that the service only reads."""

from collections import defaultdict
from pathlib import Path

from vitrail.model.corpora.corpus import Languages
from vitrail.model.corpora.files import File
from vitrail.model.errors import CorpusError, UnknownMemoryError
from vitrail.model.memory.memory import Memory


class MemoryFolder:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def files(self) -> dict[str, list[Path]]:
        """Each memory is one file, or two such as past.en and past.fr."""
        found = defaultdict(list)
        for path in sorted(self._folder.iterdir()) if self._folder else ():
            if path.is_file() and path.name.isprintable() and not path.name.startswith((".", "~")):
                found[File(path).stem].append(path)
        return found

    def find(self, name: str) -> list[Path]:
        """Only a name is accepted, never a path."""
        files = self.files()
        if name not in files:
            served = f"the memories are {', '.join(files)}" if files else "start the service with --memories DIR"
            raise UnknownMemoryError(f"There is no memory '{name[:80]}'; {served}.")
        return files[name]

    def open(self, name: str, languages: Languages) -> Memory:
        """No error names the folder."""
        from vitrail.model.memory.shelf import open_memory

        paths = found = self.find(name)
        if len(paths) > 1:
            paths = [path for code in languages for path in paths if File(path).suffix == f".{code}"]
            if len(paths) != 2:
                clash = " and ".join(path.name for path in found)
                raise CorpusError(f"The memory '{name}' could be {clash}: rename one.")
        try:
            return open_memory(",".join(map(str, paths)), languages)
        except CorpusError as error:
            raise CorpusError(str(error).replace(f"{self._folder}/", "")) from None
