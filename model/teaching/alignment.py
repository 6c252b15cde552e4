"""How much of a network's attention is on the right word."""

from collections.abc import Sequence

import torch
from torch import Tensor

from vitrail.model.engines.engine import Sentences
from vitrail.model.engines.packing import padded
from vitrail.model.network.families import AnyNetwork
from vitrail.model.network.points import ATTENTION
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.store.folder import Json
from vitrail.model.teaching.grammar import Phrase
from vitrail.model.text.vocabulary import END, START


def forced(network: AnyNetwork, sources: Sentences, previous: Sentences) -> tuple[Tensor, Tensor | None]:
    """Teacher forcing: the logits, and any attention as [sentence, step, source]."""
    steps: list[Tensor] = []

    def keep_attention(point: str, value: Tensor) -> Tensor:
        if point == ATTENTION:
            steps.append(value)
        return value

    logits = network(torch.from_numpy(padded(sources)), torch.from_numpy(padded(previous)), keep_attention)
    return logits, torch.stack(steps, 1) if steps else None


@torch.no_grad()
def measure_alignment(sentences: Sequence[Phrase], network: AnyNetwork, blueprint: Blueprint) -> Json:
    """The network is made to write the right French. Each word's weight on its own English word is averaged."""
    sources = [[*blueprint.source.encode(" ".join([*each.english, "."])), END] for each in sentences]
    previous = [[START, *blueprint.target.encode(" ".join(each.french))] for each in sentences]
    _, attention = forced(network, sources, previous)
    if attention is None:
        return {}
    places = [(row, step, link) for row, each in enumerate(sentences) for step, link in enumerate(each.links)]
    return {"alignment": round(attention[torch.tensor(places).unbind(1)].mean().item(), 4)}
