"""The trace points of a translation memory. A request has them only if it has a memory or examples."""

import functools

from vitrail.model.network.points import LOGITS, READOUT, Axis, Point

NEIGHBOURS = 8
MIXTURE = "memory.mixture"

_EACH: tuple[Axis, ...] = ("step", "neighbour")


@functools.cache
def memory_points(vocabulary: int) -> dict[str, Point]:
    points = (
        Point(
            "memory.cosines",
            _EACH,
            NEIGHBOURS,
            "nearest",
            "cos(t, key[i])",
            "How like this step's readout are the nearest moments of the chosen pairs, nearest first.",
            (READOUT,),
            bounds=(-1.0, 1.0),
        ),
        Point(
            "memory.tokens",
            _EACH,
            NEIGHBOURS,
            "nearest",
            "next[i]",
            "The id of the token that followed each of those moments; 0 if it was a number or a name, and abstains.",
            (READOUT,),
        ),
        Point(
            "memory.shares",
            _EACH,
            NEIGHBOURS,
            "mix",
            "share = softmax(cos / temperature), over those that do not abstain",
            "Each neighbour's share of the memory's vote.",
            ("memory.cosines",),
            bounds=(0.0, 1.0),
        ),
        Point(
            "memory.weight",
            ("step", "unit"),
            1,
            "mix",
            "λ = most * max(0, (cos[0] - floor) / (1 - floor)) * the share that does not abstain",
            "How far the memory is believed. The floor is lower for a pair whose source is more like the sentence.",
            ("memory.cosines",),
            bounds=(0.0, 1.0),
        ),
        Point(
            MIXTURE,
            ("step", "vocabulary"),
            vocabulary,
            "mix",
            "log((1 - λ) * softmax(logits) + λ * sum of share[i] on next[i])",
            "The log-probabilities that the search used.",
            (LOGITS, "memory.tokens", "memory.shares", "memory.weight"),
        ),
    )
    return {point.name: point for point in points}
