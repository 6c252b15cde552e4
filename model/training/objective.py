"""The loss of a batch, as `Network.forward` would give it, with less work."""

from concurrent.futures import ThreadPoolExecutor

import torch
from torch import Tensor, nn

from vitrail.model.engines.quantisation import is_bounded
from vitrail.model.engines.quick_tanh import QuickTanh
from vitrail.model.machine import cpu_count
from vitrail.model.network.families import AnyNetwork
from vitrail.model.network.swapping import swap_layers
from vitrail.model.network.transformer.network import Transformer
from vitrail.model.training.batches import Batch
from vitrail.model.training.gradients import TrainingLinear
from vitrail.model.training.loss import cross_entropy, sampled_cross_entropy
from vitrail.model.training.quick_dropout import QuickDropout

_WORTH_SAMPLING = 4096  # tokens in the vocabulary


def readouts(network: AnyNetwork, batch: Batch) -> Tensor:
    """Teacher forcing. The readout feeds no later step, so it is made last, for all the real steps at once."""
    if isinstance(network, Transformer):  # no step waits for another
        readout: Tensor = network.decoder(batch.previous.T, *network.encode(batch.rows.flatten()[batch.places]))[0]
        return readout.transpose(0, 1).flatten(0, 1).index_select(0, batch.real)
    decoder = network.decoder
    s, encoded = network.encode(batch.rows, places=batch.places)
    words, states, contexts = decoder.embed(batch.previous), [], []
    for word in words.unbind():
        s, c = decoder.advance(word, s, encoded)
        states.append(s)
        contexts.append(c)
    s, c, word = (
        part.index_select(0, batch.real) for part in (torch.cat(states), torch.cat(contexts), words.flatten(0, 1))
    )
    return decoder.read_out(s, c, word)


class Objective(nn.Module):
    """It swaps the network's layers for quicker ones, which keep the same parameters."""

    def __init__(self, network: AnyNetwork, dtype: torch.dtype, *, sampled: bool) -> None:
        super().__init__()
        self.network, self._dtype = network, dtype
        self._sampled = sampled and network.design.target_tokens > _WORTH_SAMPLING
        architecture = network.design.architecture
        self._layers = swap_layers(
            network, nn.Linear, lambda name, layer: TrainingLinear(layer, dtype, bounded=is_bounded(name, architecture))
        )
        if network.encoder.embedding.weight.is_cpu:
            swap_layers(network, nn.Dropout, lambda _, layer: QuickDropout(layer.p))
            swap_layers(network, nn.Tanh, lambda *_: QuickTanh())
        self._threads = ThreadPoolExecutor(cpu_count())

    def forward(self, batch: Batch) -> Tensor:
        output = self.network.decoder.get_submodule("output")
        assert isinstance(output, TrainingLinear)

        def begin(layer: TrainingLinear) -> None:
            layer.begin_pass(backward=not (self._sampled and layer is output))

        # A matrix is rounded and packed on one thread, so the layers are shared out, the largest first.
        share_out = self._threads.map if self._dtype == torch.int8 else map
        list(share_out(begin, sorted(self._layers, key=lambda layer: -layer.weight.numel())))
        loss = sampled_cross_entropy if self._sampled else cross_entropy
        return loss(readouts(self.network, batch), output, batch.expected)
