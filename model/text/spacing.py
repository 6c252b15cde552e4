"""Text that a tokeniser has spaced out, closed up again as the network met it in training."""

import regex

from vitrail.model.text.languages import habits
from vitrail.model.text.rewrite import Rewrite

_LOOKS_TOKENISED = regex.compile(r" [,.](?: |\Z)|\A[^']* [?!:]\Z")
_SPARE = regex.compile(
    r"""(?<=\S)\ (?=[,.)\]](?:\ |\Z)) | (?<=(?<!\S)[(\[])\ | (?<=\w)\ (?=-\ \w) | (?<=\w\ -)\ (?=\w)
      | (?<=\w)\ (?='(?:s|re|ve|ll|d|m|t)\b|n't\b|'\ ) | (?<=\b(?i:\w*qu|aujourd|[cdjlmnst])\ ?')\ (?=\w)""",
    regex.VERBOSE,
)


def natural_spacing(text: Rewrite, language: str) -> Rewrite:
    return habits(language).untokenise(text).sub(_SPARE, "") if _LOOKS_TOKENISED.search(text.text) else text
