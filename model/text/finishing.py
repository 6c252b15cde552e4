"""From what the network wrote to what the caller gets: mended, and with hidden spans put back."""

from collections.abc import Callable
from dataclasses import dataclass, field

import regex

from vitrail.model.text.alphabet import fill_gaps
from vitrail.model.text.checks import PLACEHOLDER, Faults, positional
from vitrail.model.text.guards import Guard
from vitrail.model.text.imported import UNKNOWN_LETTER
from vitrail.model.text.languages.language import Language
from vitrail.model.text.normalise import normalise
from vitrail.model.text.rewrite import Replacement, Rewrite, Span
from vitrail.model.text.segments import Source

# From a span of the text that the network read to the word of its output that translates it.
type Partner = Callable[[Span], Span]

_UNPRINTABLE = regex.compile(r"[\p{Cc}\u2028\u2029\ufffd]+")
_SPARE_SPACE = regex.compile(r"\A +| +\Z|(?<= ) +")
_WORD = regex.compile(r"[\w-]+")
_WORD_END = regex.compile(r"(?=\s|[,.]*+(?:\s|\Z))")
_WORD_AND_SPACE, _SPACE_AND_WORD = regex.compile(r"\p{L} ", regex.REVERSE), regex.compile(r" \p{L}")
_SPACE_AND_STOP = regex.compile(r" [.,](?!\w)")
_LOST_LETTER = "left out a character that the model cannot write"
_CLOSING = regex.compile(r" ?[.,;:!?]*\Z")


@dataclass(frozen=True, slots=True)
class Output:
    text: Rewrite  # of what the network wrote
    repairs: list[str]
    restored: list[Span] = field(default_factory=list)  # where the hidden spans now stand


def finish(source: Source, written: str, partner: Partner, language: Language, faults: Faults | None) -> Output:
    """Without `faults`, nothing is repaired."""
    text = Rewrite(written).replace(fill_gaps(written, source.segment.text, language))  # no span moves
    lost = [_LOST_LETTER] * (UNKNOWN_LETTER in text.text)
    repairs: list[str] = []
    if faults is None:
        text = text.sub(_UNPRINTABLE, " ")
    else:
        text, repairs = _mend(source, text, partner, language, faults)
    text = _restore_case(source, text, partner, language)
    if any(source.enclosure):
        text = text.replace([(0, 0, source.enclosure[0]), (len(text.text), len(text.text), source.enclosure[1])])

    found = [match for match in PLACEHOLDER.finditer(text.text) if match[0] in source.hidden]
    restorations: list[Replacement] = []
    for match in found:
        restorations.append(_restoration(source, match, language, restorations[-1][1] if restorations else 0))
    final = text.replace(restorations)
    guards = source.segment.guards
    if guards and guards[0].reading and guards[0].start == 0 and source.segment.text[0].isupper():  # Seventy came.
        final = final.replace([(0, 1, final.text[:1].upper())])
    last_pass = Rewrite(final.text, final.passes[len(text.passes) :])
    return Output(final, repairs + lost, [last_pass.from_original(match.span()) for match in found])


def _mend(
    source: Source, text: Rewrite, partner: Partner, language: Language, faults: Faults
) -> tuple[Rewrite, list[str]]:
    repairs = []

    def mend(name: str, replacements: list[Replacement]) -> None:
        nonlocal text
        if replacements:
            text = text.replace(replacements)
            repairs.append(name)

    if faults.is_empty:
        mend("copied the source, as the network wrote no word", [(0, len(text.text), source.text.text)])
    else:
        text = text.replace(sorted(replacement for replacement, _ in faults.mends))
        repairs += dict.fromkeys(name for _, name in faults.mends if name)
    text = normalise(text, "pieces", language.code)
    mend("removed a repeated placeholder", _strays(source, text.text))
    for placeholder, guard in source.hidden.items():
        if placeholder not in text.text:
            text = text.replace([_insertion(source, guard, placeholder, text, partner)])
            repairs += ["put back a protected span"] * (placeholder in source.text.text)
    if faults.has_misplaced:
        mend("put fields back in their order, which may change the sense", _reordering(source, text.text))
    doubts = {
        "a name, a term or a value may be wrong": faults.guards,
        "has a number that the source does not": faults.has_invented_value,
        "a clause may be missing, or said twice": faults.has_misread_clause,
        "has a word that is in no lexicon": faults.invented,
    }
    repairs += (doubt for doubt, applies in doubts.items() if applies and not faults.is_empty)
    return _match_closing(source, text.sub(_SPARE_SPACE, ""), language), repairs


def _strays(source: Source, written: str) -> list[Replacement]:
    unseen = set(source.hidden)
    strays = []
    for match in PLACEHOLDER.finditer(written):
        if match[0] not in unseen:
            strays.append((match.start() - (written[: match.start()][-1:] == " "), match.end(), ""))
        unseen.discard(match[0])
    return strays


def _reordering(source: Source, written: str) -> list[Replacement]:
    ordered = positional(source)
    found = [match for match in PLACEHOLDER.finditer(written) if match[0] in ordered]
    return [(*match.span(), right) for match, right in zip(found, ordered, strict=True) if match[0] != right]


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


def _match_closing(source: Source, text: Rewrite, language: Language) -> Rewrite:
    """A heading or a clause does not gain a full stop, and a clause keeps the mark that joins it to the next."""
    read = source.text.text
    if read.count('"') % 2 and text.text.count('"') > read.count('"') and text.text.endswith('"'):  # it goes on
        text = text.replace([(len(text.text) - 1, len(text.text), "")])
    mark, (start, end) = read[-1:], _closing(text.text)
    if mark and mark in ",;:":
        return text.replace([(start, end, language.spaced(Rewrite(f"x{mark}")).text[1:])])
    if (
        (mark.isalnum() or mark in source.hidden)
        and text.text[start:] in (".", ",")
        and not text.text.endswith(("etc.", "M."))
    ):
        return text.replace([(start, end, "")])
    return text


def _restore_case(source: Source, text: Rewrite, partner: Partner, language: Language) -> Rewrite:
    casing = source.casing
    if casing.style == "capitals":
        return text.sub(_WORD, str.upper)
    if casing.style == "title" and (first := _WORD.search(text.text)) and first[0].islower():
        return text.replace([(first.start(), first.start() + 1, first[0][0].upper())])
    # The second half of a sentence does not begin another.
    if (
        source.segment.text[:1].islower()
        and (first := _WORD.match(text.text))
        and first[0].istitle()
        and first[0].lower() in language.function_words
    ):
        text = text.replace([(0, 1, first[0][0].lower())])
    stressed = [text.from_original(partner(span)) for span in casing.stressed]
    return text.replace(
        (*word.span(), word[0].upper())
        for word in (_WORD.finditer(text.text) if stressed else ())
        if any(start < word.end() and word.start() < end for start, end in stressed)
    )


def _restoration(source: Source, placeholder: regex.Match[str], language: Language, earliest: int) -> Replacement:
    guard, (start, end), text = source.hidden[placeholder[0]], placeholder.span(), placeholder.string
    rendering, kind = guard.rendering, guard.reading.value.kind if guard.reading else guard.kind
    if source.casing.style == "capitals" and kind in ("term", "month", "weekday", "date"):
        rendering = rendering.upper()
    before, rendering, after = language.join(text[earliest:start], rendering, text[end : end + 8], kind)
    start, end = start - before, end + after
    if rendering[0] == "{" and start > earliest and text[start - 1] == "'":  # to ICU, '{ is no field
        return start - 1, end, f"’{rendering}"
    # The network may glue a placeholder to a word, or part them. They stay as they came.
    around, left, right = f" {source.segment.text} ", text[earliest:start], text[end:]
    came_after, came_before = around[guard.start], around[guard.end + 1]
    start -= came_after.isalpha() and bool(_WORD_AND_SPACE.match(left))
    end += bool((_SPACE_AND_WORD if came_before.isalpha() else _SPACE_AND_STOP).match(right))
    needs_space_before = not before and left[-1:].isalnum() and not came_after.isalnum()
    needs_space_after = came_before.isspace() and (right[:1].isalnum() or bool(PLACEHOLDER.match(right)))
    return start, end, " " * needs_space_before + rendering + " " * needs_space_after
