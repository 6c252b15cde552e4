"""Which of a file's named fields hold the source and the target."""

import re
from collections.abc import Sequence

from vitrail.model.corpora.corpus import Languages
from vitrail.model.errors import CorpusError
from vitrail.model.text.languages.codes import language_of

_NOUN = r"[ _-]?(?:text|string|sentence|segment|term|phrase)s?"
_ROLES = (
    re.compile(rf"(?:source|src|original|input)(?:{_NOUN})?|term|terme|text|texte source"),
    re.compile(rf"(?:target|tgt|trg|translation|translated|reference|output|cible|traduction)(?:{_NOUN})?|texte cible"),
)
_DECORATION = re.compile(
    r"^(?:texte?|sentence|phrase|segment|terme?|source|target|cible|translation|traduction)s?[ _-](?:(?:en|in) (?=\w))?"
    rf"|{_NOUN}$|[ _-](?:words/sentences|translation)$"
)


def named_columns(names: Sequence[str], languages: Languages, where: str) -> tuple[int, int] | None:
    """The places of the source and the target, or None if these are not the names of such columns."""
    names = [name.strip().casefold() for name in names]
    codes = [language_of(_DECORATION.sub("", name), *languages) for name in names]
    by_language = [[place for place, code in enumerate(codes) if code == wanted] for wanted in languages]
    by_role = [[place for place, name in enumerate(names) if role.fullmatch(name)] for role in _ROLES]
    for sources, targets in (by_language, by_role):
        if sources and targets and sources != targets:
            if len(sources) + len(targets) > 2:
                rivals = ", ".join(names[place] for place in sorted(sources + targets))
                raise CorpusError(f"{where}: it is unclear which two of the columns {rivals} to read; keep two.")
            return sources[0], targets[0]
    found = [code for code in codes if code]
    if len(set(found)) > 1:
        raise wrong_languages(where, found, languages)
    return None


def wrong_languages(where: str, found: Sequence[str], wanted: Languages) -> CorpusError:
    return CorpusError(
        f"{where}: the languages are {','.join(found) or 'not given'}, not {','.join(wanted)}; see --languages."
    )
