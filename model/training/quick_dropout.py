"""Dropout, in a form that is faster on a CPU."""

import numpy as np
import torch
from torch import Tensor, nn


class QuickDropout(nn.Dropout):
    """NumPy draws the mask several times faster than torch does. Torch's seed still decides it."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p):
            return input
        draws = np.random.default_rng(int(torch.randint(1 << 62, ()))).random(input.shape, np.float32)
        return input * torch.from_numpy(draws).ge_(self.p).div_(1 - self.p)
