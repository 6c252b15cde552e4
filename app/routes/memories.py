"""/memories: the translation memories that a request may name."""

from dataclasses import dataclass

from vitrail.app.routes.base import api_router
from vitrail.app.service import Served

router = api_router("Memories")


@dataclass
class MemorySummary:
    name: str
    files: list[str]
    bytes: int


@dataclass
class MemoryList:
    memories: list[MemorySummary]


@router.get("/memories")
def list_memories(service: Served) -> MemoryList:
    """The files of the folder given as `--memories`. Each is read when a request first names it."""
    return MemoryList(
        [
            MemorySummary(name, [path.name for path in paths], sum(path.stat().st_size for path in paths))
            for name, paths in service.memories.files().items()
        ]
    )
