"""From what the network wrote to what the caller gets: checked, repaired, and with hidden spans put back."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import regex

from vitrail.model.text.guards import Guard
from vitrail.model.text.rewrite import Replacement, Rewrite, Span
from vitrail.model.text.segments import LETTER, Source
from vitrail.model.text.vocabulary import PLACEHOLDERS

# From a span of the text that the network read to the word of its output that translates it.
Partner = Callable[[Span], Span]

_PLACEHOLDER = regex.compile(f"[{PLACEHOLDERS}]")
_UNPRINTABLE = regex.compile(r"[\p{Cc}\u2028\u2029\ufffd]+")
_SPARE_SPACE = regex.compile(r"\A +| +\Z|(?<= ) +")
_LOOP = regex.compile(
    r"""(?<![\w'-]) (?! ([nv]ous|elles?|lui|en|faire|très),?\ \1\ (?!\1) )  # French doubles these in earnest
        (?P<unit> \p{L}[\w'-]*+ (?:,?\ [\w'-]++){0,7}? ) (?P<again> (?:,?\ (?P=unit)(?![\w'-]))++ )
      | (?P<unit> [^\d\s.]{1,8}? ) (?P<again> (?P=unit){3,}+ )""",
    regex.VERBOSE | regex.IGNORECASE,
)
_WORD = regex.compile(r"[\w-]+")
_WORD_END = regex.compile(r"(?=\s|[,.]*+(?:\s|\Z))")
_CLOSING = regex.compile(r" ?[.,;:!?]*\Z")
_ELIDED = regex.compile(r"(?i)(?<![\w'-])(?:l[ea]|de|que) \Z")
# The end of a hidden ordinal or hour, which the network has written once more after it.
_ECHO = regex.compile(r"(?:\de|er)(?P<again> ?(?:e|ème)\b)| h(?P<again> heures?\b)")
_VOWEL = regex.compile(r"(?i)[aeiouéèêâîô]")
_LONG_WORD = 14  # characters: a shorter word is not searched for a loop inside it
_STUTTER = 0.25  # less repetition than this share of the text is simply removed


@dataclass(frozen=True, slots=True)
class Faults:
    guards: list[Guard] = field(default_factory=list)  # that the network was free to render, and did not
    others: int = 0  # placeholders lost or repeated, a long loop, no words
    has_loops: bool = False  # a short one is no fault, but is removed

    def __len__(self) -> int:
        return len(self.guards) + self.others


@dataclass(frozen=True, slots=True)
class Output:
    text: Rewrite  # of what the network wrote
    repairs: list[str]
    restored: list[Span] = field(default_factory=list)  # where the hidden spans now stand


def find_faults(source: Source, written: str) -> Faults:
    visible = [guard for guard in source.segment.guards if guard not in source.hidden.values()]
    needed = Counter(guard.rendering for guard in visible)

    def is_kept(guard: Guard) -> bool:
        found = guard.count_in(written) if guard.count_in else 0
        return found == needed[guard.rendering] if guard.kind == "verbatim" else found >= needed[guard.rendering]

    misplaced = sorted(_PLACEHOLDER.findall(written)) != sorted(_PLACEHOLDER.findall(source.text.text))
    looped = sum(end - start for start, end, _ in _loops(source, written))
    others = misplaced + (looped > _STUTTER * len(written)) + _is_empty(source, written)
    return Faults([guard for guard in visible if not is_kept(guard)], others, looped > 0)


def finish(source: Source, written: str, partner: Partner, language: str, faults: Faults | None) -> Output:
    """Without `faults`, nothing is repaired."""
    text, repairs = Rewrite(written).sub(_UNPRINTABLE, " "), []

    def mend(name: str, replacements: list[Replacement]) -> None:
        nonlocal text
        if replacements:
            text = text.replace(replacements)
            repairs.append(name)

    if faults is not None:
        if _is_empty(source, written):
            mend("copied the source, as the network wrote no word", [(0, len(text.text), source.text.text)])
        elif faults.has_loops:
            mend("removed a loop", _loops(source, text.text))
        mend("removed a repeated placeholder", _strays(source, text.text))
        for placeholder, guard in source.hidden.items():
            if placeholder not in text.text:
                mend("put back a protected span", [_insertion(source, guard, placeholder, text, partner)])
        text = _match_closing(source, text.sub(_SPARE_SPACE, ""), language)
    text = _restore_case(source, text, partner)

    if source.enclosure:
        text = text.replace([(0, 0, source.enclosure[0]), (len(text.text), len(text.text), source.enclosure[1])])

    found = [match for match in _PLACEHOLDER.finditer(text.text) if match[0] in source.hidden]
    final = text.replace(_restoration(source, match, language) for match in found)
    last_pass = Rewrite(final.text, final.passes[len(text.passes) :])
    return Output(final, repairs, [last_pass.from_original(match.span()) for match in found])


def _is_empty(source: Source, written: str) -> bool:
    return not LETTER.search(written) and bool(LETTER.search(source.text.text))


def _loops(source: Source, written: str) -> list[Replacement]:
    """Repetition is a loop unless the source repeats itself too."""
    loops = [(*span, "") for span in _repeats(written)]
    return [] if not loops or _repeats(source.text.text) else loops


def _repeats(text: str) -> list[Span]:
    words = _WORD.findall(text.lower())
    # A loop of words ends with a word said twice running, or a pair of words said twice.
    has_echo = len(set(pairwise(words))) < len(words) - 1 or any(a == b for a, b in pairwise(words))
    could_loop = has_echo or max(map(len, text.split()), default=0) > _LONG_WORD
    return [match.span("again") for match in _LOOP.finditer(text)] if could_loop else []


def _strays(source: Source, written: str) -> list[Replacement]:
    unseen = set(source.hidden)
    strays = []
    for match in _PLACEHOLDER.finditer(written):
        if match[0] not in unseen:
            strays.append((match.start() - (written[: match.start()][-1:] == " "), match.end(), ""))
        unseen.discard(match[0])
    return strays


def _insertion(source: Source, guard: Guard, placeholder: str, text: Rewrite, partner: Partner) -> Replacement:
    """At the edge that it came from, or else after the partner of the word before it."""
    start, end = source.text.from_original((guard.start, guard.end))
    if not source.text.text[:start].strip():
        return 0, 0, f"{placeholder} "
    if _CLOSING.match(source.text.text, end):
        position = _closing(text.text)[0]
    else:
        before = len(source.text.text[:start].rstrip())
        _, position = text.from_original(partner((before - 1, before)))
        position = match.start() if (match := _WORD_END.search(text.text, position)) else len(text.text)
    return position, position, f" {placeholder}"


def _closing(text: str) -> Span:
    match = _CLOSING.search(text, max(0, len(text) - 8))
    assert match is not None
    return match.span()


def _match_closing(source: Source, text: Rewrite, language: str) -> Rewrite:
    """A heading or a clause does not gain a full stop, and a clause keeps the mark that joins it to the next."""
    mark, (start, end) = source.text.text[-1:], _closing(text.text)
    if mark and mark in ",;:":
        return text.replace([(start, end, " " * (language == "fr" and mark != ",") + mark)])
    if mark.isalnum() and text.text[start:] in (".", ",") and not text.text.endswith(("etc.", "M.")):
        return text.replace([(start, end, "")])
    return text


def _restore_case(source: Source, text: Rewrite, partner: Partner) -> Rewrite:
    casing = source.casing
    if casing.style == "capitals":
        return text.sub(_WORD, str.upper)
    if casing.style == "title":
        text = text.sub(_WORD, lambda word: casing.names.get(word, word))
        first = _WORD.search(text.text)
        if first:
            return text.replace([(first.start(), first.start() + 1, first[0][0].upper())])
    stressed = [text.from_original(partner(span)) for span in casing.stressed]
    return text.replace(
        (*word.span(), word[0].upper())
        for word in (_WORD.finditer(text.text) if stressed else ())
        if any(start < word.end() and word.start() < end for start, end in stressed)
    )


def _restoration(source: Source, placeholder: regex.Match[str], language: str) -> Replacement:
    guard, (start, end), text = source.hidden[placeholder[0]], placeholder.span(), placeholder.string
    rendering = guard.rendering
    if guard.kind == "term" and source.casing.style == "capitals":
        rendering = rendering.upper()
    if guard.kind == "term" and language == "fr" and _VOWEL.match(rendering) and _ELIDED.search(text, 0, start):
        return start - 2, end, f"'{rendering}"
    if guard.kind == "number" and (echo := _ECHO.match(rendering[-2:] + text[end : end + 8])):
        end += len(echo["again"])
    # The network may glue a placeholder to a word. It stays glued only if it came so.
    around = f" {source.segment.text} "
    left = text[:start][-1:].isalnum() and not around[guard.start].isalnum()
    right = (text[end:][:1].isalnum() or _PLACEHOLDER.match(text, end)) and around[guard.end + 1].isspace()
    return start, end, " " * left + rendering + " " * bool(right)
