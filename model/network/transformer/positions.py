"""Attention knows no order, so positions are put in: as the paper's sinusoids, or as T5's bias for each distance."""

import math

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from vitrail.model.network.transformer.architecture import TransformerArchitecture


def sinusoids(positions: Int[Tensor, " position"], size: int) -> Float[Tensor, "position unit"]:
    """Section 3.5. The paper alternates sines and cosines; here, as in Marian, all the sines come first."""
    wavelengths = torch.tensor([10000 ** (i / size) for i in range(0, size, 2)], dtype=torch.float64)
    angles = positions[:, None].double() / wavelengths.to(positions.device)
    return torch.cat([angles.sin(), angles.cos()], -1).float()


class RelativeBias(nn.Module):
    """Each head learns a number to add to the score of a key at each distance (Raffel et al., section 2.1)."""

    def __init__(self, architecture: TransformerArchitecture, *, both_ways: bool) -> None:
        super().__init__()
        self.farthest = farthest = architecture.farthest
        self.embedding = nn.Embedding(architecture.buckets, architecture.heads)
        distances = torch.arange(-farthest, farthest + 1)
        if both_ways:
            half = architecture.buckets // 2
            buckets = _bucket(distances.abs(), half, farthest) + half * (distances > 0)
        else:
            buckets = _bucket((-distances).clamp_min(0), architecture.buckets, farthest)
        self.buckets = nn.Buffer(buckets, persistent=False)

    def forward(self, distances: Int[Tensor, "position key"]) -> Float[Tensor, "head position key"]:
        """A distance is the key's position less the query's."""
        buckets = self.buckets[distances.clamp(-self.farthest, self.farthest) + self.farthest]
        bias: Tensor = self.embedding(buckets)
        return bias.permute(2, 0, 1)


def _bucket(distances: Tensor, buckets: int, farthest: int) -> Tensor:
    """Half of the buckets hold one distance each, and the others grow logarithmically."""
    near = buckets // 2
    far = near + (torch.log(distances.clamp_min(near) / near) / math.log(farthest / near) * (buckets - near)).long()
    return torch.where(distances < near, distances, far.clamp_max(buckets - 1))
