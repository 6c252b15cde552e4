"""Markup taken out of a text, so that its sentences can be translated whole. `html` and `markers` each find theirs."""

from dataclasses import dataclass, field

import regex

from vitrail.model.errors import TooLargeError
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

_VISIBLE, _WORD, _TAG = regex.compile(r"\S"), regex.compile(r"\p{L}{2}"), regex.compile(r"<[^<>]*+>")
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
    is_escaped: bool = False  # as HTML and XML are
    tags: list[tuple[Span, Element]] = field(default_factory=list)  # in order
    has_atoms: bool = False


class Marks:
    """A parser notes here, in order, what each span of a text is. A tag that finds no partner is an atom."""

    def __init__(self, text: str, *, is_escaped: bool = False) -> None:
        self.text, self._is_escaped = text, is_escaped
        self._changes: dict[Span, str | None] = {}  # None for an atom
        self._tags: list[tuple[Span, Element]] = []
        self._unclosed: list[tuple[str, Span, bool]] = []

    def replace(self, span: Span, text: str) -> None:
        self._changes[span] = text

    def atom(self, span: Span) -> None:
        self._changes[span] = None

    def boundary(self, span: Span) -> None:
        self._changes[span] = "\n"

    def open(self, name: str, span: Span, *, divisible: bool = False) -> None:
        self.atom(span)
        self._unclosed.append((name, span, divisible))
        if len(self._unclosed) > MAX_NESTING:
            raise TooLargeError(f"The text nests inline tags more than {MAX_NESTING} deep.")

    def close(self, name: str, span: Span, *, ends_sentence: bool = False, is_one_atom: bool = False) -> None:
        self.atom(span)
        depth = next((d for d in reversed(range(len(self._unclosed))) if self._unclosed[d][0] == name), None)
        if depth is None:
            return
        _, opening, divisible = self._unclosed[depth]
        del self._unclosed[depth:]
        content = self.text[opening[1] : min(span[0], opening[1] + 500)]
        is_index = name in ("sup", "sub") and not _WORD.search(_TAG.sub("", content))  # a footnote or an exponent
        if is_one_atom or is_index or not _VISIBLE.search(self.text, opening[1], span[0]):  # or an icon or an anchor
            while self._changes.popitem()[0] != opening:
                pass
            while self._tags and self._tags[-1][0] > opening:
                self._tags.pop()
            self.atom((opening[0], span[1]))
        else:
            element = Element(opening, span, divisible)
            self._tags += (opening, element), (span, element)
            self._changes[opening], self._changes[span] = "", "\n" * ends_sentence

    def marked(self) -> Marked:
        """The text's own characters of that range become atoms too, so that none is taken for another."""
        replacements: list[Replacement] = []
        done, changes = 0, dict.fromkeys(match.span() for match in ATOM.finditer(self.text)) | self._changes
        for start, end in sorted(changes, key=lambda span: (span[0], -span[1])):
            if start >= done:
                new, done = changes[start, end], end
                replacements.append((start, end, chr(_FIRST_ATOM + len(replacements) % _ATOMS) if new is None else new))
        tags = sorted(self._tags, key=lambda tag: tag[0])
        return Marked(self.text, without_marks(self.text, replacements), self._is_escaped, tags, has_atoms=True)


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
