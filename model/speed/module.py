"""A torch module whose parts are quick to reach."""

from typing import Any

from torch import nn


class Module(nn.Module):
    """Torch finds a submodule only after an ordinary look-up has failed, and a step makes dozens of them."""

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in self._modules:
            vars(self)[name] = value
