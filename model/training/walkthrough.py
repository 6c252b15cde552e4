"""One training step of the tutorial's toy network, with every number kept."""

from dataclasses import dataclass

import torch
from torch.nn.functional import cross_entropy

from vitrail.model.corpora.corpus import Pair
from vitrail.model.engines.engine import Array
from vitrail.model.engines.packing import padded
from vitrail.model.engines.reference import ReferenceEngine, load_network, weights_of
from vitrail.model.network.design import Design
from vitrail.model.network.families import AnyNetwork
from vitrail.model.network.network import Network
from vitrail.model.network.points import Point
from vitrail.model.search.greedy import greedy_search
from vitrail.model.search.hypothesis import Prompt
from vitrail.model.search.recorder import Recorder, Recording
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.vocabulary import END, PAD, START, Words
from vitrail.model.training.hardware import Hardware
from vitrail.model.training.learner import Learner
from vitrail.model.training.recipe import resolve

PAIRS = [
    ("I am cold.", "J'ai froid."),
    ("Wait!", "Attends !"),
    ("I am ready.", "Je suis prêt."),
    ("I wait.", "J'attends."),
    ("Ready?", "Prêt ?"),
    ("I am here.", "Je suis ici."),
    ("Wait here!", "Attends ici !"),
    ("Here?", "Ici ?"),
    ("Cold?", "Froid ?"),
    ("I wait here.", "J'attends ici."),
]
LEARNING_RATE = 0.01


@dataclass(frozen=True)
class Walkthrough:
    cleaned: list[Pair]
    source: Words
    target: Words
    points: dict[str, Point]
    source_ids: list[list[int]]  # padded, like the next two
    previous: list[list[int]]
    expected: list[list[int]]
    tensors: list[dict[str, Array]]  # for each sentence of the batch
    probabilities: Array  # [sentence, step, vocabulary]
    loss: float
    updates: dict[str, tuple[Array, Array, Array]]  # each parameter before, its gradient, and after
    loss_after: float


def walk_through(*, attention: bool) -> Walkthrough:
    cleaned = [(normal_form(english, "words", "en"), normal_form(french, "words", "fr")) for english, french in PAIRS]
    source, target = (Words.learn((pair[side] for pair in cleaned), 100) for side in (0, 1))
    sizes = {"embedding_size": 4, "state_size": 5, "readout_size": 5}
    recipe = resolve(
        {"preset": f"tutorial-{'attention' if attention else 'plain'}", "architecture": sizes, "arithmetic": "float32"}
    )
    design = Design(recipe.full_architecture(), len(source), len(target))
    with torch.random.fork_rng([]):
        torch.manual_seed(recipe.seed)
        network = Network(design)

    examples = [(source.encode(english), target.encode(french)) for english, french in cleaned[:2]]
    prompts = [Prompt([*english, END], len(french) + 1, [*french, END]) for english, french in examples]
    sentences = [p.source for p in prompts], [[START, *ids] for _, ids in examples], [p.forced for p in prompts]
    source_ids, previous, expected = (torch.from_numpy(padded(each)) for each in sentences)

    def loss_of(network: AnyNetwork) -> torch.Tensor:
        return cross_entropy(network(source_ids, previous).flatten(0, 1), expected.flatten(), ignore_index=PAD)

    recorder = Recorder(ReferenceEngine(network), Recording(tuple(design.points.values())))
    forced = greedy_search(recorder, prompts)
    before, loss = weights_of(network), loss_of(network)
    gradients = [gradient.numpy() for gradient in torch.autograd.grad(loss, list(network.parameters()))]
    learner = Learner(load_network(design, before), recipe, Hardware(torch.device("cpu")))
    learner.learn(examples, LEARNING_RATE)
    after = weights_of(learner.network)
    return Walkthrough(
        cleaned=cleaned,
        source=source,
        target=target,
        points=design.points,
        source_ids=source_ids.tolist(),
        previous=previous.tolist(),
        expected=expected.tolist(),
        tensors=[recorder.tensors(row, result.hypotheses[0]) for row, result in enumerate(forced)],
        probabilities=network(source_ids, previous).softmax(-1).numpy(force=True),
        loss=loss.item(),
        updates=dict(zip(before, zip(before.values(), gradients, after.values(), strict=True), strict=True)),
        loss_after=loss_of(load_network(design, after)).item(),
    )
