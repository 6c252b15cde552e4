"""ICU's and Fluent's choices among messages. Their structure is copied, and each branch is translated by itself.

{n, plural, one {One letter} other {# letters}}
{ $n ->
    [one] One letter
   *[other] { $n } letters
}
"""

from typing import Literal

import regex

from vitrail.model.text.rewrite import Rewrite, Span

STRUCTURE = "\x1a"  # no white space, which a verbose pattern would skip

_ICU = r"\{\s*+[\w.$-]++\s*+,\s*+(?:plural|select|selectordinal)\s*+,(?:\s*+offset:\s*+\d++)?"
_FLUENT = r"\{[^{}\n]{1,200}?->(?=\s*+(?:\*?\[|\Z))"
_HEAD = regex.compile(f"(?P<icu>{_ICU})|(?P<fluent>{_FLUENT})")
_IN_MESSAGE = regex.compile(rf"{_HEAD.pattern}|(?P<variant>\*?\[\s*+[\w.-]++\s*+\])|[{{}}]")
_BETWEEN_BRANCHES = regex.compile(r"\s*+(?:(?P<branch>=?[\w.-]++\s*+\{)|\}|\Z)")

type _Place = Literal["icu", "branch", "fluent", "field"]


def mask_choices(text: str) -> str:
    """The text with `STRUCTURE` for each character of a choice's structure."""
    return Rewrite(text).replace((start, end, STRUCTURE * (end - start)) for start, end in _scan(text)[0]).text


def has_open_choice(text: str) -> bool:
    return _scan(text)[1]


def _scan(text: str) -> tuple[list[Span], bool]:
    """A choice that breaks its grammar is given up where it does so."""
    structure: list[Span] = []
    inside: list[_Place] = []
    position = 0
    while position < len(text):
        place = inside[-1] if inside else None
        match = (_BETWEEN_BRANCHES.match if place == "icu" else _IN_MESSAGE.search if place else _HEAD.search)(
            text, position
        )
        if match is None and place != "icu":
            break
        if match is None or match[0].endswith("}"):
            inside.pop()
            is_structure = place != "field"
        elif match.lastgroup in ("icu", "fluent", "branch"):
            inside.append(match.lastgroup)  # type: ignore[arg-type]
            is_structure = True
        elif match[0] == "{":
            inside.append("field")
            is_structure = False
        else:
            is_structure = place == "fluent"
        if match:
            position = match.end()
            structure += [match.span()] * is_structure
    return structure, bool(inside)
