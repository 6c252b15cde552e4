"""Which of a Transformer's many heads to believe. It is decided for each sentence, so no model needs labelled links."""

import numpy as np

from vitrail.model.engines.engine import Array

_SHARPNESS = 8  # chosen on the Hansards dev set


def pooled(weights: Array) -> Array:
    """From [head, target, source] to [target, source], with nothing on the end token, where idle heads rest.

    A head counts for more the nearer it comes to pairing the tokens off, one to one.
    """
    shares = weights[..., :-1] / weights[..., :-1].sum(-1, keepdims=True).clip(1e-9)
    pairing = (shares * shares / shares.sum(1, keepdims=True).clip(1)).sum((1, 2))
    trust = (pairing / pairing.max().clip(1e-30)) ** _SHARPNESS
    return np.pad(np.einsum("h,hts->ts", trust / trust.sum().clip(1), shares), ((0, 0), (0, 1)))
