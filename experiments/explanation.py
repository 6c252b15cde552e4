"""Is attention an explanation? How well it, influence and attribution each predict what removing a word does."""

import random
from dataclasses import replace
from statistics import correlation
from typing import get_args

import numpy as np

from experiments.runs import options
from vitrail.model import Translator
from vitrail.model.engines.engine import Array
from vitrail.model.inspection.attribution import Method
from vitrail.model.inspection.pooling import pooled
from vitrail.model.inspection.tokens import words_of
from vitrail.model.network.families import AnyNetwork

SENTENCES, WORDS = 300, range(8, 21)


def predictions(
    translator: Translator, network: AnyNetwork, text: str, rng: random.Random
) -> tuple[Array, dict[str, Array]]:
    """For one word of the translation: what deleting each source word costs it, and each tool's guess at that."""
    found = translator.influence(text, bare=True)
    assert found.attention is not None
    source, target = ([token.id for token in side] for side in (found.source_tokens, found.target_tokens))
    written = [word for word in words_of(found.target_tokens, found.translation) if word.text[0].isalnum()]
    step, words = rng.choice(written).tokens[0], words_of(found.source_tokens, text)[:-1]

    shorter = [source[: word.tokens[0]] + source[word.tokens[1] :] for word in words]
    forced = translator.forced_pass(text, target_ids=target, bare=True, network=network)
    passes = (replace(forced, source_ids=ids, target_ids=target[: step + 1]) for ids in (source, *shorter))
    logprobs = np.array([each.logprobs()[step, target[step]] for each in passes])

    by_token = {"attention": found.attention[step], "influence": found.influence[step]}
    for method in get_args(Method):
        by_token[method] = translator.attribute(text, step, method=method, target_ids=target, bare=True).attribution
    guesses = {name: pooled(values, 0, words, "sum") for name, values in by_token.items()}
    return logprobs[0] - logprobs[1:], guesses | {"chance": np.array([rng.random() for _ in words], np.float32)}


def agreement(effects: Array, guesses: Array) -> tuple[float, float]:
    """Whether the first guess is the word that matters most, and Spearman's correlation over all the words."""
    ranks = np.stack([effects, guesses]).argsort().argsort()
    return float(effects.argmax() == guesses.argmax()), correlation(*ranks.tolist())


def main() -> None:
    lines = (options(__doc__).data / "test" / "newstest2013.en").read_text(encoding="utf-8").split("\n")
    texts = [line for line in lines if len(line.split()) in WORDS]
    translator, rng = Translator.load("en-fr"), random.Random(0)
    network = translator.network()
    rows = [predictions(translator, network, text, rng) for text in rng.sample(texts, SENTENCES)]
    print(f"{len(rows)} sentences. Names the word that matters most; rank correlation. With 95% margins.")
    for name in rows[0][1]:
        scores = np.array([agreement(effects, guesses[name]) for effects, guesses in rows])
        (first, rank), margins = scores.mean(0), 1.96 * scores.std(0, ddof=1) / len(rows) ** 0.5
        print(f"  {name:22}{first:5.0%} ± {margins[0]:.0%}   {rank:5.2f} ± {margins[1]:.2f}")


if __name__ == "__main__":
    main()
