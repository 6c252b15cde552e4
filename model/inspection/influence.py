"""How much each prediction depends on the source, found by taking parts of the source away."""

from collections.abc import Sequence

import torch
from torch import Tensor

from vitrail.model.inspection.recorder import Array
from vitrail.model.network.network import Network
from vitrail.model.network.packing import Packed
from vitrail.model.network.probe import unwatched
from vitrail.model.text.vocabulary import START

MAX_TOKENS = 160  # on each side: the work grows with their product


class _Blanking:
    def __init__(self, kept: Tensor) -> None:
        self._kept = kept.t().reshape(-1, 1)  # equal lengths pack position by position

    def __call__(self, point: str, value: Tensor) -> Tensor:
        return value * self._kept if point == "encoder.embedding" else value


@torch.inference_mode()
def measure_influence(network: Network, source: Sequence[int], target: Sequence[int]) -> tuple[Array, Array]:
    """KL divergence, in nats, from each step's prediction to the one made with embeddings set to zero.

    Returns [target, source] for blanking one token, and [target] for blanking all. The target is forced.
    """
    size, device = len(source), network.device
    kept = torch.cat([torch.ones(1, size), 1 - torch.eye(size), torch.zeros(1, size)]).to(device)
    state, memory = network.encode(Packed([source] * len(kept), device), _Blanking(kept))
    divergences = []
    for token in (START, *target[:-1]):
        logits, state = network.decoder.step(torch.full((len(kept),), token, device=device), state, memory, unwatched)
        logprobs = logits.log_softmax(-1)
        divergences.append((logprobs[:1] - logprobs[1:]) @ logprobs[0].exp())
    result = torch.stack(divergences).clamp_min(0).numpy(force=True)
    return result[:, :-1].copy(), result[:, -1].copy()
