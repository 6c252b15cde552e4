"""How well an imported model copies placeholders: python -m benchmarks.placeholders MODEL CORPUS STEM..."""

import json
import sys
from itertools import islice

from vitrail.model import Translator
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.pipeline.model import Model
from vitrail.model.search.greedy import greedy_search
from vitrail.model.search.hypothesis import Prompt
from vitrail.model.text.imported import ImportedPieces
from vitrail.model.text.normalise import normal_form
from vitrail.model.text.vocabulary import END, PLACEHOLDERS
from vitrail.model.training.augment import shared_spans

_SENTENCES, _LONGEST = 120, 110  # characters


def with_placeholders(model: Model, corpus: str) -> list[str]:
    """Short sentences in which the names and numbers that the reference copies are hidden."""
    pairs = open_corpus(corpus, model.config.languages).pairs
    texts = []
    for pair in islice((pair for pair in pairs if len(pair[0]) < _LONGEST and shared_spans(pair)), _SENTENCES):
        text = normal_form(pair[0], "pieces", model.config.languages[0])
        for span, placeholder in zip(shared_spans(pair), PLACEHOLDERS, strict=False):
            text = text.replace(span, placeholder, 1)
        texts.append(text)
    return texts


def count_copied(model: Model, texts: list[str], stem: str) -> int:
    """The sentences whose translation has each placeholder once."""
    source, target = (
        ImportedPieces(json.dumps(json.loads(each.to_bytes()) | {"stem": stem}).encode())
        for each in (model.blueprint.source, model.blueprint.target)
    )
    prompts = [Prompt([*ids, END], model.config.step_limit(len(ids))) for ids in map(source.encode, texts)]
    results = greedy_search(model.engine("int8"), prompts, scored=False)
    written = [target.decode(result.hypotheses[0].words) for result in results]
    return sum(
        all(a.count(mark) == b.count(mark) for mark in PLACEHOLDERS) for a, b in zip(texts, written, strict=True)
    )


if __name__ == "__main__":
    name, corpus, *stems = sys.argv[1:]
    model = Translator.load(name).model
    texts = with_placeholders(model, corpus)
    for stem in stems:
        print(f"{stem}1: every placeholder copied in {count_copied(model, texts, stem)} of {len(texts)} sentences")
