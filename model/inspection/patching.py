"""Where a network carries the difference between two sentences.

The first is translated over and over, each time with the other's values at one word of one layer. An effect is the
share of the way that this takes the score, from the first sentence's to the other's.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from vitrail.model.engines.engine import Array, Blend, Contrast
from vitrail.model.errors import InputError, TooLargeError
from vitrail.model.inspection.rivals import Choice, contrast_at
from vitrail.model.inspection.study import SOURCE, Finding, Study, Subject
from vitrail.model.inspection.tokens import Matrix, Span, Word, piece_labels, words_of
from vitrail.model.network.points import Point, select
from vitrail.model.store.blueprint import Blueprint

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_TOKENS, MAX_CELLS = 80, 2000

_LAYERS = {
    "recurrent": (SOURCE, "encoder.layers.*.state", "encoder.annotations", "attention.context", "decoder*.state"),
    "transformer": (SOURCE, "*.feed_forward.stream"),
}
_LEAST_GAP = 0.01  # nats


@dataclass
class Column:
    """A word of the text and its counterpart. Each has a first token, and one past its last."""

    text: str
    other: str
    tokens: Span
    other_tokens: Span


@dataclass
class Patching(Finding):
    """`score` is the log-probability of `token` less that of `rather_than`, and `other_score` is the other sentence's.

    `source_effects` is [source point, column], and `target_effects` is [target point, step], up to `step` itself.
    An effect of 0 changes nothing, and 1 does all that the other sentence does.
    """

    other_translation: str
    step: int
    token: Choice
    rather_than: Choice
    score: float
    other_score: float
    columns: list[Column]
    source_points: list[str]
    source_effects: Matrix
    target_points: list[str]
    target_effects: Matrix

    def _figure(self) -> Figure:
        from vitrail.model.inspection.figures import Panel, heat_maps

        words = [each.text if each.text == each.other else f"{each.text} → {each.other}" for each in self.columns]
        steps = [*piece_labels(self.target_tokens, self.translation), self.token.label]
        points, encoder = [*self.source_points, *self.target_points], len(self.source_points)
        effects = np.full((len(points), len(words) + 1 + len(steps)), np.nan, np.float32)
        effects[:encoder, : len(words)], effects[encoder:, -len(steps) :] = self.source_effects, self.target_effects
        title = f"What turns {self.token.label} into {self.rather_than.label}"
        return heat_maps([[Panel([*words, "", *steps], points, effects, title)]], "Effect", signed=True)


def layers_to_patch(blueprint: Blueprint, patterns: Sequence[str] | None) -> list[Point]:
    points = blueprint.design.points
    vectors = {name: each for name, each in points.items() if each.axes[1:] == ("unit",) and not each.stands_for}
    if patterns is None:
        layers = _LAYERS[blueprint.design.architecture.family]
        return [each for name, each in vectors.items() if any(fnmatchcase(name, layer) for layer in layers)]
    if chosen := [each for each in select(points, patterns) if each.name in vectors]:
        return chosen
    raise InputError("Patching needs points with one vector for each position or step, such as decoder.state.")


def patch(
    subject: Subject,
    other: Subject,
    blueprint: Blueprint,
    points: list[Point],
    step: int | None,
    rival: str | int | None,
) -> Study[Patching]:
    columns = _columns(subject, other)
    other = replace(other, forced=replace(other.forced, target_ids=subject.forced.target_ids))
    own_logprobs, other_logprobs = yield [each.once(lambda forced: forced.logprobs()) for each in (subject, other)]
    step, contrast = _question(blueprint, subject.forced.target_ids, own_logprobs, other_logprobs, step, rival)
    assert contrast.rival is not None
    score, other_score = (
        float(each[step, contrast.token] - each[step, contrast.rival]) for each in (own_logprobs, other_logprobs)
    )
    if abs(other_score - score) < _LEAST_GAP:
        raise InputError(
            f"The two sentences agree at step {step}, so there is no difference to find: try another step."
        )

    subject, other, names = subject.up_to(step), other.up_to(step), [point.name for point in points]
    places = {
        point.name: [(each, each + 1) for each in range(step + 1)]
        if point.axes[0] == "step"
        else [each.tokens for each in columns]
        for point in points
    }
    if (cells := sum(map(len, places.values()))) > MAX_CELLS:
        raise TooLargeError(f"That map has {cells:,} cells, and the limit is {MAX_CELLS:,}: narrow `points`.")
    own, theirs = yield [each.once(lambda forced: forced.values(names)) for each in (subject, other)]
    theirs |= {each.name: _fitted(each, theirs[each.name], columns) for each in points if each.axes[0] != "step"}

    # A patch that changes no value needs no pass: a forward state, say, before the word that differs.
    sites = [
        (name, column, slice(*span))
        for name in names
        for column, span in enumerate(places[name])
        if not np.allclose(own[name][slice(*span)], theirs[name][slice(*span)], atol=1e-5)
    ]
    effects = {name: np.zeros(len(places[name]), np.float32) for name in names}
    variants = {name: Blend(np.zeros((len(sites), len(own[name])), np.float32), theirs[name]) for name in names}
    for row, (name, _, positions) in enumerate(sites):
        variants[name].share[row, positions] = 1
    if sites:
        scores = yield from subject.vary(lambda forced, part: forced.scores(part, contrast), variants)
        for (name, column, _), patched in zip(sites, scores, strict=True):
            effects[name][column] = (patched - score) / (other_score - score)

    def side(width: int, *, is_target: bool) -> tuple[list[str], Array]:
        rows = [point.name for point in points if (point.axes[0] == "step") == is_target]
        return rows, np.array([effects[name] for name in rows], np.float32).reshape(-1, width)

    choices = Choice.of(blueprint.target, contrast.token), Choice.of(blueprint.target, contrast.rival)
    maps = *side(len(columns), is_target=False), *side(step + 1, is_target=True)
    return Patching(*subject.heading, other.translation, step, *choices, score, other_score, columns, *maps)


def _question(
    blueprint: Blueprint, ids: Sequence[int], own: Array, other: Array, step: int | None, rival: str | int | None
) -> tuple[int, Contrast]:
    """By default, the first token that the other sentence would not have written, or else the one it moves most."""
    if step is None:
        if rival is not None:
            raise InputError("rather_than needs a step.")
        steps = np.arange(len(ids))
        parting = np.flatnonzero((other.argmax(1) != ids) & (other.argmax(1) != own.argmax(1)))
        step = int(parting[0] if len(parting) else abs(own - other)[steps, ids].argmax())
    if rival is None and step < len(ids):
        rival = next(int(token) for token in np.argsort(-other[step]) if token != ids[step])
    return contrast_at(blueprint, ids, step, rival)


def _columns(subject: Subject, other: Subject) -> list[Column]:
    """Words that the two share, or that stand for each other, are paired. Any other run of words is one column."""
    sides = [(each, words_of(each.source_tokens, each.text)) for each in (subject, other)]
    own, theirs = ([tuple(each.forced.source_ids[slice(*word.tokens)]) for word in words] for each, words in sides)
    if own == theirs:
        raise InputError("The network reads the two sentences alike, so there is no difference to find.")
    runs: list[tuple[int, int, int, int]] = []
    for _, a, b, c, d in SequenceMatcher(None, own[:-1], theirs[:-1], autojunk=False).get_opcodes():
        runs += [(a + n, a + n + 1, c + n, c + n + 1) for n in range(b - a)] if b - a == d - c else [(a, b, c, d)]
    runs.append((len(own) - 1, len(own), len(theirs) - 1, len(theirs)))

    columns, a, c = [], 0, 0
    for _, b, _, d in runs:
        if a < b and c < d:  # words that only one sentence has go with the word after them
            (text, tokens), (other_text, other_tokens) = _joined(sides[0][1][a:b]), _joined(sides[1][1][c:d])
            columns.append(Column(text, other_text, tokens, other_tokens))
            a, c = b, d
    return columns


def _joined(words: Sequence[Word]) -> tuple[str, Span]:
    text = words[0].text
    for before, word in pairwise(words):
        text += word.text if before.span and word.span and before.span[1] == word.span[0] else f" {word.text}"
    return text, (words[0].tokens[0], words[-1].tokens[1])


def _fitted(point: Point, theirs: Array, columns: Sequence[Column]) -> Array:
    """The other sentence's values, at this one's positions.

    Of several pieces for one position, a recurrent state gives the last that it read, and any other point their mean.
    """
    rows = []
    for column in columns:
        pieces, count = theirs[slice(*column.other_tokens)], column.tokens[1] - column.tokens[0]
        for place in range(count):
            own = pieces[place * len(pieces) // count : -(-(place + 1) * len(pieces) // count)]
            rows.append({"forward": own[-1], "backward": own[0], None: own.mean(0)}[point.direction])
    return np.array(rows)
