"""How a network is doing on the dev set."""

from itertools import batched, chain

import torch
from sacrebleu import CHRF
from torch.nn.functional import cross_entropy

from vitrail.model.corpora.corpus import Pair
from vitrail.model.engines.reference import ReferenceEngine
from vitrail.model.evaluation.metrics import bleu_for
from vitrail.model.network.families import AnyNetwork
from vitrail.model.search.greedy import greedy_search
from vitrail.model.search.hypothesis import Prompt
from vitrail.model.store.blueprint import Blueprint
from vitrail.model.store.folder import Json
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.vocabulary import END
from vitrail.model.training.batches import Batch
from vitrail.model.training.learner import target_tokens
from vitrail.model.training.objective import readouts

_BATCH = 128
_LOSS_ROWS = 1024
_SAMPLES = 5


class Validation:
    """Greedy search on the bare network, each line as one sentence."""

    def __init__(self, pairs: list[Pair], samples: list[str], blueprint: Blueprint) -> None:
        self._blueprint = blueprint
        config = blueprint.config
        self._samples = samples or [source for source, _ in pairs[:_SAMPLES]]
        pairs = sorted(pairs, key=lambda pair: len(pair[0]))
        normal = [normal_form(target, config.text_form, config.languages[1]) for _, target in pairs]
        self._examples = [
            (self._encode(source), blueprint.target.encode(target)[: 4 * config.longest_target])
            for (source, _), target in zip(pairs, normal, strict=True)
        ]
        language = config.languages[1]
        references = [[config.form.for_scoring(target, language) for _, target in pairs]]
        self._bleu, self._chrf = bleu_for(language, references=references), CHRF(references=references)

    @torch.no_grad()
    def measure(self, network: AnyNetwork, device: torch.device) -> Json:
        network.eval().to(device)
        groups = list(batched(self._examples, _BATCH, strict=False))
        loss = 0.0
        for group in groups:
            batch = Batch.of(group, device)
            parts = zip(readouts(network, batch).split(_LOSS_ROWS), batch.expected.split(_LOSS_ROWS), strict=True)
            loss += sum(cross_entropy(network.decoder.output(x), ids, reduction="sum").item() for x, ids in parts)
        outputs = list(chain(*(self._translate(network, [source for source, _ in group]) for group in groups)))
        samples = self._translate(network, [self._encode(sample) for sample in self._samples])
        return {
            "dev_loss": round(loss / target_tokens(self._examples), 4),
            "bleu": round(self._bleu.corpus_score(outputs, None).score, 2),
            "chrf": round(self._chrf.corpus_score(outputs, None).score, 2),
            "samples": [{"source": s, "translation": t} for s, t in zip(self._samples, samples, strict=True)],
        }

    def _encode(self, source: str) -> list[int]:
        config = self._blueprint.config
        ids = self._blueprint.source.encode(normal_form(source, config.text_form, config.languages[0]))
        return ids[: 4 * config.longest_source]  # a stray page of text must not exhaust memory

    def _translate(self, network: AnyNetwork, sources: list[list[int]]) -> list[str]:
        config = self._blueprint.config
        prompts = [Prompt([*source, END], config.step_limit(len(source))) for source in sources]
        found = greedy_search(ReferenceEngine(network), prompts, scored=False, padding_ends=config.form.padding_ends)
        return [self._blueprint.target.decode(result.hypotheses[0].words) for result in found]
