"""Inline tags put back around the words that translate the ones they marked."""

import html
from bisect import bisect_left
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import regex

from vitrail.model.alignment.links import Alignment
from vitrail.model.text.markup import ATOM, Element, Marked
from vitrail.model.text.rewrite import Replacement, Rewrite, Span, shift

type Path = tuple[Element, ...]  # the elements around a word, outermost first

_WORD = regex.compile(r"\S+")
_ESCAPED = regex.compile(rf"[&<>]|{ATOM.pattern}")


@dataclass(frozen=True, slots=True)
class Extent:
    """The part of the original that a sentence's translation replaces."""

    span: Span
    tags: list[tuple[Span, Element]]


def extent_of(marked: Marked, plain_span: Span, earliest: int) -> Extent:
    """The sentence, and any tag at its edge whose partner lies inside it: those words may move."""
    start, end = marked.plain.to_original(plain_span)
    tags = marked.tags
    first, last = (bisect_left(tags, edge, key=lambda tag: tag[0][0]) for edge in (start, end))
    inside = {element for _, element in tags[first:last]}
    while first and tags[first - 1][0][1] == start > earliest and tags[first - 1][1] in inside:
        first -= 1
        start = tags[first][0][0]
    while last < len(tags) and tags[last][0][0] == end and tags[last][1] in inside:
        end = tags[last][0][1]
        last += 1
    return Extent((start, end), tags[first:last])


def retag(marked: Marked, plain_span: Span, extent: Extent, text: Rewrite, alignment: Alignment | None) -> Rewrite:
    """`alignment` is needed when the extent has tags; its source spans count from the sentence's start."""
    replacements = _tags(marked, plain_span[0], extent, text.text, alignment) if extent.tags and alignment else []
    if marked.has_atoms:
        atoms = {
            atom[0]: marked.original[slice(*marked.plain.to_original(atom.span()))]
            for atom in ATOM.finditer(marked.plain.text, *plain_span)
        }
        special = (_ESCAPED if marked.is_escaped else ATOM).finditer(text.text)  # text never becomes markup
        replacements += [(*match.span(), atoms.get(match[0]) or html.escape(match[0])) for match in special]
        # A tutorial model has no guards, so its atoms follow the sentence.
        lost = "".join(markup for atom, markup in atoms.items() if atom not in text.text)
        replacements.append((len(text.text), len(text.text), lost))
    return text.replace(sorted(replacements, key=lambda replacement: replacement[:2]))


def as_it_came(marked: Marked, plain_span: Span, extent: Extent) -> Rewrite:
    """From a sentence without its markup back to the original, word by word."""
    text = marked.plain.text[slice(*plain_span)]
    words = [match.span() for match in _WORD.finditer(text)]
    here = [0, *chain.from_iterable(words), len(text)]
    there = [
        extent.span[0],
        *chain.from_iterable(marked.plain.to_original(shift(word, plain_span[0])) for word in words),
        extent.span[1],
    ]
    parts = zip(pairwise(here), pairwise(accumulate(there, max)), strict=True)
    return Rewrite(text).replace((*span, marked.original[start:end]) for span, (start, end) in parts)


def _tags(marked: Marked, offset: int, extent: Extent, text: str, alignment: Alignment) -> list[Replacement]:
    # Elements that are open as the sentence starts or ends have only one of their tags in it.
    before = tuple(element for _, element in reversed(extent.tags) if element.opening[0] < extent.span[0])
    after = tuple(element for _, element in extent.tags if element.closing[0] >= extent.span[1])
    paths, stack = {element: before[: depth + 1] for depth, element in enumerate(before)}, before
    for span, element in extent.tags:
        stack = (*stack, element) if span == element.opening else stack[:-1]
        paths.setdefault(element, stack)

    words = [marked.plain.to_original(shift(span, offset)) for span in alignment.source_spans]
    marks = {
        element: [i for i, (start, end) in enumerate(words) if element.opening[1] < end and start < element.closing[0]]
        for element in paths
    }
    source_paths: list[Path] = [()] * len(words)
    for element, places in marks.items():
        for place in places:
            source_paths[place] = max(source_paths[place], paths[element], key=len)

    labels = _carry_over(source_paths, alignment)
    spans = list(alignment.target_spans)
    for element, path in paths.items():
        if element not in before + after and not _give_a_word(path, marks[element], labels, alignment):
            labels.append(path)  # it marks nothing now, but it is not lost
            spans.append((len(text), len(text)))
        if not element.divisible:
            _close_gaps(path, labels)

    replacements: list[Replacement] = []
    current, last_end = before, 0
    for (start, end), path in zip([*spans, (len(text), len(text))], [*labels, after], strict=True):
        shared = len(_common(current, path))
        closing = "".join(marked.original[slice(*element.closing)] for element in reversed(current[shared:]))
        opening = "".join(marked.original[slice(*element.opening)] for element in path[shared:])
        replacements += (last_end, last_end, closing), (start, start, opening)
        current, last_end = path, end
    return replacements


def _carry_over(source_paths: list[Path], alignment: Alignment) -> list[Path]:
    """A linked word takes its source word's path. Any other takes what its linked neighbours share."""
    linked = {target: source_paths[alignment.weights[target].argmax()] for _, target in alignment.links}
    places = sorted(linked)
    labels = []
    for target in range(len(alignment.target_spans)):
        following = bisect_left(places, target)
        left = linked[places[following - 1]] if following else ()
        right = linked[places[following]] if following < len(places) else ()
        likeliest = source_paths[alignment.weights[target].argmax()]
        nearby = max(_common(left, right), _common(likeliest, left), _common(likeliest, right), key=len)
        labels.append(linked.get(target, nearby))
    return labels


def _give_a_word(path: Path, marked_words: list[int], labels: list[Path], alignment: Alignment) -> bool:
    """See that an element has a word, taking the likeliest that no other element needs."""
    if any(path[-1] in label for label in labels):
        return True
    free = [place for place in range(len(alignment.target_spans)) if labels[place] == path[: len(labels[place])]]
    if free and marked_words:
        labels[max(free, key=lambda place: alignment.weights[place, marked_words].sum())] = path
    return bool(free and marked_words)


def _close_gaps(path: Path, labels: list[Path]) -> None:
    places = [place for place, label in enumerate(labels) if path[-1] in label]
    for place in range(places[0], places[-1]) if places else ():
        if path[-1] not in labels[place]:
            labels[place] = path + labels[place][len(_common(path, labels[place])) :]


def _common(first: Path, second: Path) -> Path:
    length = next((i for i, (a, b) in enumerate(zip(first, second, strict=False)) if a is not b), None)
    return first[: min(len(first), len(second)) if length is None else length]
