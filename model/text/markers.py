"""Plain text has markup too. Paired markers travel with their words; escapes and statements end a sentence."""

import regex

from vitrail.model.text.choices import STRUCTURE, mask_choices
from vitrail.model.text.languages.language import Language
from vitrail.model.text.layout import blank_fences
from vitrail.model.text.markup import MAX_NESTING, STATEMENT, TEMPLATE, UNTRANSLATED, Element, Marked, without_marks
from vitrail.model.text.rewrite import Replacement, Rewrite, Span

_ANY = regex.compile(r"[*_~<\[{\\@]")
_BLOCK = "br|p|div|li|ul|ol|h[1-6]|t[dhr]|table|title|button|option"
_BBCODE = "[bius]|url|color|size|quote|font"
_MARK = regex.compile(
    rf"""
      (?P<end> {STATEMENT} | {STRUCTURE}++ | </?(?i:{_BLOCK})(?:\s[^<>\n]{{0,500}}+|/)?> )
    | (?P<line>\n)
    | (?P<code> (?<!`) (?P<ticks>`{{1,3}}+) [^`\n]{{1,1000}}+ (?P=ticks) | {TEMPLATE} | \[\[ [^\[\]\n]{{1,200}}+ \]\]
        | <(?P<element>{UNTRANSLATED})\b [^<>]{{0,200}}+ > [^<]{{0,1000}}+ </(?P=element)>
        | :// [^\s<>\]\\{STRUCTURE}]*+ (?<![*_]) | (?: (?<!\w)[A-Za-z]: | (?<![^\s"'(])\.{{1,2}} | \\ ) \\ \S*+ )
    | (?P<escape> (?:\\[nNrth])++ )
    | < (?P<name>\w[\w:.-]{{0,60}}+) (?P<opens>) (?:\s[^<>\n]{{0,500}}+)? (?<!/) >
    | </ (?P<name>\w[\w:.-]{{0,60}}+) (?P<closes>) >
    | \[ (?P<name>{_BBCODE}) (?P<opens>) (?:=[^\[\]\n]{{1,500}}+)? \] (?!\() | \[/ (?P<name>{_BBCODE}) (?P<closes>) \]
    | \{{ (?P<name>\\[bius]) (?: 1 (?P<opens>) | 0 (?P<closes>) ) \}}
    | (?P<code> \{{ [^{{}}\n{STRUCTURE}]{{0,200}}+ \}} )
    | (?<!\w) !?\[ (?P<opens>)
    | \] (?P<closes>) (?P<target> \( (?:[^()\n]|\([^()\n]{{0,200}}+\)){{1,2000}}+ \) | \[ [^\[\]\n]{{0,200}}+ \] )?
    | (?<![*~_]) (?P<name> \*{{1,3}}+ | _{{1,3}}+ | ~~ | \\" ) (?![~])
        (?: (?<![\w\\][*~_]++|\w\\") (?=[\w"“'(\[<{{`*_]) (?P<opens>)
          | (?<=[^\s*~_][*~_]++|\S\\") (?![^\W_]) (?P<closes>) )
    """,
    regex.VERBOSE,
)
_DIVISIBLE = regex.compile(r"[*~_]+|\\?[bius]|em|strong")
_WORD, _PHRASE = regex.compile(r"[^\W_]"), regex.compile(r"\p{L}[^\p{L}\s]*+\s++\S*?\p{L}")
_LOWER_WORD = regex.compile(r"\p{Ll}++(?![\w{])|\p{Ll}")


def strip_markers(text: str, language: Language) -> Marked:
    """A marker with no partner in its line stays in the text, as syntax."""
    if not _ANY.search(text):
        return Marked(text, Rewrite(text))
    replacements: list[Replacement] = []
    tags: list[tuple[Span, Element]] = []
    unclosed: list[regex.Match[str]] = []
    for mark in _MARK.finditer(mask_choices(blank_fences(text))):
        if mark["end"] or (mark["escape"] and _is_escape(mark, language)):
            replacements.append((*mark.span(), "\n"))
        elif mark["line"]:
            unclosed.clear()
        elif mark["opens"] is not None:
            unclosed = [*unclosed[-MAX_NESTING:], mark]
        elif mark["closes"] is not None and (element := _close(mark, unclosed)):
            tags += (element.opening, element), (element.closing, element)
    tags.sort(key=lambda tag: tag[0])
    replacements += ((*span, "") for span, _ in tags)
    return Marked(text, without_marks(text, sorted(replacements)), False, tags)


def _close(closing: regex.Match[str], unclosed: list[regex.Match[str]]) -> Element | None:
    name = closing["name"]
    depth = next((depth for depth in reversed(range(len(unclosed))) if unclosed[depth]["name"] == name), None)
    if depth is None:
        return None
    opening = unclosed[depth]
    del unclosed[depth:]
    # One word alone is a field in [brackets], and an identifier in __underscores__.
    needs_phrase = name == "__" or (name is None and not closing["target"])
    if not (_PHRASE if needs_phrase else _WORD).search(
        closing.string, opening.end(), min(closing.start(), opening.end() + 500)
    ):
        return None
    return Element(opening.span(), closing.span(), bool(name and _DIVISIBLE.fullmatch(name)))


def _is_escape(mark: regex.Match[str], language: Language) -> bool:
    r"""Rather than the start of \textbf, or of the name in docs\table."""
    following = _LOWER_WORD.match(mark.string, mark.end())
    if following is None or mark[0].endswith("N"):
        return True
    if not language.lexicon.words:
        return mark[0].endswith("n")
    if following[0] in language.function_words:
        return len(following[0]) > 2 or mark[0].endswith("n")
    return language.is_word(following[0]) and mark[0][-1] + following[0] not in language.lexicon.words
