"""Alignment error rate (Och and Ney 2003), and the files that it is measured on."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from vitrail.model.corpora.corpus import Pair
from vitrail.model.corpora.files import File
from vitrail.model.errors import CorpusError

type Link = tuple[int, int]  # source, target; from 0

_GOLD_LINK = re.compile(r"([1-9]\d*)([-pP?])([1-9]\d*)")


@dataclass(frozen=True)
class Gold:
    sure: set[Link]
    possible: set[Link]  # includes the sure ones


def split_pairs(lines: Iterable[str], name: str, first: int = 1) -> Iterator[Pair]:
    """`source ||| target` lines. A blank line is an empty pair, so that output keeps in step with input."""
    for number, line in enumerate(lines, first):
        match line.split("|||") if line.strip() else ["", ""]:
            case [source, target]:
                yield source.strip(), target.strip()
            case _:
                raise CorpusError(f"{name}, line {number}: expected 'source ||| target'.")


def read_gold(pairs_path: Path, gold_path: Path) -> tuple[list[Pair], list[Gold]]:
    """Links count from 1, source first: `i-j` is sure and `ipj` possible."""
    pairs, lines = list(split_pairs(File(pairs_path).lines(), str(pairs_path))), list(File(gold_path).lines())
    while len(pairs) > len(lines) and not any(pairs[-1]):
        pairs.pop()
    if len(lines) < len(pairs) or any(line.strip() for line in lines[len(pairs) :]):
        raise CorpusError(f"{gold_path} has {len(lines)} lines, but {pairs_path} has {len(pairs)}.")
    golds = []
    for number, (line, pair) in enumerate(zip(lines, pairs, strict=False), 1):
        gold = Gold(set(), set())
        for written in line.split():
            match = _GOLD_LINK.fullmatch(written)
            if not match or int(match[1]) > len(pair[0].split()) or int(match[3]) > len(pair[1].split()):
                raise CorpusError(f"{gold_path}, line {number}: '{written}' does not link two words, counted from 1.")
            link = int(match[1]) - 1, int(match[3]) - 1
            gold.possible.add(link)
            if match[2] == "-":
                gold.sure.add(link)
        golds.append(gold)
    return pairs, golds


def alignment_scores(found: Sequence[Iterable[Link]], golds: Sequence[Gold]) -> dict[str, float]:
    """In percent, over the whole set."""
    links = [set(each) for each in found]
    proposed, sure = sum(map(len, links)), sum(len(gold.sure) for gold in golds)
    right_sure = sum(len(each & gold.sure) for each, gold in zip(links, golds, strict=True))
    right_possible = sum(len(each & gold.possible) for each, gold in zip(links, golds, strict=True))
    return {
        "aer": round(100 - 100 * (right_sure + right_possible) / max(1, proposed + sure), 2),
        "precision": round(100 * right_possible / max(1, proposed), 2),
        "recall": round(100 * right_sure / max(1, sure), 2),
    }
