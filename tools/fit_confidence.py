"""Fit the weights of model/pipeline/confidence.py on newstest2013: python -m tools.fit_confidence DATA [MODEL]"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from numpy.typing import ArrayLike, NDArray
from sacrebleu.metrics.chrf import CHRF

from vitrail.model import Translator
from vitrail.model.corpora.corpus import Pair
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.pipeline.confidence import features
from vitrail.model.pipeline.options import Options

type Array = NDArray[np.float64]


def observe(translator: Translator, pairs: Sequence[Pair]) -> tuple[Array, Array]:
    """The features and the chrF of each line that was translated as one sentence."""
    rows, scores = [], []
    job = translator.start([source for source, _ in pairs], Options(include=["tokens"]))
    drafts = iter(part.draft for parts in job.future.result() for part in parts)
    for result, (_, reference) in zip(job.result(), pairs, strict=True):
        own = [next(drafts) for _ in result.sentences or ()]
        if len(own) == 1:
            rows.append(features(own[0]))
            scores.append(CHRF().sentence_score(result.translation, [reference]).score / 100)
    return np.array(rows), np.array(scores)


def rank_correlation(first: ArrayLike, second: ArrayLike) -> float:
    return float(np.asarray(np.corrcoef([np.argsort(np.argsort(each)) for each in (first, second)]))[0, 1])


def main(data: Path, model: str = typer.Argument("en-fr")) -> None:
    translator, test = Translator.load(model), data / "test"
    sets = {"newstest2013": f"{test}/newstest2013.en,{test}/newstest2013.fr", "pud": f"{test}/pud.tsv"}
    seen = {name: observe(translator, list(open_corpus(spec, ("en", "fr")).pairs)) for name, spec in sets.items()}
    weights = np.linalg.lstsq(*seen["newstest2013"])[0]
    print(f"_WEIGHTS = {tuple(weights.round(3).tolist())}")
    for name, (rows, scores) in seen.items():
        print(
            f"{name}, {len(rows)} sentences: rank correlation with chrF {rank_correlation(rows @ weights, scores):.3f}"
        )


if __name__ == "__main__":
    typer.run(main)
