"""Does the source fade as decoding goes on, when there is no attention?"""

from collections.abc import Sequence

import numpy as np

from experiments.runs import FIGURES, options
from vitrail.model import Translator
from vitrail.model.corpora.corpus import Pair
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.evaluation.plots import COLOURS, figure

SENTENCES, WORDS = 60, range(25, 36)
STEPS, GROUP = 30, 5


def influence_by_step(model: str, pairs: Sequence[Pair]) -> np.ndarray:
    """[sentence, group of steps]. Both models are made to write the reference, so their steps are the same."""
    translator = Translator.load(model)
    results = [translator.influence(source, target=target).source_influence for source, target in pairs]
    return np.array([steps[:STEPS].reshape(-1, GROUP).mean(1) for steps in results if len(steps) > STEPS])


def main() -> None:
    test = options(__doc__).data / "test"
    corpus = open_corpus(f"{test}/newstest2013.en,{test}/newstest2013.fr", ("en", "fr"))
    pairs = [pair for pair in corpus.pairs if len(pair[0].split()) in WORDS][:SENTENCES]
    labels = [f"{first}-{first + GROUP - 1}" for first in range(0, STEPS, GROUP)]
    with figure(FIGURES / "fading.png", panels=2) as panels:
        for panel, models in zip(panels, (("rnnsearch", "rnnencdec"), ("en-fr", "en-fr-fixed")), strict=True):
            for model, colour in zip(models, COLOURS, strict=False):
                values = influence_by_step(model, pairs)
                mean, margin = values.mean(0), 1.96 * values.std(0, ddof=1) / len(values) ** 0.5
                print(f"{model}, {len(values)} sentences:", ", ".join(f"{value:.2f}" for value in mean))
                panel.plot(labels, mean, marker="o", color=colour, label=model)
                panel.fill_between(labels, mean - margin, mean + margin, color=colour, alpha=0.15, linewidth=0)
            panel.set(xlabel="Step", ylabel="Influence of the source (nats)")


if __name__ == "__main__":
    main()
