"""Which language a text is in."""

import functools
from collections.abc import Collection

from py3langid.langid import MODEL_FILE, LanguageIdentifier

_SAMPLE = 4000  # characters


@functools.lru_cache(maxsize=1)
def _identifier(languages: frozenset[str]) -> LanguageIdentifier | None:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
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
