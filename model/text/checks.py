"""What is wrong with a translation, and what of that can be mended where it stands."""

from collections import Counter
from dataclasses import dataclass, field

import regex

from vitrail.model.text.guards import Guard
from vitrail.model.text.loops import find_loops
from vitrail.model.text.rewrite import Replacement, Span
from vitrail.model.text.segments import LETTER, Reader, Source
from vitrail.model.text.spelling import WORD, garbled_name, has_adjective_of, invented_words
from vitrail.model.text.values.comparing import compare_values
from vitrail.model.text.vocabulary import PLACEHOLDERS

PLACEHOLDER = regex.compile(f"[{PLACEHOLDERS}]")
# A program fills these in by their order: %s, %.1f and {}, but not %1$s or {0}.
_POSITIONAL = regex.compile(r"%(?!\d+\$)[-+#*.\d]*[a-zA-Z@](?![\w%]*%(?!%))|\{(?:[:!][^{}]*)?\}")
_STUTTER = 0.25  # less repetition than this share of the text is simply removed


@dataclass(slots=True)
class Faults:
    """Its length counts those that call for another search."""

    guards: list[Guard] = field(default_factory=list)  # that the network was free to render, and did not
    has_misplaced: bool = False  # a placeholder lost, repeated or out of order
    has_long_loop: bool = False
    is_empty: bool = False
    has_invented_value: bool = False
    is_cut: bool = False  # by the length limit
    has_misread_clause: bool = False  # one that attention passed over, or read twice

    mends: list[tuple[Replacement, str]] = field(default_factory=list)  # each with what it is called in `repairs`
    invented: list[Span] = field(default_factory=list)  # words

    def __len__(self) -> int:
        others = self.has_misplaced, self.has_long_loop, self.is_empty, self.has_invented_value, self.is_cut
        return len(self.guards) + sum(others) + self.has_misread_clause


def find_faults(reader: Reader, source: Source, written: str) -> Faults:
    read, faults = source.text.text, Faults()
    faults.is_empty = not LETTER.search(written) and bool(LETTER.search(read)) and not _is_all_values(source, written)
    faults.has_misplaced = _has_misplaced(source, written)
    loops = find_loops(read, written)
    faults.has_long_loop = sum(end - start for start, end in loops) > _STUTTER * len(written)
    _check_values(reader, source, written, faults)
    _check_words(reader, source, written, faults)
    faults.mends += (((*span, ""), "removed a loop") for span in loops if _is_clear(span, faults))
    if reader.within_lexicon:
        given = " ".join([read, *(guard.rendering for guard in source.visible)])  # a glossary has words of its own
        faults.invented = [
            span for span in invented_words(written, given, reader.target_language) if _is_clear(span, faults)
        ]
    return faults


def positional(source: Source) -> list[str]:
    """The placeholders that must keep their order."""
    return [
        placeholder
        for placeholder, guard in source.hidden.items()
        if _POSITIONAL.search(guard.rendering[:200]) and "://" not in guard.rendering
    ]


def _has_misplaced(source: Source, written: str) -> bool:
    found = PLACEHOLDER.findall(written)
    if sorted(found) != sorted(PLACEHOLDER.findall(source.text.text)):
        return True
    ordered = positional(source) if len(found) > 1 else found
    return [placeholder for placeholder in found if placeholder in ordered] != ordered


def _is_all_values(source: Source, written: str) -> bool:
    return any(map(str.isdecimal, written)) and any(guard.reading for guard in source.visible)


def _check_values(reader: Reader, source: Source, written: str, faults: Faults) -> None:
    values = [guard for guard in source.visible if guard.reading]
    comparison = compare_values(values, source.text.text, written, (reader.source_language, reader.target_language))
    faults.guards += comparison.lost
    faults.has_invented_value = comparison.has_invented
    faults.mends += [(each, "corrected a value") for each in comparison.corrections]
    faults.mends += [(each, "") for each in comparison.spellings]


def _check_words(reader: Reader, source: Source, written: str, faults: Faults) -> None:
    guards = [guard for guard in source.visible if guard.count_in]
    needed, language = Counter(guard.rendering for guard in guards), reader.target_language
    names = [word for guard in guards if guard.kind == "name" for word in WORD.findall(guard.rendering)]
    if names and names == WORD.findall(source.text.text) != WORD.findall(written):  # there was nothing else to say
        faults.guards += guards
        return
    for guard in guards:
        assert guard.count_in is not None
        shouted = guard.kind == "name" and source.casing.style == "capitals"
        found, wanted = guard.count_in(written.upper() if shouted else written), needed[guard.rendering]
        if found == wanted or (found > wanted and guard.kind != "verbatim"):
            continue
        if guard.kind == "name":
            span = garbled_name(guard.rendering, written, set(WORD.findall(source.text.text)), language)
            if (
                span
                and found + 1 == wanted
                and (_is_clear(span, faults) or any(mend[0] == (*span, guard.rendering) for mend in faults.mends))
            ):
                faults.mends += [((*span, guard.rendering), "respelt a name")] * _is_clear(span, faults)
                continue
            if guard.rendering in reader.source_language.lexicon.names and has_adjective_of(
                guard.rendering, written, language
            ):
                continue
        faults.guards.append(guard)


def _is_clear(span: Span, faults: Faults) -> bool:
    return all(end <= span[0] or span[1] <= start for (start, end, _), _ in faults.mends)
