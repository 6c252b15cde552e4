"""A torch network of either family."""

from vitrail.model.network.architecture import Architecture
from vitrail.model.network.design import Design
from vitrail.model.network.network import Network
from vitrail.model.network.transformer.network import Transformer

type AnyNetwork = Network | Transformer


def new_network(design: Design, dropout: float = 0.0) -> AnyNetwork:
    return (Network if isinstance(design.architecture, Architecture) else Transformer)(design, dropout)
