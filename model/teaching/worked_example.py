"""One step of a trained network that is small enough for a calculator."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, nll_loss

from vitrail.model.engines.engine import Array
from vitrail.model.engines.reference import ReferenceEngine, load_network, weights_of
from vitrail.model.network.architecture import Architecture
from vitrail.model.network.design import Design
from vitrail.model.network.network import Network
from vitrail.model.search.greedy import greedy_search
from vitrail.model.search.hypothesis import Prompt
from vitrail.model.search.recorder import Recorder, Recording
from vitrail.model.teaching.alignment import forced
from vitrail.model.text.vocabulary import END, START, Words

PAIRS = [
    ("red car", "voiture rouge"),
    ("yellow car", "voiture jaune"),
    ("red cat", "chat rouge"),
    ("yellow cat", "chat jaune"),
]
WEIGHT_DECIMALS = 1

_LINKS = [1, 0, 2]  # in every pair, the words cross over and then the end tokens meet
_STEP = 1  # it writes the first pair's adjective, for which attention has to go back
_UPDATES, _LINKS_WEIGHT = 250, 0.2
_SEED = 1  # from some first weights, a network this small never tells its two colours apart
# Nothing stands between the decoder's state and the scores of the words.
_TOY = Architecture(embedding_size=2, encoder_size=3, state_size=3, attention_size=2, readout_size=3, readout="state")


@dataclass(frozen=True)
class WorkedExample:
    source: list[str]  # with the end token
    written: str  # the word before this step
    vocabulary: list[str]
    weights: dict[str, Array]
    state: Array  # before this step
    values: dict[str, Array]  # by trace point, at this step
    probabilities: Array


def work_example(*, attention: bool) -> WorkedExample:
    source, target = (Words.learn((pair[side] for pair in PAIRS), 100) for side in (0, 1))
    english = [[*source.encode(pair[0]), END] for pair in PAIRS]
    french = [[*target.encode(pair[1]), END] for pair in PAIRS]
    design = Design(_TOY if attention else _TOY.without_attention(), len(source), len(target))
    weights = _trained_weights(design, english, french)

    recorder = Recorder(ReferenceEngine(load_network(design, weights)), Recording(tuple(design.points.values())))
    [result] = greedy_search(recorder, [Prompt(english[0], len(french[0]), french[0])])
    trace = recorder.tensors(0, result.hypotheses[0])
    values = {name: each[_STEP] if design.points[name].axes[0] == "step" else each for name, each in trace.items()}
    return WorkedExample(
        source=[source.tokens[token] for token in english[0]],
        written=target.tokens[french[0][_STEP - 1]],
        vocabulary=target.tokens,
        weights=weights,
        state=trace["decoder.state"][_STEP - 1],
        values=values,
        probabilities=torch.from_numpy(values["output.logits"]).softmax(-1).numpy(),
    )


def _trained_weights(design: Design, english: list[list[int]], french: list[list[int]]) -> dict[str, Array]:
    """Biases stay at zero, and the rest are rounded, so that a short page holds the exact network."""
    with torch.random.fork_rng([]):
        torch.manual_seed(_SEED)
        network = Network(design)
    learnt = [parameter for name, parameter in network.named_parameters() if not name.endswith("bias")]
    optimiser = torch.optim.AdamW(learnt, lr=0.03, weight_decay=0.1)
    for _ in range(_UPDATES):
        optimiser.zero_grad()
        _loss(network, english, french).backward()
        optimiser.step()
    return {name: values.round(WEIGHT_DECIMALS) for name, values in weights_of(network).items()}


def _loss(network: Network, english: list[list[int]], french: list[list[int]]) -> Tensor:
    """Four phrases can be learnt by heart, looking anywhere. So unlike the lab's, this network is told the links."""
    logits, attention = forced(network, english, [[START, *ids[:-1]] for ids in french])
    loss = cross_entropy(logits.flatten(0, 1), torch.tensor(french).flatten())
    if attention is None:
        return loss
    return loss + _LINKS_WEIGHT * nll_loss(attention.flatten(0, 1).log(), torch.tensor(_LINKS * len(french)))
