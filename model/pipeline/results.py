"""What a translator returns. These classes are also the HTTP replies, and their OpenAPI schema."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from pydantic.json_schema import SkipJsonSchema

from vitrail.model.engines.engine import Array
from vitrail.model.errors import InputError, MissingTensorError
from vitrail.model.inspection.diagnosis import Diagnosis
from vitrail.model.inspection.drawn import Drawn, as_svg, save_figure
from vitrail.model.inspection.pooling import pooled
from vitrail.model.inspection.tokens import (
    Link,
    Matrix,
    Nested,
    Span,
    TargetToken,
    Token,
    TracedToken,
    Word,
    piece_labels,
    words_of,
)
from vitrail.model.memory.memory import Example
from vitrail.model.store.config import Precision
from vitrail.model.text.rewrite import Rewrite

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from vitrail.model.inspection.figures import Panel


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
class WordAlignment(Drawn):
    """Which words translate which: `weights[target][source]` is the probability of a link, not attention."""

    source_words: list[str]
    target_words: list[str]
    source_spans: list[Span]
    target_spans: list[Span]
    weights: Matrix
    links: list[Link]

    def _figure(self) -> Figure:
        from vitrail.model.inspection.figures import Panel, heat_maps

        panel = Panel(self.source_words, self.target_words, self.weights)
        return heat_maps([[panel]] if self.weights.size else [], "Probability of a link")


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
    """`attention[i][j]` is the weight on source token j in the step that wrote target token i.

    `read_as` is what the network read, if text handling changed it. The words are the rows of a pooled trace.
    """

    source_span: Span
    target_span: Span
    logprob: float
    source_tokens: list[Token]
    target_tokens: list[TracedToken | TargetToken]
    attention: Matrix | None
    truncated: bool
    repairs: list[str]
    confidence: float
    read_as: str | None = None
    examples: Examples | None = None
    alternatives: list[Alternative] | None = None
    alignment: WordAlignment | None = None
    tensors: dict[str, Nested] | None = None
    source_words: list[Word] | None = None
    target_words: list[Word] | None = None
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
    _text: SkipJsonSchema[str] = field(default="", repr=False)  # it is not sent back

    @property
    def source(self) -> str:
        """The text that was translated."""
        return self._text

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
        fields = {name: value for name, value in vars(self).items() if value is not None and name[0] != "_"}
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
        return to_npz(fields, [fields])

    def heat_map(self) -> str:
        """The attention of every sentence, by pieces, as SVG."""
        return as_svg(lambda: _side_by_side([self], pieces=True))

    def save(self, file: str | PathLike[str], *beside: Translation, pieces: bool = False) -> None:
        """Write the attention as SVG, PNG or PDF, by the file's suffix, with other translations beside it."""
        for each in (self, *beside):
            if not each._panels(pieces=True):
                raise InputError(f"This translation by '{each.model}' has no attention to draw.")
        save_figure(lambda: _side_by_side([self, *beside], pieces=pieces), file)

    def _repr_svg_(self) -> str | None:
        has_attention = any(each.attention is not None for each in self.sentences or ())
        return as_svg(lambda: _side_by_side([self], pieces=False)) if has_attention else None

    def _panels(self, *, pieces: bool) -> list[Panel]:
        from vitrail.model.inspection.figures import Panel

        panels = []
        for each in self.sentences or ():
            sides = (each.source_tokens, self._text), (each.target_tokens, self.translation)
            if each.attention is not None and pieces:
                columns, rows = (piece_labels(*side) for side in sides)
                panels.append(Panel(columns, rows, each.attention))
            elif each.attention is not None:
                source, target = (words_of(*side) for side in sides)
                weights = pooled(pooled(each.attention, 1, source, "sum"), 0, target, "mean")
                panels.append(Panel([word.text for word in source], [word.text for word in target], weights))
        return panels


def _side_by_side(results: Sequence[Translation], *, pieces: bool) -> Figure:
    """A column for each translation, and a row for each sentence."""
    from vitrail.model.inspection.figures import heat_maps

    columns = [
        [replace(panel, title=each.model * (len(results) > 1)) for panel in each._panels(pieces=pieces)]
        for each in results
    ]
    return heat_maps([[panel for panel in row if panel] for row in zip_longest(*columns)], "Attention")


@dataclass
class WeightRows(Drawn):
    name: str
    shape: list[int]  # of the whole tensor
    values: Nested

    def _figure(self) -> Figure:
        from vitrail.model.inspection.figures import image

        return image(np.atleast_2d(self.values), self.name)


def to_json(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY)


def to_npz(reply: object, traces: Sequence[dict[str, Any]]) -> bytes:
    """`traces` are the fields of the reply's translations. Their tensors are moved out, and their sentences counted."""
    sentences = (sentence for trace in traces for sentence in trace.get("sentences", ()))
    arrays = {
        f"{place}/{name}": tensor
        for place, sentence in enumerate(sentences)
        for name, tensor in sentence.pop("tensors", {}).items()
    }
    file = io.BytesIO()
    np.savez(file, reply=np.array(to_json(reply).decode()), **arrays)
    return file.getvalue()
