"""Lines, and what in them is layout: list markers, keys and fenced code."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

import regex

from vitrail.model.text.choices import has_open_choice
from vitrail.model.text.rewrite import Rewrite

_LONGEST_FENCE, _LONGEST_CHOICE = 10_000, 200  # lines

# Tildes also rule off a section or underline a title, so they must be three, or name a language.
_FENCE = regex.compile(r"[\s>]*+(?:(?P<fence>`{3,}+)(?P<info>[^`]*+)|(?P<fence>~{3,}+) ?(?P<info>[^~\s]*+)\s*+)")
_MARKERS = regex.compile(
    r"""(?: \s*+ (?: [-*+•◦‣·–—] | >++ | \#{1,6} | \[[\ xX]\] | \*?\[[\w.-]++\](?<=^\s++\S++) | \.?[\w.-]++\ =
                   | \(?\d{1,3}(?:\.\d{1,2})*[.)] | \(?[a-zA-Z]\) | [a-z]\. | \(?[ivx]{1,4}[.)] ) (?:\s|\Z) )*+""",
    regex.VERBOSE,
)
_LINE_END = regex.compile(r"(\r\n|[\n\r\v\f\x85\u2028\u2029])")


def cells(text: str) -> Iterator[tuple[int, int, int]]:
    """Of each line outside fenced code: where it starts, where its markers end, and where it ends."""
    for start, line, is_fenced in _lines(text):
        if line and not is_fenced:
            yield start, start + len(_MARKERS.match(line)[0]), start + len(line)  # type: ignore[index]


def blank_fences(text: str) -> str:
    """The text with nothing in fenced code that could pass for markup."""
    fenced = _lines(text) if _may_have_fences(text) else ()
    blanks = ((start, start + len(line), "0" * len(line)) for start, line, is_fenced in fenced if is_fenced)
    return Rewrite(text).replace(blanks).text


def blocks(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """Lines as texts that can be translated apart, and the last lines, if what they open has yet to close."""
    fences, texts, first = dict(_fences(lines)), [], 0

    def end_of(line: int) -> int:
        return fences[line] or line + _LONGEST_FENCE if line in fences else line

    while first < len(lines):
        last, limit = end_of(first), min(len(lines), first + _LONGEST_CHOICE)
        may_open = "{" in lines[first]  # few lines do, and the others need no scan
        while may_open and last < limit and has_open_choice(blank_fences("\n".join(lines[first : last + 1]))):
            last = end_of(last + 1)
        if last >= len(lines):
            break
        texts.append("\n".join(lines[first : last + 1]))
        first = last + 1
    return texts, list(lines[first:])


def _may_have_fences(text: str) -> bool:
    return "```" in text or "~~~" in text


def _lines(text: str) -> Iterator[tuple[int, str, bool]]:
    """Each line, after where it starts and before whether it is fenced."""
    parts = _LINE_END.split(text)
    lines = parts[::2]
    fences = dict(_fences(lines)) if _may_have_fences(text) else {}
    start, last_fenced = 0, -1
    for number, (line, line_end) in enumerate(zip(lines, [*parts[1::2], ""], strict=True)):
        if number in fences:
            # Backticks that never close run on, as in Markdown. Such tildes are just a rule.
            last_fenced = fences[number] or number + _LONGEST_FENCE * ("```" in line)
        yield start, line, number <= last_fenced
        start += len(line) + len(line_end)


def _fences(lines: Sequence[str]) -> Iterator[tuple[int, int | None]]:
    """The line that opens each, and the line that closes it, if one does."""
    found = [(number, match) for number, line in enumerate(lines) if (match := _FENCE.fullmatch(line))]
    closers = defaultdict(list)
    for number, match in found:
        if not match["info"].strip():
            closers[match["fence"]].append(number)
    done = -1
    for number, match in found:
        fence = match["fence"]
        is_bare_tildes = fence[0] == "~" and not match["info"]
        is_rule = is_bare_tildes and (len(fence) > 3 or (number + 1 < len(lines) and not lines[number + 1].strip()))
        if number > done and not is_rule:
            place = bisect_right(closers[fence], number)
            later = closers[fence][place : place + 1]
            closer = later[0] if later and later[0] <= number + _LONGEST_FENCE else None
            done = closer or number + _LONGEST_FENCE * (fence[0] == "`")
            yield number, closer
