"""What a network reveals, token by token, about which source token a target token translates."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from vitrail.model.inspection.recorder import ATTENTION, Array
from vitrail.model.network.network import Network
from vitrail.model.network.packing import Packed
from vitrail.model.network.probe import UNWATCHED, Probe
from vitrail.model.speed.selection import top
from vitrail.model.text.vocabulary import END, START

_RIVALS = 8  # from each step; together they stand in for the whole vocabulary in a softmax
_CELLS = 4096  # worked on at once


class Evidence(NamedTuple):
    """[target, source] each. The last source column is the end token."""

    attention: Array  # in the step that wrote the token
    next_attention: Array  # in the step after it
    likelihood: Array  # log p(token | context = h[j])
    similarity: Array  # of the two tokens' embeddings, where both languages share a table


class _Keeper(Probe):
    def __init__(self) -> None:
        self.values: dict[str, list[Tensor]] = {ATTENTION: [], "attention.query_state": [], "encoder.annotations": []}

    def __call__(self, point: str, value: Tensor) -> Tensor:
        if point in self.values:
            self.values[point].append(value)
        return value


@torch.inference_mode()
def gather_evidence(network: Network, source: Sequence[int], target: Sequence[int]) -> Evidence:
    """Neither sequence has its end token."""
    decoder, device, keeper = network.decoder, network.device, _Keeper()
    packed, previous = Packed([[*source, END]], device), torch.tensor([START, *target], device=device)
    states, contexts, words = (part[:-1] for part in network.teacher_force(packed, previous[:, None], keeper))
    attention, queries, annotations = (torch.cat(values) for values in keeper.values.values())
    written = previous[1:]

    logits = decoder.output(decoder.read_out(states[:, 0], contexts[:, 0], words[:, 0], UNWATCHED))
    rivals, places = torch.cat([written, top(logits, _RIVALS)[1].flatten()]).unique(return_inverse=True)
    rival_weights, rival_biases = decoder.output.rows(rivals)

    # Redo each step once for every source position, as if attention had all been there.
    likelihood = []
    for steps in torch.arange(len(target), device=device).split(max(1, _CELLS // len(annotations))):
        context, word = annotations[None], words[steps]
        state = decoder.absorb(context, word, queries[steps, None], UNWATCHED)
        scores = functional.linear(decoder.read_out(state, context, word, UNWATCHED), rival_weights, rival_biases)
        likelihood.append(scores.log_softmax(-1)[torch.arange(len(steps)), :, places[steps]])

    similarity = torch.zeros_like(attention[1:])
    if network.shape.tied:
        vectors = (functional.normalize(decoder.embedding(ids)) for ids in (written, packed.ids))
        similarity = functional.linear(*vectors)
    parts = attention[:-1], attention[1:], torch.cat(likelihood), similarity
    return Evidence(*(part.numpy(force=True) for part in parts))
