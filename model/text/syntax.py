"""Only prose reaches the network. A run of other characters comes back as it came, whatever it may be.

Code that may hold spaces is found first, by its delimiters. Then each run between spaces must show that it is prose.
Every pattern is possessive or bounded, so that matching takes linear time.
"""

from collections.abc import Iterator
from functools import partial

import regex

from vitrail.model.text.guards import Guard, count_whole
from vitrail.model.text.languages.language import Language, words
from vitrail.model.text.markup import TEMPLATE, UNTRANSLATED
from vitrail.model.text.rewrite import Rewrite, Span

# A run of flags is taken whole, because at each one \X counts all those before it.
GRAPHEME = r"(?:\p{RI}++[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]*+|\X)"


def _nested(opening: str, closing: str) -> str:
    """Balanced brackets, three deep."""
    inner = other = f"[^{opening}{closing}]{{1,200}}+"
    for _ in range(3):
        whole = f"{opening}(?:{inner}){{0,20}}+{closing}"
        inner = f"{other}|{whole}"
    return whole


_BRACES, _PARENTHESES = _nested(r"\{", r"\}"), _nested(r"\(", r"\)")
_OPERAND = r"(?:[A-Za-z]|\d++)\b"
_DELIMITED = rf"""
    (?<!`) (?P<ticks>`{{1,3}}+) [^`]{{1,1000}}+ (?P=ticks) _{{0,2}}
  | {TEMPLATE} | [$%\#@]?{_BRACES} | \[\[ [^\[\]]{{1,200}}+ \]\] | &\#?\w{{2,10}}+;
  | \\\( [^()]{{1,200}}+ \) | (?<!\w) \$ [^\s\d$] [^$]{{0,80}}+ (?<=\S) \$ (?!\d)  # mathematics
  | <(?P<element>{UNTRANSLATED})\b [^<>]{{0,200}}+ > [^<]{{0,1000}}+ </(?P=element)>
  | <[^\s<>=-] [^<>]{{0,500}}+ (?<=[^\s-]) > | \[ (?: [^\s\[\]]{{1,100}}+ | [^\p{{L}}\[\]]{{1,200}}+ ) \]
  | (?:\b\w{{1,60}}+|[$%@]) (?!\((?:e?s|e)\)) {_PARENTHESES} | (?<==) (?: "[^"]{{0,200}}+" | '[^']{{0,200}}+' )
  | (?<=\\[\w.()-]{{1,60}}) (?:\ [A-Z(\d][\w.()-]*+){{1,3}}+ (?=\\)  # a folder's name
  | (?<![\w.,]) (?: \+\d{{1,3}} (?:[ .-]?(?:\(\d{{1,4}}\)|\d{{1,4}})){{3,6}}+ | \(\d{{3}}\)\ ?\d{{3}}-\d{{4}}
                  | 0\d{{1,4}} (?:\ \d{{2,4}}){{2,5}}+ | \d{{4}} (?:\ \d{{4}}){{3,6}}+ | \d{{3}}-\d{{4}}(?<!00) ) \b
  | \b {_OPERAND} (?: \ (?:[+*/^=<>]|[=<>!]=)\ {_OPERAND} ){{1,20}}+
  | (?<!\w) \$ (?: 1 | (?<=\$1\b.{{1,200}})[2-9] ) \b (?![.,]\d|\ \w+llion)  # a field, more often than a dollar
  | \p{{Co}}{{1,1000}}+
"""
_SYMBOL = rf"""
    (?: [0-9\#*]\ufe0f?\u20e3 | (?=[[\p{{So}}\p{{Sm}}\p{{Extended_Pictographic}}\p{{Me}}]--[\x00-\x7f°−]]){GRAPHEME} )++
  | (?<!\S) (?: [:;]-?[()DP] | <3 ) (?!\S) | (?<![.,;:!?'"()]) [.,;:!?'"()]{{7,}}+
"""
_OTHER_SCRIPTS = r"(?<!\w) \w*? [\p{L}--[\p{Latin}\p{Common}]] [\w\p{IsHan}\u3000-\u303f\uff00-\uffef]*+"
_FLAGS = regex.V1 | regex.VERBOSE
_IN_ANY_SCRIPT = regex.compile(rf"(?P<symbol>{_SYMBOL}) | {_DELIMITED}", _FLAGS)
_IN_LATIN = regex.compile(rf"(?P<symbol>{_SYMBOL}) | {_DELIMITED} | {_OTHER_SCRIPTS}", _FLAGS)
_CODE, _SIGN = "\1", "\2"  # stand for each character of what those found

_WORD = r"(?: Ma?c | [DL][aei] )? (?: \p{Lu}{2,}+s? | \p{L}[\p{Ll}\p{Lo}\p{Lm}\p{M}]*+ ) (?<![A-Za-z]{48})"
_CURRENCY = r"(?:\p{Lu}{0,3}\p{Sc})"
_ITEM = rf"""(?:
    (?: \p{{Lu}}\. )++ \p{{Lu}}\p{{Ll}}*+ | (?i: e\.g | i\.e | [ap]\.m | ph\.d | c\.-à-d )
  | {_WORD} (?:'{_WORD})*+ '? (?:\((?:e?s|e)\))? | {_CURRENCY} | °[CF]? | %(?!-) | \p{{Lu}}{{3}}\d++
  | (?:[-−](?=\p{{Sc}}))? {_CURRENCY}? [-−]?
    (?: \d{{1,3}} (?:[,.]\d{{3}})++ (?!\d) | \d++ | (?<!\S)(?=\.\d) ) (?:[.,]\d++)? (?::\d\d){{0,2}}
    (?: % | °[CF]? | {_CURRENCY} | h\d\d | [ap]\.m | '?\p{{L}}{{1,5}}[²³]? )? (?<!\d\p{{Lu}}{{3}})
  | (?<=\d\ (?:\p{{L}}{{1,2}}/)?) \p{{L}}{{1,3}}[²³]?
)"""
_PROSE = regex.compile(rf"{_ITEM} (?: (?: --?|[–—/]|\.\.\.|,(?=\p{{L}}) ) {_ITEM} ){{0,12}} -?", _FLAGS)
_PUNCTUATION = regex.compile(r"""[.,;:!?'"()¿¡&/–—。，、；：！？؟،।]*+|--?""")
_OPENING = regex.compile(r"""(?:["'(\[¿¡–—]|\.\.\.|\*(?=\p{Lu}\p{Ll}))*+""")
_SERIAL = regex.compile(r"\d/\d|\d-\d++-\d|\p{Lu}-\d|\de-?\d")
_SLASHED = regex.compile(r"(?<![\d\w/])(\p{L}{2,}+)(?:/(\p{L}{2,}+))++")
_FOLDERS = words("app application bin dev docs feature fix home image lib origin release test tests text user users")
_RUN = regex.compile(rf"[^\s|{_SIGN}]++")
# Most lines, and most runs, are plain words and ordinary punctuation.
_SUSPECT = regex.compile(
    r"""[^A-Za-zà-öø-ÿ ,.'"?!;:()-] | [a-z][A-Z] | [A-Z]{2}[a-rt-z] | [A-Za-z]{48}
      | [.,:;?!][^ ")'] | -- | (?<!\w)[-:]\S | \w\( | \)\w | [,'"?!()]{4}""",
    regex.VERBOSE,
)
_PLAIN_RUN = regex.compile(r"""["(]?(?:[A-Z]?[a-z]{0,40}+|\d{1,4}+)[.,;:?!]?[")]?""")
_BETWEEN_CODE = regex.compile(rf"[^{_CODE}]++")
_APART = regex.compile(
    rf"(?<=\p{{L}}[.!?]\"?){_CODE}++(?!\S)|(?<!\S){_CODE}++(?=\p{{Lu}}[\p{{Ll}}' ])"
)  # a footnote, a speaker
_WORDLESS = regex.compile(r"[^\p{L}\p{N}.!?|]{0,8}")
# Names such as iPad, G20 and R&D read better when the network sees them, and it usually copies them.
_NAME = regex.compile(r"[A-Za-z]{1,10}-?\d{1,3}|[a-zA-Z]{2,10}|[A-Z]{1,2}&[A-Z]")
_LONGEST_MERGE = 2000


def find_syntax(text: str, language: Language, *, latin: bool = True, has_tags: bool = False) -> list[Guard]:
    """In normalised text, in order, with neighbours merged. To a network that reads Latin, other scripts are syntax.

    A tag could lie between two neighbours, and would be lost inside one guard. So with `has_tags` they stay apart.
    """
    if not _SUSPECT.search(text):
        return []
    symbols: list[Span] = []

    def mask(match: regex.Match[str]) -> str:
        if match["symbol"]:
            symbols.append(match.span())
        return (_SIGN if match["symbol"] else _CODE) * len(match[0])

    masked = (_IN_LATIN if latin else _IN_ANY_SCRIPT).sub(mask, text)
    if _CODE in masked:
        apart = [match.span() for match in _APART.finditer(masked) if not text[match.start()].isalnum()]
        masked = Rewrite(masked).replace((start, end, _SIGN * (end - start)) for start, end in apart).text
        symbols += apart
    runs = (run.span() for run in _RUN.finditer(masked) if not _PLAIN_RUN.fullmatch(run[0]))
    found = [(span, _is_symbol(masked, span)) for run in runs for span in _not_prose(masked, run, language)]

    merged: list[tuple[int, int, bool]] = []
    for (start, end), is_symbol in sorted([*found, *((span, True) for span in symbols)]):
        is_alike = merged and is_symbol == merged[-1][2] and start - merged[-1][0] < _LONGEST_MERGE
        if is_alike and (merged[-1][1] == start or (not has_tags and _WORDLESS.fullmatch(text, merged[-1][1], start))):
            start = merged.pop()[0]
        merged.append((start, end, is_symbol))
    return [_guard(text[start:end], start, is_symbol=is_symbol) for start, end, is_symbol in merged]


def _not_prose(text: str, run: Span, language: Language) -> Iterator[Span]:
    """The run less its punctuation; or just the code in it, if that is glued to prose: {name}'s, Hello,{name}."""
    if _PUNCTUATION.fullmatch(text, *run):
        return
    start, end = _core(text, run)
    if text.find(_CODE, start, end) < 0:
        if not _is_prose(text, (start, end), language):
            word_end = start + len(text[start:end].rstrip("*"))
            is_starred = start < word_end < end and _is_prose(text, (start, word_end), language)  # Name*
            yield (word_end if is_starred else start), end
    else:
        parts = [part.span() for part in _BETWEEN_CODE.finditer(text, start, end)]
        if all(_is_prose_beside_code(text, part, language) for part in parts):
            edges = [start, *(edge for part in parts for edge in part), end]
            yield from ((a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b)
        else:
            yield start, end
    # The network would lose a bracket whose partner is in another sentence.
    yield from ((place, place + 1) for place in (*range(run[0], start), *range(end, run[1])) if text[place] in "[]")


def _core(text: str, run: Span) -> Span:
    """A closing bracket belongs to the core only if the core opened it, and a colon if it began with one: :heart:"""
    start, end = run
    start += len(_OPENING.match(text, start, end - 1)[0])  # type: ignore[index]
    unopened = {close: text.count(close, start, end) - text.count(opener, start, end) for opener, close in ("()", "[]")}
    while end > start + 1:
        last = text[end - 1]
        if unopened.get(last, 0) > 0:
            unopened[last] -= 1
        elif text.endswith("'s", start + 1, end):
            end -= 1
        elif last not in ".,;:!?'\"–—" or text[start] == last == ":" or text[start:end] in ("$?", "$!"):
            break
        end -= 1
    return start, end


def _is_prose(text: str, span: Span, language: Language) -> bool:
    if not _PROSE.fullmatch(text, *span) or _SERIAL.search(text, *span):
        return False
    slashed = _SLASHED.search(text, *span)
    if slashed is None:
        return True
    parts = slashed[0].split("/")
    if text[max(0, span[0] - 2) : span[0]].strip().isdecimal():  # 5 mg/kg and 20 users/day, but not 200 text/html
        return parts[0] not in _FOLDERS or parts[0].endswith("s")
    are_words = all(
        language.is_word(part) or (part.istitle() and part in language.lexicon.translated) for part in parts
    )
    return len(parts) < 4 and (are_words or not language.lexicon.words) and parts[0] not in _FOLDERS


def _is_prose_beside_code(text: str, part: Span, language: Language) -> bool:
    if _PUNCTUATION.fullmatch(text, *part):
        return True
    start, end = _core(text, (part[0] + (text[part[0]] in "-,"), part[1]))
    word = text[start:end].rstrip("-")
    is_known = len(word) > 2 and (language.is_word(word) or not language.lexicon.words)
    return is_known and word.isalpha() and _is_prose(text, (start, end), language)


def _is_symbol(text: str, span: Span) -> bool:
    """It stands between words or sentences, rather than in the place of a word."""
    return (
        not any(char.isalnum() or char in (_CODE, "#") for char in text[slice(*span)][:100])
        or text[span[0] : span[0] + 2] == "##"
    )


def _guard(span: str, start: int, *, is_symbol: bool) -> Guard:
    count_in = partial(count_whole, span) if _NAME.fullmatch(span) else None
    return Guard(start, start + len(span), span, "symbol" if is_symbol else "verbatim", count_in)
