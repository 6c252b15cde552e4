"""Which language a text is in."""

import functools
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

import regex

from vitrail.model.text.languages.language import Language

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_SAMPLE = 4000  # characters
_PASSAGE, _FEWEST_PASSAGES, _MOST_PASSAGES = 150, 3, 40  # characters in each, and how many
_SURE, _AGREEMENT = 0.8, 0.8
_CERTAIN, _FEWEST_WORDS = 99.9, 4  # percent, and the words of a sentence that can be so judged
_WORD = regex.compile(r"\p{L}{2,}")


def _load() -> LanguageIdentifier:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow, and English and French do without

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


_open_identifier = functools.cache(_load)  # chooses among all the languages that it knows


@functools.lru_cache(maxsize=8)
def _identifier(languages: frozenset[str]) -> LanguageIdentifier | None:
    identifier = _load()
    if not (known := languages.intersection(identifier.labels)):
        return None
    identifier.set_languages(sorted(known))
    return identifier


def detect(text: str, languages: Collection[str]) -> list[tuple[str, float]]:
    """The given languages, likeliest first, each with a percentage. Text without letters is English, at 0."""
    sample = text.strip()[:_SAMPLE]
    identifier = _identifier(frozenset(languages)) if any(map(str.isalpha, sample)) else None
    ranking = identifier.rank(sample) if identifier else [("en", 0)]
    return [(code, round(100 * float(chance), 1)) for code, chance in ranking]


def is_translated(sentence: str, source: Language, target: Language) -> bool:
    """Whether a sentence is surely in the target language already. Its names say nothing."""
    words = _WORD.findall(sentence)
    if not (source.lexicon.words and target.lexicon.words):
        ranking = detect(sentence, (source.code, target.code)) if len(words) >= _FEWEST_WORDS else []
        return len(ranking) == 2 and ranking[0][0] == target.code and ranking[0][1] >= _CERTAIN
    words = [word.lower() for place, word in enumerate(words) if not (place and word.istitle())]
    if not (source.function_words - target.function_words).isdisjoint(words):
        return False
    in_source, in_target = ({word for word in words if each.is_word(word)} for each in (source, target))
    return len(in_target - in_source) > 3 * len(in_source - in_target) and len(in_target) > 0.7 * len(set(words))


def plain_language(lines: Iterable[str]) -> str | None:
    """The language that nearly all of a text is surely in. A short, mixed or made-up text has none."""
    longest_first = sorted(dict.fromkeys(lines), key=len, reverse=True)
    passages = list(islice(_passages(longest_first), _MOST_PASSAGES))
    if len(passages) < _FEWEST_PASSAGES:
        return None
    verdicts = map(_open_identifier().classify, passages)
    votes = Counter(str(code) for code, chance in verdicts if chance >= _SURE)
    return next((code for code, count in votes.items() if count >= _AGREEMENT * len(passages)), None)


def _passages(lines: Iterable[str]) -> Iterator[str]:
    """Lines are joined, since a short one says little about its language."""
    passage = ""
    for line in lines:
        passage += f"{line.strip()[:_SAMPLE]} "
        if len(passage) >= _PASSAGE:
            yield passage
            passage = ""
