"""What a translator returns. These classes are also the HTTP replies, and their OpenAPI schema."""

import io
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import orjson
from pydantic import GetPydanticSchema, conlist

from vitrail.model.engines.engine import Array
from vitrail.model.errors import MissingTensorError
from vitrail.model.inspection.diagnosis import Diagnosis
from vitrail.model.inspection.heatmap import heat_map_svg
from vitrail.model.memory.memory import Example
from vitrail.model.store.config import Precision
from vitrail.model.text.rewrite import Rewrite
from vitrail.model.text.vocabulary import PLACEHOLDERS

_TWO_INTEGERS = GetPydanticSchema(lambda _, schema_of: schema_of(conlist(int, min_length=2, max_length=2)))
Span = Annotated[tuple[int, int], _TWO_INTEGERS]
Link = Annotated[tuple[int, int], _TWO_INTEGERS]
Vector = Annotated[Array, GetPydanticSchema(lambda _, schema_of: schema_of(list[float]))]
Matrix = Annotated[Array, GetPydanticSchema(lambda _, schema_of: schema_of(list[list[float]]))]
Nested = Annotated[Array, GetPydanticSchema(lambda _, schema_of: schema_of(list[Any]))]


@dataclass
class Candidate:
    text: str
    id: int
    logprob: float


@dataclass
class Token:
    """A token as the network read or wrote it. The end token has no span."""

    text: str
    id: int
    span: Span | None

    def label(self, text: str) -> str:
        """For display: a placeholder shows the part of `text` that it stands for."""
        is_placeholder = self.span is not None and self.text in PLACEHOLDERS
        return f"[{text[slice(*self.span)][:24]}]" if is_placeholder and self.span else self.text


@dataclass
class TargetToken(Token):
    logprob: float


@dataclass
class TracedToken(TargetToken):
    top: list[Candidate]


@dataclass
class Alternative:
    translation: str
    logprob: float


@dataclass
class TreeNode:
    """A candidate that a beam search weighed. `parent` is a place in the step before."""

    parent: int | None
    text: str
    id: int
    logprob: float
    fate: str


@dataclass
class WordAlignment:
    """Which words translate which: `weights[target][source]` is the probability of a link, not attention."""

    source_words: list[str]
    target_words: list[str]
    source_spans: list[Span]
    target_spans: list[Span]
    weights: Matrix
    links: list[Link]


@dataclass
class Support:
    """The share of a token's probability that came from one of `pairs`."""

    pair: int
    share: float


@dataclass
class TokenExamples:
    """`alone` is the token that the network would have written at this step without any pair."""

    support: list[Support]
    alone: str
    alone_id: int


@dataclass
class Examples:
    """The pairs that shaped a sentence. With `exact`, its translation is that of `nearest`."""

    exact: bool
    pairs: list[Example]
    nearest: Example | None
    tokens: list[TokenExamples]


@dataclass
class Sentence:
    """`attention[i][j]` is the weight on source token j in the step that wrote target token i."""

    source_span: Span
    target_span: Span
    logprob: float
    source_tokens: list[Token]
    target_tokens: list[TracedToken | TargetToken]
    attention: Matrix | None
    truncated: bool
    repairs: list[str]
    confidence: float
    examples: Examples | None = None
    alternatives: list[Alternative] | None = None
    alignment: WordAlignment | None = None
    tensors: dict[str, Nested] | None = None
    tree: list[list[TreeNode]] | None = None
    diagnosis: Diagnosis | None = None

    def __getitem__(self, point: str) -> Array:
        if point not in (tensors := self.tensors or {}):
            raise MissingTensorError(f"This trace has no tensor {point!r}: ask for it in `points`.")
        return tensors[point]


@dataclass
class Translation:
    """`truncated` says that a length limit cut some sentence short."""

    model: str
    revision: str
    precision: Precision
    translation: str
    truncated: bool
    sentences: list[Sentence] | None = None

    def __str__(self) -> str:
        return self.translation

    def __getitem__(self, point: str) -> Array:
        """A tensor of a one-sentence trace, by the name of its point."""
        if not self.sentences or len(self.sentences) > 1:
            raise MissingTensorError(f"There is not exactly one sentence: use .sentences[i][{point!r}].")
        return self.sentences[0][point]

    def whole_alternatives(self) -> list[str]:
        """The whole text with each sentence's first alternative, then with each one's second, and so on."""
        sentences = self.sentences or []
        return [
            Rewrite(self.translation)
            .replace(
                (*sentence.target_span, alternative.translation)
                for sentence in sentences
                for alternative in (sentence.alternatives or [])[rank : rank + 1]
            )
            .text
            for rank in range(max((len(sentence.alternatives or ()) for sentence in sentences), default=0))
        ]

    def fields(self) -> dict[str, Any]:
        """Less the parts that were not asked for."""
        fields = {name: value for name, value in vars(self).items() if value is not None}
        if self.sentences is not None:
            fields["sentences"] = [
                {name: value for name, value in vars(sentence).items() if value is not None or name == "attention"}
                for sentence in self.sentences
            ]
        return fields

    def to_json(self) -> bytes:
        return to_json(self.fields())

    def to_npz(self) -> bytes:
        """Each tensor as `SENTENCE/POINT`, and the rest of the reply as a JSON string under `reply`."""
        fields = self.fields()
        arrays = {
            f"{place}/{name}": tensor
            for place, sentence in enumerate(fields.get("sentences", ()))
            for name, tensor in sentence.pop("tensors", {}).items()
        }
        file = io.BytesIO()
        np.savez(file, reply=np.array(to_json(fields).decode()), **arrays)
        return file.getvalue()

    def heat_map(self, source: str = "") -> str:
        """The attention of every sentence, as SVG. Given the source text, placeholders show what they stand for."""
        return heat_map_svg(
            [
                (
                    [token.label(source) for token in sentence.source_tokens],
                    [token.label(self.translation) for token in sentence.target_tokens],
                    sentence.attention,
                )
                for sentence in self.sentences or ()
                if sentence.attention is not None
            ]
        )

    def _repr_svg_(self) -> str | None:
        return self.heat_map() if any(each.attention is not None for each in self.sentences or ()) else None


@dataclass
class Influence:
    """KL divergence in nats when source embeddings are set to zero: one token's, or the whole source's."""

    model: str
    revision: str
    precision: Precision
    translation: str
    source_tokens: list[Token]
    target_tokens: list[TracedToken | TargetToken]
    influence: Matrix
    source_influence: Vector
    attention: Matrix | None


@dataclass
class WeightRows:
    name: str
    shape: list[int]  # of the whole tensor
    values: Nested


def to_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)
