"""A torch module whose parts are quick to reach."""

from typing import Any

from torch import nn


class Module(nn.Module):
    """Torch finds a layer or a weight only after an ordinary look-up has failed, and a step makes dozens of them."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in self._modules or name in self._parameters:
            vars(self)[name] = value
