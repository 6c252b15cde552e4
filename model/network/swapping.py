"""How training and the compiler change the way that a layer computes, under unchanged equations."""

from collections.abc import Callable

from torch import nn


def swap_layers[Old: nn.Module, New: nn.Module](
    network: nn.Module, kind: type[Old], replacement: Callable[[str, Old], New]
) -> list[New]:
    """Replace each layer of a kind, given its name. Returns the new layers."""
    new = {name: replacement(name, layer) for name, layer in network.named_modules() if isinstance(layer, kind)}
    for name, layer in new.items():
        network.set_submodule(name, layer)
    return list(new.values())
