"""BLEU and chrF by sacreBLEU, overall and by sentence length, and a paired test between models."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from sacrebleu import BLEU, CHRF
from sacrebleu.significance import PairedTest

from vitrail.model.corpora.corpus import Pair
from vitrail.model.evaluation.metrics import bleu_for
from vitrail.model.memory.memory import Memory
from vitrail.model.pipeline.translator import Translator
from vitrail.model.store.folder import Json

_LENGTH_EDGES = (0, 10, 20, 30, 40, 50, None)  # source words
_RESAMPLES = 1000


@dataclass(frozen=True)
class System:
    """A model's translations of a corpus, beside what they are scored against."""

    name: str
    settings: Json
    sources: list[str]
    outputs: list[str]
    references: list[str]
    language: str = ""  # of the outputs
    numbers: Sequence[int] = ()  # each pair's place in the corpus, from 1

    @classmethod
    def run(cls, translator: Translator, pairs: Sequence[Pair], memory: Memory | None = None, **options: Any) -> System:
        """A pair that lacks a side is left out: there is nothing to translate, or nothing to score against."""
        model, language = translator.model, translator.model.config.languages[1]
        numbers = [number for number, pair in enumerate(pairs, 1) if all(map(str.strip, pair))]
        skipped, pairs = len(pairs) - len(numbers), [pairs[number - 1] for number in numbers]
        sources, references = ([pair[side] for pair in pairs] for side in (0, 1))
        outputs = [
            each.translation for each in translator.translate_batch(sources, include=[], memory=memory, **options)
        ]
        form = model.config.form
        outputs, references = ([form.for_scoring(text, language) for text in side] for side in (outputs, references))
        settings = {
            **options,
            "revision": model.weights.revision,
            "test_set": digest(pairs),
            "skipped": skipped,
            "precision": model.precision(options.get("precision")),
            "references": form.references,
        }
        if memory is not None:
            settings["in_memory"] = sum(memory.exact(source) is not None for source in sources)
        name = translator.name + " with the memory" * (memory is not None)
        return cls(name, settings, sources, outputs, references, language, numbers)


def digest(test_set: object) -> str:
    """Tells test sets apart by what they hold, whatever their files are called."""
    return hashlib.sha256(json.dumps(test_set).encode()).hexdigest()[:8]


def score(systems: Sequence[System]) -> list[Json]:
    """Each later system is tested against the first, or one with a memory against itself without."""
    reports = []
    for place, system in enumerate(systems):
        baseline = systems[place - 1 if "in_memory" in system.settings else 0]
        bleu, chrf = bleu_for(system.language), CHRF()
        report = {
            "model": system.name,
            **system.settings,
            "sentences": len(system.outputs),
            "bleu": round(bleu.corpus_score(system.outputs, [system.references]).score, 2),
            "chrf": round(chrf.corpus_score(system.outputs, [system.references]).score, 2),
            "bleu_signature": str(bleu.get_signature()),
            "chrf_signature": str(chrf.get_signature()),
            "by_length": _by_length(system),
        }
        if system is not baseline and system.references == baseline.references:
            report["paired_test"] = _paired_test(baseline, system)
        reports.append(report)
    return reports


def segments(system: System) -> list[Json]:
    """Every sentence, worst first."""
    bleu, chrf = bleu_for(system.language, effective_order=True), CHRF()
    rows: list[Json] = [
        {
            "model": system.name,
            "line": number,
            "chrf": round(chrf.sentence_score(output, [reference]).score, 1),
            "bleu": round(bleu.sentence_score(output, [reference]).score, 1),
            "source": source,
            "translation": output,
            "reference": reference,
        }
        for number, source, output, reference in zip(
            system.numbers, system.sources, system.outputs, system.references, strict=True
        )
    ]
    return sorted(rows, key=lambda row: row["chrf"])


def _by_length(system: System) -> list[Json]:
    """With 95% intervals, by resampling sentences."""
    metric = bleu_for(system.language, effective_order=True)
    scores = (metric.sentence_score(o, [r]) for o, r in zip(system.outputs, system.references, strict=True))
    counts = np.array([[*each.counts, *each.totals, each.sys_len, each.ref_len] for each in scores], float)
    words = np.array([len(source.split()) for source in system.sources])
    rng, groups = np.random.default_rng(0), []
    for low, high in pairwise(_LENGTH_EDGES):
        members = counts[(words > (low or 0)) & (words <= (high or np.inf))]
        if size := len(members):
            draws = [
                _bleu(np.bincount(rng.integers(size, size=size), minlength=size) @ members) for _ in range(_RESAMPLES)
            ]
            groups.append(
                {
                    "words": f"{(low or 0) + 1}-{high}" if high else f"over {low}",
                    "sentences": size,
                    "bleu": round(_bleu(members.sum(0)), 2),
                    "interval": np.percentile(draws, [2.5, 97.5]).round(2).tolist(),
                }
            )
    return groups


def _bleu(sums: np.ndarray) -> float:
    totals = sums.astype(int).tolist()
    return float(BLEU.compute_bleu(totals[:4], totals[4:8], totals[8], totals[9], smooth_method="exp").score)


def _paired_test(baseline: System, system: System) -> Json:
    """Koehn's paired bootstrap, as sacreBLEU runs it."""
    references = [system.references]
    metrics = {"BLEU": bleu_for(system.language, references=references), "chrF2": CHRF(references=references)}
    named: list[tuple[str, Sequence[str]]] = [("baseline", baseline.outputs), ("system", system.outputs)]
    outcome: Any = PairedTest(named, metrics, None, "bs", _RESAMPLES)()
    signatures, results = outcome
    test: Json = {"against": baseline.name}
    for key, name in (("bleu", "BLEU"), ("chrf", "chrF2")):
        # sacreBLEU counts only larger differences, so between equal outputs it would report 0.001.
        test[f"{key}_p"] = 1.0 if system.outputs == baseline.outputs else round(float(results[name][1].p_value), 4)
        test[f"{key}_signature"] = str(signatures[name])
    return test
