"""The library: `from vitrail.model import Translator`."""

from typing import TYPE_CHECKING

from vitrail.model.errors import VitrailError

if TYPE_CHECKING:
    from vitrail.model.memory.memory import Memory
    from vitrail.model.pipeline.translator import Translator

__all__ = ["Memory", "Translator", "VitrailError"]


def __getattr__(name: str) -> object:
    """The pipeline takes a while to import, so it waits until it is wanted."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from vitrail.model.pipeline import translator

    return getattr(translator, name)
