"""What attention says of a draft: whether it read each clause once, and what it was reading as it wrote a word."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
import regex

from vitrail.model.engines.engine import Array
from vitrail.model.text.rewrite import Span

CLAUSE_END = regex.compile(r"""(?<=\w)[")]?[,;:.!?][")]? (?=\S)| [-–—] """)
_WORD = regex.compile(r"\p{L}+(?:'\p{L}+)?")
_FEWEST_TOKENS = 2
# Against the best-read clause, the most attention that one step gave a clause; and against the whole sentence, the
# attention that its tokens got in all. They flag about 1% of newstest2013's sentences of several clauses.
_UNREAD, _READ_TWICE = 0.6, 2.5


def has_misread_clause(attention: Array, text: str, token_spans: Sequence[Span]) -> bool:
    """`attention` is [target, source], and the spans lie in `text`."""
    edges = [match.end() for match in CLAUSE_END.finditer(text)]
    clause_of = [bisect_right(edges, start) if text[start : start + 1].isalpha() else -1 for start, _ in token_spans]
    members = np.equal.outer(clause_of, range(len(edges) + 1))  # [token, clause]
    sizes = members.sum(0)
    is_judged = sizes >= _FEWEST_TOKENS
    if is_judged.sum() < 2:
        return False
    by_step = attention[:, : len(members)] @ members[:, is_judged].astype(np.float32)
    peaks, totals, sizes = by_step.max(0), by_step.sum(0), sizes[is_judged]
    is_read_twice = totals / sizes > _READ_TWICE * totals.sum() / sizes.sum()
    return bool(peaks.min() < _UNREAD * peaks.max() or is_read_twice.any())


def word_being_read(attention: Array, text: str, token_spans: Sequence[Span]) -> str:
    """The word of `text` that these steps of attention dwelt on, if one had most of it."""
    mass = attention.mean(0)
    starts = np.array([start for start, _ in token_spans])
    shares = {
        word: mass[: len(starts)][(word.start() <= starts) & (starts < word.end())].sum()
        for word in _WORD.finditer(text)
    }
    word = max(shares, key=shares.__getitem__, default=None)
    return word[0] if word and shares[word] > 0.4 else ""
