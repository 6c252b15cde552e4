"""Why this token and not that one: how much each token that the network had read spoke for it, or against it.

The score is the token's log-probability, less its rival's. A token is absent when its embedding is zero or, for a
Transformer's integrated gradients, the vocabulary's mean.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vitrail.model.engines.engine import Array, Contrast, Variants
from vitrail.model.errors import InputError
from vitrail.model.inspection.rivals import Choice
from vitrail.model.inspection.study import SOURCE, WRITTEN, Finding, Study, Subject
from vitrail.model.inspection.tokens import Vector, piece_labels
from vitrail.model.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Method = Literal["occlusion", "integrated_gradients", "gradient_x_input"]

MAX_TOKENS = 160

_FIRST_INTERVALS, _MOST_INTERVALS = 16, 256
_TOLERANCE, _LEAST_ERROR = 0.04, 0.001  # of the difference that is shared out; and in nats
_CANCELLING = 5  # times the tolerance, for the intervals' errors without their signs
_HALVES, _QUARTERS = np.array([1, 3]) / 4, np.array([1, 2, 3, 5, 6, 7]) / 8  # the nodes that an interval gains


@dataclass
class Attribution(Finding):
    """Positive values speak for `token`. `target_tokens` are those written before it.

    `score` is what is explained, and `baseline` is the score with every token absent.
    """

    step: int
    token: Choice
    rather_than: Choice | None
    method: Method
    score: float
    baseline: float
    attribution: Vector
    target_attribution: Vector

    def _figure(self) -> Figure:
        from vitrail.model.inspection.figures import bars

        groups = {"Source": (piece_labels(self.source_tokens, self._text), self.attribution)}
        if self.target_tokens:
            groups["Written"] = piece_labels(self.target_tokens, self.translation), self.target_attribution
        title = " rather than ".join(each.label for each in (self.token, self.rather_than) if each)
        return bars(groups, f"Why {title}?", f"Nats for {self.token.label}")


class _Shares(NamedTuple):
    score: float
    baseline: float
    by_token: NDArray[np.floating]  # the source's, and then those written


def attribute(
    subject: Subject, vocabulary: Vocabulary, step: int, contrast: Contrast, method: Method
) -> Study[Attribution]:
    subject = subject.up_to(step)
    score, baseline, by_token = yield from _METHODS[method](subject, contrast)
    token, rival = Choice.of(vocabulary, contrast.token), contrast.rival
    choices = token, None if rival is None else Choice.of(vocabulary, rival)
    source, written = np.split(by_token.astype(np.float32), [len(subject.source_tokens)])
    return Attribution(*subject.heading, step, *choices, method, float(score), float(baseline), source, written)


def _occlusion(subject: Subject, contrast: Contrast) -> Study[_Shares]:
    """What the score loses when one token is absent."""
    count = len(subject.source_tokens) + len(subject.target_tokens)
    variants = _absences(subject, np.vstack([np.zeros(count), np.ones(count), np.eye(count)], dtype=np.float32))
    scores = yield from subject.vary(lambda forced, part: forced.scores(part, contrast), variants)
    return _Shares(scores[0], scores[1], scores[0] - scores[2:])


def _gradient_x_input(subject: Subject, contrast: Contrast) -> Study[_Shares]:
    """How fast the score falls as one token begins to fade."""
    scores, slopes = yield from _along_the_path(subject, contrast, [1, 0])
    return _Shares(scores[0], scores[1], slopes[0])


def _integrated_gradients(subject: Subject, contrast: Contrast) -> Study[_Shares]:
    """Those slopes, integrated as all the tokens fade in together (Sundararajan, Taly and Yan, 2017).

    Over any interval they must sum to the change in the score. Intervals in which Simpson's rule misses that are
    split, because a network often does nearly all its changing in a small part of the path.
    """
    blank: Array | float = 0
    if subject.forced.network.design.architecture.family == "transformer":  # T5 is chaotic near zero embeddings
        [blank] = yield [subject.once(lambda forced: forced.mean_embedding())]
    presence = np.linspace(0, 1, 2 * _FIRST_INTERVALS + 1)
    scores, slopes = yield from _along_the_path(subject, contrast, presence.tolist(), blank)
    while True:
        widths = np.diff(presence[::2])
        parts = (slopes[:-2:2] + 4 * slopes[1::2] + slopes[2::2]) * widths[:, None] / 6
        misses = parts.sum(1) - np.diff(scores[::2])
        errors, allowed = abs(misses), max(_LEAST_ERROR, _TOLERANCE * abs(scores[-1] - scores[0]))
        is_last = len(widths) >= _MOST_INTERVALS
        if abs(misses.sum()) <= allowed and (is_last or errors.sum() <= _CANCELLING * allowed):
            return _Shares(scores[-1], scores[0], parts.sum(0))
        if is_last:
            raise InputError("The score is too rough here for integrated gradients to add up: use occlusion.")
        worst = np.flatnonzero(errors > max(allowed / len(widths), errors.max() / 20) * 0.999)
        more = np.concatenate(
            [presence[2 * each] + widths[each] * (_QUARTERS if errors[each] > allowed else _HALVES) for each in worst]
        )
        more_scores, more_slopes = yield from _along_the_path(subject, contrast, more.tolist(), blank)
        order = np.argsort(presence := np.concatenate([presence, more]))
        presence = presence[order]
        scores, slopes = np.concatenate([scores, more_scores])[order], np.concatenate([slopes, more_slopes])[order]


def _along_the_path(
    subject: Subject, contrast: Contrast, presence: list[float], blank: Array | float = 0
) -> Study[tuple[Array, Array]]:
    """At each share of the way from the blank: the score, and each token's gradient times its whole way."""
    sources, count = len(subject.source_tokens), len(subject.source_tokens) + len(subject.target_tokens)
    variants = _absences(subject, np.repeat(1 - np.array(presence, np.float32)[:, None], count, 1), blank)
    found = yield from subject.vary(lambda forced, part: forced.slopes(part, contrast), variants, has_gradients=True)
    return found[:, 0], -np.delete(found[:, 1:], sources, 1)


def _absences(subject: Subject, absence: Array, blank: Array | float = 0) -> Variants:
    """The decoder's first input is the start token, which always stays."""
    source, written = np.split(absence, [len(subject.source_tokens)], 1)
    return {
        SOURCE: subject.blanked(SOURCE, source, blank),
        WRITTEN: subject.blanked(WRITTEN, np.pad(written, ((0, 0), (1, 0))), blank),
    }


_METHODS: dict[Method, Callable[[Subject, Contrast], Study[_Shares]]] = {
    "integrated_gradients": _integrated_gradients,
    "occlusion": _occlusion,
    "gradient_x_input": _gradient_x_input,
}
