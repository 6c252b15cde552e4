"""Tokens as a reply has them, and the words that they spell."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import GetPydanticSchema, conlist

from vitrail.model.alignment.links import UNIT
from vitrail.model.engines.engine import Array
from vitrail.model.text.vocabulary import PLACEHOLDERS

_TWO_INTEGERS = GetPydanticSchema(lambda _, schema_of: schema_of(conlist(int, min_length=2, max_length=2)))
Span = Annotated[tuple[int, int], _TWO_INTEGERS]
Link = Annotated[tuple[int, int], _TWO_INTEGERS]
Vector = Annotated[Array, GetPydanticSchema(lambda _, schema_of: schema_of(list[float]))]
Matrix = Annotated[Array, GetPydanticSchema(lambda _, schema_of: schema_of(list[list[float]]))]
Nested = Annotated[Array, GetPydanticSchema(lambda _, schema_of: schema_of(list[Any]))]

SPACE = "▁"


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
class Word:
    """A word or a mark, as the user's text has it. `tokens` is its first token, and one past its last."""

    text: str
    span: Span | None
    tokens: Span


def words_of(tokens: Sequence[Token], text: str) -> list[Word]:
    """Every token is in one word. The end token is a word by itself, and has no span."""
    spans = [token.span for token in tokens if token.span]
    extent = min((start for start, _ in spans), default=0), max((end for _, end in spans), default=0)
    within = {place for unit in UNIT.finditer(text, *extent) for place in range(unit.start() + 1, unit.end())}
    words: list[Word] = []
    for place, token in enumerate(tokens):
        span, first, before = token.span, place, words[-1].span if words else None
        if span and before and (span[0] < before[1] or span[0] in within or _is_lone_space(words[-1], tokens)):
            span, first = (min(before[0], span[0]), max(before[1], span[1])), words.pop().tokens[0]
        words.append(Word((span and text[slice(*span)].strip()) or token.text, span, (first, place + 1)))
    return words


def _is_lone_space(word: Word, tokens: Sequence[Token]) -> bool:
    return word.text == SPACE == tokens[word.tokens[0]].text


def piece_labels(tokens: Sequence[Token], text: str) -> list[str]:
    return [token.label(text).removeprefix(SPACE) or "␣" for token in tokens]
