"""What a reviser should check first."""

import math
from collections.abc import Iterator
from typing import Any

import regex

from vitrail.model.pipeline.results import Sentence, Translation

COLUMNS = ("line", "confidence", "source", "translation", "doubtful", "repairs", "nearest_source", "nearest_target")

_WORD = regex.compile(r"\w[\w'-]*")
_DOUBT = math.log(0.3)  # of a whole word


def review_rows(text: str, result: Translation, first_line: int = 1) -> Iterator[dict[str, Any]]:
    """One for each sentence."""
    line, done = first_line, 0
    for sentence in result.sentences or ():
        line, done = line + text.count("\n", done, sentence.source_span[0]), sentence.source_span[0]
        nearest = sentence.examples.nearest if sentence.examples else None
        cells = (
            line,
            sentence.confidence,
            text[slice(*sentence.source_span)],
            result.translation[slice(*sentence.target_span)],
            _doubtful_words(sentence, result.translation),
            sentence.repairs,
            nearest.source if nearest else "",
            nearest.target if nearest else "",
        )
        yield dict(zip(COLUMNS, cells, strict=True))


def _doubtful_words(sentence: Sentence, translation: str) -> list[str]:
    if sentence.examples and sentence.examples.exact:
        return []
    tokens = [(token.span, token.logprob) for token in sentence.target_tokens if token.span]
    return [
        word[0]
        for word in _WORD.finditer(translation, *sentence.target_span)
        if sum(logprob for (start, end), logprob in tokens if start < word.end() and word.start() < end) < _DOUBT
    ]
