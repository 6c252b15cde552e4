"""Where the sentences are. Whatever lies between them is copied, which is how layout survives."""

import functools
from collections.abc import Iterator, Sequence

import regex
import sentencex

from vitrail.model.text.guards import Guard
from vitrail.model.text.languages import habits
from vitrail.model.text.rewrite import Span
from vitrail.model.text.syntax import GRAPHEME

_CELL = regex.compile(r"[^\t|]+")
_POSSIBLE_END = regex.compile(r"[.!?…。！？؟।][^\w.!?…。！？؟।]*+\w")
_WINDOW = 2000  # characters shown to the splitter at once, whose time is not linear in them
_LEGIBLE = str.maketrans(dict.fromkeys('\0\xa0\u202f"“”«»‘()[]', " "))
_SINGLE_QUOTE = regex.compile(r"(?<!\w)['’]|['’](?!\w)")
_LAST_MARK = regex.compile(r"""[^\s\0"“”«»'‘’()\[\]]""", regex.REVERSE)
_CLOSERS = regex.compile(r"""(?:["”'’)\]]|\s?»)*+""")
_GOES_ON = regex.compile(r"\s*+[\p{Ll},;:]")


def blank_out(text: str, guards: Sequence[Guard]) -> str:
    """The text with nothing inside a guard that could pass for a boundary or a word."""
    parts: list[str] = []
    done = 0
    for guard in guards:
        parts += (text[done : guard.start], ("\0" if guard.kind == "symbol" else "0") * (guard.end - guard.start))
        done = guard.end
    return "".join(parts) + text[done:]


def sentences(line: str, language: str) -> Iterator[Span]:
    """The sentences of a blanked-out line. A tab or a table's bar also ends one."""
    for cell in _CELL.finditer(line):
        start, end = cell.span()
        while _POSSIBLE_END.search(line, start, min(end, start + _WINDOW)) or end - start > _WINDOW:
            window = line[start : min(end, start + _WINDOW)]
            ends = [start + end for end in _ends(window, language)]
            is_last = start + len(window) == end
            for stop in ends or ([] if is_last else [start + (window.rfind(" ") + 1 or len(window))]):
                yield start, stop
                start = stop
            if is_last:
                break
        yield start, end


def _ends(window: str, language: str) -> Iterator[int]:
    """Of all its sentences but the last. The splitter is shown no quotes or brackets, as it would not look inside."""
    for found in sentencex.get_sentence_boundaries(language, _SINGLE_QUOTE.sub(" ", window.translate(_LEGIBLE)))[:-1]:
        if mark := _LAST_MARK.search(window, found["start_index"], found["end_index"]):
            end = mark.end() + len(_CLOSERS.match(window, mark.end())[0])  # type: ignore[index]
            if end == mark.end() or not _GOES_ON.match(window, end):  # "Stop!" he said.
                yield end


@functools.cache
def _joints(language: str) -> list[regex.Pattern[str]]:
    """Places to split an overlong sentence, best first. All but the last two lie between clauses."""
    conjunction = rf"(?=(?:{habits(language).conjunctions})\b)"
    patterns = (
        r"(?<!\b\p{Lu}\w?)[.!?][\"”')]?\s",
        r"[;:]\s|\s[-–—]{1,2}\s",
        rf",[\"”]?\s{conjunction}",
        r",[\"”]?\s|[，、；]",
        rf"\s{conjunction}",
        r"\s",
        GRAPHEME,
    )
    return [regex.compile(pattern) for pattern in patterns]


def best_joint(line: str, span: Span, language: str, *, between_clauses: bool = False) -> int | None:
    """Where to split a span of a blanked-out line: near its middle, and never inside a guard."""
    start, end = span
    middle = (start + end) // 2
    for margin in (max(1, (end - start) // 5), 1):
        for joint in _joints(language)[: -2 if between_clauses else None]:
            places = (found.end() for found in joint.finditer(line, start + margin - 1, end))
            usable = [p for p in places if p <= end - margin and line[p - 1 : p + 1] not in ("00", "\0\0")]
            if usable:
                return min(usable, key=lambda place: abs(place - middle))
    return None
