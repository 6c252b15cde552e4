"""Fit a model's aligner.json: python tools/fit_aligner.py hansards-dev.pairs hansards-dev.gold [MODEL]"""

import json
import sys
from pathlib import Path

import numpy as np

from vitrail.model.alignment.evidence import gather_evidence
from vitrail.model.alignment.links import (
    Alignment,
    Matrix,
    Side,
    pair_features,
    probability,
    with_context,
)
from vitrail.model.evaluation.aer import Gold, alignment_scores, read_gold
from vitrail.model.pipeline.aligning import read_pair
from vitrail.model.pipeline.model import Model
from vitrail.model.store.aligner import ALIGNER
from vitrail.model.store.folder import Folder

PENALTY = 0.3
POSSIBLE_WEIGHT = 0.05  # a possible link is no error, but whole blocks of them say little
FOLDS = 6


def labels_of(gold: Gold, source: Side, target: Side) -> Matrix:
    """[target unit, source unit, (is a link, weight)]"""
    words = [[len(side.text[: start + 1].split()) - 1 for start, _ in side.units] for side in (source, target)]
    return np.array(
        [
            [
                (1, 1) if (s, t) in gold.sure else (1, POSSIBLE_WEIGHT) if (s, t) in gold.possible else (0, 1)
                for s in words[0]
            ]
            for t in words[1]
        ]
    )


def regress(features: list[Matrix], labels: list[Matrix]) -> Matrix:
    """Logistic regression by Newton's method."""
    x, both = (np.concatenate([each.reshape(-1, each.shape[-1]) for each in part]) for part in (features, labels))
    y, weight = both.T
    coefficients = np.zeros(x.shape[1])
    for _ in range(15):
        p = probability(x, coefficients)
        curvature = (x.T * (weight * p * (1 - p))) @ x + PENALTY * np.eye(x.shape[1])
        coefficients -= np.linalg.solve(curvature, x.T @ (weight * (p - y)) + PENALTY * coefficients)
    return coefficients


def fit(features: list[Matrix], labels: list[Matrix]) -> tuple[Matrix, Matrix]:
    first = regress(features, labels)
    return first, regress([with_context(each, probability(each, first)) for each in features], labels)


def main(pairs_path: Path, gold_path: Path, name: str = "en-fr") -> None:
    model = Model(Folder.find(name))
    pairs, golds = read_gold(pairs_path, gold_path)
    sides = [read_pair(model, *pair) for pair in pairs]
    evidence = gather_evidence(
        model.engine("int8"), model.blueprint.design, [(source.ids, target.ids) for source, target in sides]
    )
    features = [pair_features(each, *pair) for each, pair in zip(evidence, sides, strict=True)]
    labels = [labels_of(gold, *pair) for gold, pair in zip(golds, sides, strict=True)]

    links = {}
    for fold in range(FOLDS):
        others = [place for place in range(len(pairs)) if place % FOLDS != fold]
        first, second = fit([features[place] for place in others], [labels[place] for place in others])
        for place in range(fold, len(pairs), FOLDS):
            weights = probability(with_context(features[place], probability(features[place], first)), second)
            source, target = sides[place]
            links[place] = Alignment(source.units, target.units, weights).between_words(*pairs[place]).links
    print("Cross-validated:", alignment_scores([links[place] for place in range(len(pairs))], golds))
    fitted = [stage.round(4).tolist() for stage in fit(features, labels)]
    model.folder.update({ALIGNER: f"{json.dumps(fitted)}\n".encode()})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
