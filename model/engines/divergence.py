"""The KL divergence between two predictions, from their readouts.

Most variants of a long sentence barely move most steps. For those, the unlikely tokens can be lumped into one, which
saves scoring the whole vocabulary.
"""

import torch
from jaxtyping import Float
from torch import Tensor, nn

from vitrail.model.engines.engine import Pause

_LIKELY = 512  # tokens
_LARGEST_SPREAD, _LARGEST_ERROR = 0.5, 3e-4  # of the logits' changes, and of the result, if the rest are to be lumped
_AT_ONCE = 128


def divergences(
    output: nn.Linear,
    own: Float[Tensor, "step unit"],
    others: Float[Tensor, "variant step unit"],
    pause: Pause,
    *,
    may_lump: bool,
) -> Float[Tensor, "variant step"]:
    logp, moves = output(own).log_softmax(-1), others - own
    result = _lumped(output, logp, moves, pause) if may_lump else torch.full_like(moves[..., 0], torch.nan)
    for places in result.isnan().nonzero().split(_AT_ONCE):
        pause()
        variant, step = places.T
        result[variant, step] = _divergence(logp[step], moves[variant, step] @ output.weight.T)
    return result.clamp_min(0)


def _lumped(
    output: nn.Linear, logp: Float[Tensor, "step token"], moves: Float[Tensor, "variant step unit"], pause: Pause
) -> Float[Tensor, "variant step"]:
    """NaN where that would be too rough."""
    p = logp.exp()
    likely, tokens = p.topk(min(_LIKELY, p.shape[1]))
    result = torch.empty_like(moves[..., 0])
    for step, mean in enumerate(p @ output.weight):
        pause()
        rows, rest = output.weight[tokens[step]], (1 - likely[step].sum(0, keepdim=True)).clamp_min(1e-5)
        d = moves[:, step] @ torch.cat([rows, (mean - likely[step] @ rows)[None] / rest]).T
        result[:, step] = _divergence(torch.cat([logp[step, tokens[step]], rest.log()]).log_softmax(0), d)
        spread = d[:, :-1].std(1)
        result[(spread > _LARGEST_SPREAD) | (rest * spread**2 / 2 > _LARGEST_ERROR), step] = torch.nan
    return result


def _divergence(logp: Float[Tensor, "*variant token"], d: Float[Tensor, "variant token"]) -> Float[Tensor, " variant"]:
    """`d` is the change in the logits."""
    return (logp.softmax(-1) * (logp - (logp + d).log_softmax(-1))).sum(-1)
