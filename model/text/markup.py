"""Markup taken out of a text, so that its sentences can be translated whole. `html` and `markers` each find theirs."""

from dataclasses import dataclass, field

import regex

from vitrail.model.text.rewrite import Replacement, Rewrite, Span

MAX_NESTING = 256

# Markup that stands in a sentence like a word (an image, a piece of code) becomes one private-use character.
ATOM = regex.compile(r"[\U000f0000-\U000ffffd]")
_FIRST_ATOM, _ATOMS = 0xF0000, 0xFFFE

INLINE = regex.compile(
    r"a|abbr|b|bd[io]|big|cite|code|data|del|dfn|em|font|i|img|input|ins|kbd|label|mark|math|nobr|q|s|samp|small"
    r"|span|strike|strong|su[bp]|svg|time|tt|u|var|wbr|g|x|ph|\w+-[\w-]+"
)
UNTRANSLATED = "code|kbd|math|pre|samp|svg|tt|var"

# Template code, as verbose patterns. A statement ends a sentence, since it must keep its place among the others.
TEMPLATE = r"""(?s:
      (?<!\{) \{\{++ (?:(?!\{\{).){0,1000}? \}\}++
    | \{% (?:(?!\{%).){0,1000}? %\} | \{\# (?:(?!\{\#).){0,1000}? \#\}
    | <% (?:(?!<%).)*? %> | <\?(?:php|=) (?:(?!<\?).)*? \?>
)"""
STATEMENT = rf"""(?:
      (?= \{{% | <%(?![-=]) | <\?php(?!\s++(?:echo|print)) | \{{\{{[-~]?\s*+(?:[\#/^]|(?:else|end|if|range)\b) )
      {TEMPLATE}
    | \{{ (?: [\#:/][a-z]{{2}} | (?:if|elseif|foreach)\  | else\b ) [^{{}}]{{0,200}}+ \}}
    | (?<!\w) @(?:if|elseif|unless|foreach|for|while) \ ?\( (?:[^()]|\([^()]{{0,200}}+\)){{1,200}}+ \)
    | (?<!\w) @(?:else|end(?:if|unless|foreach|for|while))\b
)"""

_NUMBER_GOES_ON = regex.compile(r"[\d\p{Sc}]")


@dataclass(frozen=True, slots=True, eq=False)
class Element:
    """A pair of inline tags, by their spans in the original."""

    opening: Span
    closing: Span
    divisible: bool  # it may be repeated around words that the translation has parted; a link may not


@dataclass(frozen=True)
class Marked:
    original: str
    plain: Rewrite
    is_html: bool = False
    tags: list[tuple[Span, Element]] = field(default_factory=list)  # in order


def atom(number: int) -> str:
    return chr(_FIRST_ATOM + number % _ATOMS)


def without_marks(text: str, replacements: list[Replacement]) -> Rewrite:
    """Tags that vanish between digits leave a space, or two numbers would become one."""
    parted = set()
    done = 0
    for place, (start, end, new) in enumerate(replacements):
        if not new and start >= done and text[start - 1 : start].isdecimal():
            done = end
            for following in range(place + 1, len(replacements)):
                if replacements[following][::2] != (done, ""):
                    break
                done = replacements[following][1]
            if _NUMBER_GOES_ON.match(text, done):
                parted.add(start)
    return Rewrite(text).replace((start, end, " " if start in parted else new) for start, end, new in replacements)
