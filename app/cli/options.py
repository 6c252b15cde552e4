"""Options that several commands share."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from vitrail.model.machine import keep_freed_memory, loading_for_good

if TYPE_CHECKING:
    from vitrail.model.pipeline.translator import Translator

ModelOption = Annotated[str, Option("--model", metavar="MODEL", help="A shipped model's name, or a folder.")]
BeamOption = Annotated[int, Option("--beam", metavar="K", help="The width of the search; 1 is greedy.")]
PrecisionOption = Annotated[
    Literal["int8", "float32"] | None, Option("--precision", help="By default int8, but float32 for models of words.")
]
DeviceOption = Annotated[Literal["cpu", "cuda"], Option("--device", help="CUDA computes in float32.")]
MemoryOption = Annotated[
    str | None, Option("--memory", metavar="FILE", help="Past translations to follow: TMX, TSV, CSV, or a.en,a.fr.")
]
BareOption = Annotated[bool, Option("--bare", help="Give the network each line as one sentence, with no guards.")]


def load(model: str, device: str = "cpu") -> Translator:
    keep_freed_memory()
    with loading_for_good():
        from vitrail.model.pipeline.translator import Translator

        return Translator.load(model, device=device)
