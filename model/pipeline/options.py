"""What a caller may ask for. The HTTP requests extend these classes, so each rule is stated once."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Self

from pydantic import Field, StrictInt, model_validator

from vitrail.model.checking import MAX_SENTENCE_TOKENS, Checked, Items
from vitrail.model.inspection.attribution import Method
from vitrail.model.inspection.edits import Edit
from vitrail.model.inspection.pooling import Pool
from vitrail.model.network.points import Point, select
from vitrail.model.search.recorder import Recording
from vitrail.model.store.config import Precision

MAX_BEAM, MAX_EXAMPLES = 16, 1000
MAX_NUMBERS = {"json": 4_000_000, "npz": 32_000_000, "stream": 256_000_000}  # in one reply's tensors

Steps = Annotated[str, Field(pattern=r"^[0-9]{0,6}:[0-9]{0,6}$", description="`a:b` keeps a to b - 1.")]
Beam = Annotated[int, Field(ge=1, le=MAX_BEAM, description="1 is greedy search.")]
Top = Annotated[int, Field(ge=0, le=100, description="How many candidates to list at each step.")]
Sentence = Annotated[str, Field(max_length=10_000)]
TokenIds = Annotated[Items[Annotated[int, Field(ge=0)]], Field(min_length=1, max_length=MAX_SENTENCE_TOKENS)]
Term = Annotated[str, Field(pattern=r"\S", max_length=200)]
Side = Annotated[str, Field(pattern=r"\S", max_length=5000)]
Markup = Literal["text", "html", "markdown"]
Pooling = Annotated[Pool | None, Field(description="Give each tensor a row for each word, from its tokens' rows.")]
SourceIds = Annotated[TokenIds | None, Field(description="Exact tokens to read, the end token included.")]
Patterns = Annotated[
    Items[Annotated[str, Field(max_length=100)]] | None,
    Field(max_length=200, description="Names or globs from /trace/points. By default, the default points."),
]
Part = Literal["attention", "states", "alignment", "tokens"]


@dataclass(frozen=True)
class Detail:
    """What a reply holds beside the translation, and what the search must record for that."""

    sentences: bool = False
    alignment: bool = False
    tensors: bool = False
    candidates: bool = False
    tree: bool = False
    output: Literal["json", "npz", "stream"] = "json"
    pool: Pool | None = None
    recording: Recording = field(default_factory=Recording)


@dataclass(frozen=True)
class Experiment:
    """How the caller steers the decoder. The text is then one sentence, and the output is never repaired."""

    source_ids: list[int] | None = None
    target: str | None = None
    target_ids: list[int] | None = None
    prefix: str | None = None
    prefix_ids: list[int] | None = None
    edits: Sequence[Edit] = ()
    is_alone: bool = False  # so a forced target is diagnosed, and an empty text refused


class Pair(Checked):
    """A past translation. A list of the two texts will do too."""

    source: Side
    target: Side

    @model_validator(mode="before")
    @classmethod
    def _from_two_texts(cls, given: object) -> object:
        is_two = isinstance(given, list | tuple) and len(given) == 2
        return dict(zip(("source", "target"), given, strict=True)) if is_two else given  # type: ignore[call-overload]


class Options(Checked):
    precision: Precision | None = Field(None, description="By default int8, but float32 for models of words.")
    beam: Beam = 1
    alternatives: int = Field(0, ge=0, lt=MAX_BEAM, description="Widens the beam to one more than this.")
    format: Markup = "text"
    include: Items[Part] = Field(["attention"], max_length=8, description="An empty list leaves out `sentences`.")
    glossary: dict[Term, Term] = Field(
        {}, max_length=50_000, fail_fast=True, description="Source terms and their translations."
    )
    examples: Items[Pair] = Field([], max_length=MAX_EXAMPLES, description="Past translations, to be followed.")
    bare: bool = Field(False, description="Give the network the text as one sentence, with no guards or repairs.")

    @property
    def has_tensors(self) -> bool:
        return "states" in self.include

    @property
    def usable_precision(self) -> Precision | None:
        return self.precision

    @property
    def experiment(self) -> Experiment | None:
        return None

    def detail(self, available: dict[str, Point]) -> Detail:
        points = select(available, None) if self.has_tensors else ()
        return Detail(
            sentences=bool(self.include or self.alternatives),
            alignment="alignment" in self.include,
            tensors=self.has_tensors,
            recording=Recording(tuple(points), attention="attention" in self.include),
        )


class TraceOptions(Options):
    points: Patterns = None
    steps: Steps | None = None
    top: Top = 5
    pool: Pooling = None
    source_ids: SourceIds = None
    target: Sentence | None = Field(None, description="A translation to force.")
    target_ids: TokenIds | None = Field(None, description="Exact tokens to force, the end token included.")
    prefix: Sentence | None = Field(None, description="First words to force; the model goes on from them.")
    prefix_ids: TokenIds | None = Field(None, description="Exact first tokens to force.")
    edits: Items[Edit] = Field([], max_length=256)
    output: Literal["json", "npz"] = "json"

    @model_validator(mode="after")
    def _one_forcing(self) -> Self:
        if len(self._forcings()) > 1:
            raise ValueError("give at most one of target, target_ids, prefix and prefix_ids")
        if self.pool and self.steps:
            raise ValueError("a pooled trace has words in place of steps, so it takes no `steps`")
        if self.experiment and self.format != "text":
            raise ValueError("forcing and edits take plain text, not HTML or Markdown")
        return self

    @property
    def has_tensors(self) -> bool:
        return True

    @property
    def usable_precision(self) -> Precision | None:
        """Only the torch network can be changed as it runs."""
        return "float32" if self.edits else self.precision

    @property
    def experiment(self) -> Experiment | None:
        given = self.source_ids, self.target, self.target_ids, self.prefix, self.prefix_ids, self.edits
        return Experiment(*given, is_alone=True) if self.source_ids or self.edits or self._forcings() else None

    def detail(self, available: dict[str, Point]) -> Detail:
        points = tuple(select(available, self.points))
        return replace(
            super().detail(available),
            sentences=True,
            candidates=True,
            tree=self.beam > 1,
            output=self.output,
            pool=self.pool,
            recording=Recording(points, parse_range(self.steps), self.top, attention="attention" in self.include),
        )

    def _forcings(self) -> list[object]:
        return [each for each in (self.target, self.target_ids, self.prefix, self.prefix_ids) if each is not None]


class EachOptions(Checked):
    """For many texts, each taken as one sentence."""

    points: Patterns = None
    pool: Pooling = None
    top: Top = 0
    edits: Items[Edit] = Field([], max_length=256)
    precision: Precision | None = None
    beam: Beam = 1
    bare: bool = False

    def as_trace(self, output: str) -> TraceOptions:
        return TraceOptions(**{name: getattr(self, name) for name in EachOptions.model_fields}).model_copy(
            update={"output": output}
        )


class SubjectOptions(Checked):
    """Which translation a tool explains: the network's own, unless one is forced. The text is one sentence."""

    text: Sentence = ""
    source_ids: SourceIds = None
    target: Sentence | None = Field(None, description="A translation to force.")
    target_ids: TokenIds | None = Field(None, description="Exact tokens to force, the end token included.")
    beam: Beam = 1
    bare: bool = Field(False, description="Give the network the text with no guards.")
    precision: Precision | None = Field(None, description="It is float32 whatever is asked.")

    @model_validator(mode="after")
    def _one_forcing(self) -> Self:
        if self.target is not None and self.target_ids:
            raise ValueError("give target or target_ids, not both")
        return self


Step = Annotated[int, Field(ge=0, description="A place in the translation's tokens, from 0.")]
Rival = Annotated[
    Annotated[StrictInt, Field(ge=0)] | Term | None, Field(description="A word, or a token's id, to compare it with.")
]


class AttributionOptions(SubjectOptions):
    step: Step
    rather_than: Rival = None
    method: Method = "occlusion"


class PatchingOptions(SubjectOptions):
    other: Sentence = Field(description="The sentence whose values are patched in.")
    step: Step | None = Field(None, description="By default, the first at which the two sentences disagree.")
    rather_than: Rival = None
    points: Patterns = Field(None, description="The rows of the map. By default, each layer's states.")


class WeightOptions(Checked):
    tensor: str
    rows: Steps | None = None


def parse_range(text: str | None) -> slice:
    start, _, stop = (text or ":").partition(":")
    return slice(int(start or 0), int(stop) if stop else None)
