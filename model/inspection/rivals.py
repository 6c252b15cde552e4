"""From "this word rather than that one" to a step and two tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from vitrail.model.alignment.links import UNIT
from vitrail.model.engines.engine import Contrast
from vitrail.model.errors import InputError
from vitrail.model.inspection.tokens import SPACE
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.vocabulary import END, SPECIALS, UNKNOWN, Vocabulary


@dataclass
class Choice:
    """A token that could be written at a step."""

    text: str
    id: int

    @classmethod
    def of(cls, vocabulary: Vocabulary, token: int) -> Self:
        return cls(vocabulary.tokens[token], token)

    @property
    def label(self) -> str:
        return f"“{self.text.removeprefix(SPACE)}”"


def contrast_at(blueprint: Blueprint, ids: Sequence[int], step: int, rival: str | int | None) -> tuple[int, Contrast]:
    """A rival word takes the place of the whole word at `step`. The step returned is where their pieces part."""
    tokens = blueprint.target.tokens
    if step >= len(ids):
        raise InputError(f"There is no step {step}: the translation has {len(ids)} tokens, counted from 0.")
    if isinstance(rival, str):
        is_a_piece = rival in tokens and (rival.startswith(SPACE) or rival in SPECIALS)
        step, rival = (step, tokens.index(rival)) if is_a_piece else _parting(blueprint, ids, step, rival)
    if rival is not None and rival >= len(tokens):
        raise InputError(f"The id {rival} is not a token of this model, which has {len(tokens):,}.")
    if rival == ids[step]:
        raise InputError(f"rather_than is the token that stands at step {step}; name another.")
    return step, Contrast(ids[step], rival)


def _parting(blueprint: Blueprint, ids: Sequence[int], step: int, rival: str) -> tuple[int, int]:
    vocabulary, config = blueprint.target, blueprint.config
    words = [token for token in ids if token != END]
    written = vocabulary.decode(words)
    spans = [*vocabulary.spans(words, written), (len(written), len(written))]
    units = (unit.span() for unit in UNIT.finditer(written))
    start, end = next((unit for unit in units if spans[step][0] < unit[1]), spans[-1])
    # The rival is spelt from the last space on: "homme" has other pieces after "l'", and so has a comma after a word.
    follows_a_word = rival[0] in ",.)" and written[:start].endswith(" ")
    run = written.rfind(" ", 0, start - follows_a_word) + 1
    first = next(place for place, span in enumerate(spans) if span[0] >= run)
    following = next(place for place, span in enumerate(spans) if span[0] >= end)
    is_apart = rival[0].isalnum() and written[run:start][-1:] not in "'’-("  # a word in place of a mark
    spelt = written[run:start].rstrip() + " " * is_apart + rival
    pieces = vocabulary.encode(normal_form(spelt, config.text_form, config.languages[1]))
    if not pieces or UNKNOWN in pieces:
        raise InputError("rather_than is not a word that this model can write.")
    for place, (own, other) in enumerate(zip(ids[first:], [*pieces, *ids[following:][:1]], strict=False), first):
        if own != other:
            return place, other
    raise InputError(f"rather_than is the word that stands at step {step}; name another.")
