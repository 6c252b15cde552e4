"""SRT and WebVTT. A sentence that runs over lines or cues is translated whole, and shared out again by its links."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import regex

from vitrail.model.errors import CorpusError
from vitrail.model.formats.document import Document, Passage, Translated
from vitrail.model.text.languages import habits
from vitrail.model.text.markers import strip_markers
from vitrail.model.text.rewrite import Replacement, Span

_TIME = r"(?:\d+:)?\d\d?:\d\d?(?:[.,]\d+)?"
_TIMING = regex.compile(rf"\s*({_TIME})\s*-->\s*({_TIME})")
_NO_CUE = regex.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)\b")
_TAG = r"(?:<[^<>]*+>|\{\\[^{}]*+\})"
_SPEAKER = r"(?P<speaker>[-–—♪♫#]|>>|&gt;&gt;|<v[ .][^<>]*+>|\p{Lu}[\p{Lu}\d ]{1,20}:(?= ))"
_EDGES = regex.compile(rf"(?:{_SPEAKER}|{_TAG}|\s)*+(?P<words>.*?)(?:{_TAG}|[\s♪♫])*+")
_EDGES_BUT_TAGS = regex.compile(rf"(?:{_SPEAKER}|\{{\\an\d\}}|\s)*+(?P<words>.*?)(?:</v>|[\s♪♫])*+")
_FINISHED = regex.compile(r"""(?:[.!?…]["”')]*|[\])])\Z""")
_WORD = regex.compile(rf"(?:{_TAG}|\S)+(?: [?!;:%»](?!\w)\S*)*")
_PAUSE, _MOST_LINES = 2.5, 10  # seconds between cues, and lines, past which no sentence runs on
_LONGEST_LINE = 1000
_BALANCE = 2  # how many links it is worth to cut the whole length nearer to where the source was cut


class _Line(NamedTuple):
    span: Span  # of its words
    words: str
    cue: tuple[float, float]
    has_speaker: bool


class Subtitles(Document):
    needs_links = True

    def __post_init__(self) -> None:
        self._sentences: list[list[_Line]] = []
        for line in self._spoken_lines():
            if not (self._sentences and _runs_on(self._sentences[-1], line)):
                self._sentences.append([])
            self._sentences[-1].append(line)
        for lines in self._sentences:
            marked = strip_markers(" ".join(line.words for line in lines), habits(self.languages[0]))
            self.passages.append(Passage((lines[0].span[0], lines[-1].span[1]), marked))

    def _spoken_lines(self) -> Iterator[_Line]:
        cue, is_metadata, has_cues = None, False, False
        texts = [self.text[slice(*span)] for span in self.lines]
        for number, (span, text, following) in enumerate(zip(self.lines, texts, [*texts[1:], ""], strict=False), 1):
            if timing := _TIMING.match(text):
                cue, is_metadata, has_cues = (_seconds(timing[1]), _seconds(timing[2])), False, True
            elif not text.strip():
                cue, is_metadata = None, False
            elif is_metadata or (cue is None and _NO_CUE.match(text)):
                is_metadata = True
            elif "-->" in following and (cue is None or text.strip().isdecimal()):  # the cue's number or name
                continue
            elif cue is None or "-->" in text:
                is_number = text.strip().isdecimal() and bool(following.strip())
                raise CorpusError(
                    f"{self.name}, line {number + is_number}: a cue should begin here, with its two times."
                )
            elif len(text) > _LONGEST_LINE:
                raise CorpusError(f"{self.name}, line {number}: a subtitle can have {_LONGEST_LINE:,} characters.")
            elif line := _spoken(text, span[0], cue):
                yield line
        if self.text.strip() and not (has_cues or _NO_CUE.match(self.text)):
            raise CorpusError(f"{self.name} has no cues.")

    def changes(self, translations: Sequence[Translated]) -> Iterator[Replacement]:
        for lines, passage, translated in zip(self._sentences, self.passages, translations, strict=True):
            if translated.text != passage.marked.original:
                yield from self._filled(lines, _share_out([len(line.words) + 1 for line in lines], translated))

    def _filled(self, lines: list[_Line], shares: list[str]) -> Iterator[Replacement]:
        """An empty line would end its cue. So it joins the one before, or if it is a cue's first, repeats it."""
        for place, (line, share) in enumerate(zip(lines, shares, strict=True)):
            if share or not place:
                yield *line.span, share
            elif lines[place - 1].cue == line.cue:
                between = self.text[lines[place - 1].span[1] : line.span[0]]
                yield lines[place - 1].span[1], line.span[1], "".join(regex.findall(_TAG, between))
            else:
                yield *line.span, next(filter(None, reversed(shares[:place])), "")


def _seconds(time: str) -> float:
    return sum(float(part) * 60**power for power, part in enumerate(reversed(time.replace(",", ".").split(":"))))


def _spoken(text: str, offset: int, cue: tuple[float, float]) -> _Line | None:
    """Tags at its edges stay where they are, unless one has its partner among the words."""
    match = _EDGES.fullmatch(text)
    if match and regex.search(_TAG, match["words"]):
        match = _EDGES_BUT_TAGS.fullmatch(text)
    if not (match and match["words"]):
        return None
    return _Line(
        (offset + match.start("words"), offset + match.end("words")), match["words"], cue, bool(match["speaker"])
    )


def _runs_on(lines: list[_Line], line: _Line) -> bool:
    last = lines[-1]
    if line.has_speaker or line.words[0] in "[(" or len(lines) >= _MOST_LINES or line.cue[0] - last.cue[1] > _PAUSE:
        return False
    if _FINISHED.search(last.words):
        return last.words.endswith(("Mr.", "Mrs.", "Dr.")) or (
            line.words[0].islower() and not last.words.endswith(("...", "…"))
        )
    return line.cue == last.cue or line.words[0].islower() or not last.words.isupper()


def _share_out(lengths: list[int], translated: Translated) -> list[str]:
    """Cut the translation into as many runs of words as the source had lines, so that most links stay in their line."""
    text, words = translated.text, [match.span() for match in _WORD.finditer(translated.text)]
    if len(lengths) == 1 or len(words) < len(lengths):
        return (
            [text]
            if len(lengths) == 1
            else [*(text[slice(*span)] for span in words), *[""] * (len(lengths) - len(words))]
        )
    ends = list(accumulate(lengths))
    votes = np.zeros((len(lengths), len(words) + 1))
    for (source, _), (target, _) in translated.links:
        votes[
            min(bisect_right(ends, source), len(ends) - 1),
            max(1, bisect_right(words, target, key=lambda span: span[0])),
        ] += 1
    gained = votes.cumsum(1)  # [line, words so far]
    reached = np.array([0, *(end for _, end in words)])
    is_in_a_tag = np.array(
        [text.count("</", 0, end) * 2 < len(regex.findall(r"</?[a-z][^<>]*>", text[:end])) for end in reached]
    )

    best, earlier = np.where(reached == 0, 0.0, -np.inf), []
    for line, end in enumerate(ends):
        scores = np.where(np.tri(len(reached), k=-1, dtype=bool), best - gained[line], -np.inf)  # [last word, first]
        earlier.append(scores.argmax(1))
        best = (
            scores.max(1)
            + gained[line]
            - _BALANCE * len(lengths) * abs(reached / len(text) - end / ends[-1])
            - 100 * is_in_a_tag
        )
    cuts = list(accumulate(reversed(earlier), lambda cut, choices: int(choices[cut]), initial=len(words)))[::-1]
    return [text[words[first][0] : words[last - 1][1]] for first, last in pairwise(cuts)]
