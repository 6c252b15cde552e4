"""A network that has lost its place says the same thing again and again."""

from itertools import pairwise

import regex

from vitrail.model.text.rewrite import Span

_LOOP = regex.compile(
    r"""(?<![\w'-]) (?! ([nv]ous|elles?|lui|en|faire|très|had|that),?\ \1\ (?!\1) )  # these are doubled in earnest
        (?P<unit> \p{L}[\w'-]*+ (?:,?\ [\w'-]++){0,7}? ) (?P<again> (?:,?\ (?P=unit)(?![\w'-]))++ )
      | (?P<unit> [^\d\s.]{1,8}? ) (?P<again> (?P=unit){3,}+ )""",
    regex.VERBOSE | regex.IGNORECASE,
)
_WORD = regex.compile(r"[\w-]+")
_LONG_WORD = 14  # characters: a shorter word is not searched for a loop inside it


def find_loops(source: str, written: str) -> list[Span]:
    """Each repetition after the first. It is no loop if the source repeats itself too."""
    loops = _repeats(written)
    return [] if not loops or _repeats(source) else loops


def _repeats(text: str) -> list[Span]:
    words = _WORD.findall(text.lower())
    # A loop of words ends with a word said twice running, or a pair of words said twice.
    has_echo = len(set(pairwise(words))) < len(words) - 1 or any(a == b for a, b in pairwise(words))
    could_loop = has_echo or max(map(len, text.split()), default=0) > _LONG_WORD
    return [match.span("again") for match in _LOOP.finditer(text)] if could_loop else []
