"""Text that a tokeniser has spaced out, closed up again as the network met it in training."""

import regex

from vitrail.model.text.rewrite import Rewrite

_LOOKS_TOKENISED = regex.compile(r" [,.](?: |\Z)|\A[^']* [?!:]\Z")
_SPARE = regex.compile(
    r"""(?<=\S)\ (?=[,.)\]](?:\ |\Z)) | (?<=(?<!\S)[(\[])\ | (?<=\w)\ (?=-\ \w) | (?<=\w\ -)\ (?=\w)
      | (?<=\w)\ (?='(?:s|re|ve|ll|d|m|t)\b|n't\b|'\ ) | (?<=\b(?i:\w*qu|aujourd|[cdjlmnst])\ ?')\ (?=\w)""",
    regex.VERBOSE,
)
_UNELIDED = regex.compile(
    r"""(?<=(?<![\w'-])(?:[djlmnst]|(?:jus|lors|puis)?qu))e\ (?=[aeiouyéèêâîôàh])
      | (?<=\bc)e\ (?=es|ét) | (?<=\bl)a\ (?=[aeiouéèê]) | (?<=\bs)i\ (?=ils?\b)""",
    regex.VERBOSE | regex.IGNORECASE,
)


def natural_spacing(text: Rewrite, language: str) -> Rewrite:
    """Some tokenisers also spell out French elisions: `le homme`."""
    if not _LOOKS_TOKENISED.search(text.text):
        return text
    return (text.sub(_UNELIDED, "'") if language == "fr" else text).sub(_SPARE, "")
