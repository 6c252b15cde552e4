"""What is wrong with a translation, and what of that can be mended where it stands."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import regex

from vitrail.model.text.guards import Guard
from vitrail.model.text.loops import find_loops
from vitrail.model.text.names.spelling import WORD, garbled_name, has_adjective_of, invented_words
from vitrail.model.text.names.words import known
from vitrail.model.text.rewrite import Replacement, Span
from vitrail.model.text.segments import LETTER, Reader, Source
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


def find_faults(reader: Reader, source: Source, written: str, models: Iterable[str] = ()) -> Faults:
    """`models` are past translations, whose words are no inventions."""
    read, faults, written = source.text.text, Faults(), written.replace("’", "'")
    faults.is_empty = not LETTER.search(written) and bool(LETTER.search(read)) and not _is_all_values(source, written)
    faults.has_misplaced = _has_misplaced(source, written)
    loops = find_loops(read, written)
    faults.has_long_loop = sum(end - start for start, end in loops) > _STUTTER * len(written)
    _check_values(reader, source, written, faults)
    _check_words(reader, source, written, faults)
    faults.mends += (((*span, ""), "removed a loop") for span in loops if _is_clear(span, faults))
    if reader.within_lexicon:
        given = " ".join(
            [read, *(guard.rendering for guard in source.visible), *models]
        )  # a glossary has words of its own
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
    counted = [(guard, guard.count_in) for guard in source.visible if guard.count_in]
    names = [word for guard, _ in counted if guard.kind == "name" for word in WORD.findall(guard.rendering)]
    if names and names == WORD.findall(source.text.text) != WORD.findall(written):  # there was nothing else to say
        faults.guards += (guard for guard, _ in counted)
        return
    needed = Counter(guard.rendering for guard, _ in counted)
    for guard, count_in in counted:
        is_name = guard.kind == "name"
        found = count_in(written.upper() if is_name and source.casing.style == "capitals" else written)
        missing = needed[guard.rendering] - found
        if is_name and missing == 1 and _excuse_name(reader, source, guard.rendering, written, faults):
            needed[guard.rendering] -= 1
        elif missing > 0 or (missing < 0 and guard.kind == "verbatim"):
            faults.guards.append(guard)


def _excuse_name(reader: Reader, source: Source, name: str, written: str, faults: Faults) -> bool:
    """Respell it, or find that it has rightly become an adjective."""
    span = garbled_name(name, written, source.text.text, reader.target_language)
    if span and _is_clear(span, faults):
        faults.mends.append(((*span, name), "respelt a name"))
        return True
    is_place = name in reader.source_language.lexicon.names and name not in known("given")
    return is_place and has_adjective_of(name, written, reader.target_language)


def _is_clear(span: Span, faults: Faults) -> bool:
    return all(end <= span[0] or span[1] <= start for (start, end, _), _ in faults.mends)
