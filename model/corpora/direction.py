"""Whether a corpus is in the languages that it is said to be in."""

from collections.abc import Iterator
from itertools import islice

from vitrail.model.corpora.corpus import Languages, Pair
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages.codes import is_named, language_name

_SAMPLE = 5000  # pairs


def checked_direction(pairs: Iterator[Pair], languages: Languages, where: str) -> Iterator[Pair]:
    """The same pairs, unless their two sides are plainly in two languages that are not these, in this order."""
    from vitrail.model.text.detection import plain_language

    sample = list(islice(pairs, _SAMPLE))
    if all(map(is_named, languages)):
        source, target = found = [plain_language(pair[side] for pair in sample) or "" for side in (0, 1)]
        if all(map(is_named, found)) and source != target and (source, target) != languages:
            swap = "swap the sides or name them in a header, or " if (target, source) == languages else ""
            raise CorpusError(
                f"{where}: the text runs from {language_name(source)} to {language_name(target)}, but the languages "
                f"are {','.join(languages)}; {swap}use a model or --languages for {source},{target}."
            )
    yield from sample
    yield from pairs
