"""What attention says of a draft: whether it read each clause once, and what it was reading as it wrote a word."""

from bisect import bisect_right
from collections.abc import Collection, Sequence

import numpy as np
import regex

from vitrail.model.engines.engine import Array
from vitrail.model.text.rewrite import Span
from vitrail.model.text.vocabulary import PLACEHOLDERS

# One opening word, such as "However", is no clause. The words after a placeholder are lost as easily as one.
CLAUSE_END = regex.compile(rf"""(?<!\A\w++|\b\p{{Lu}})(?<=\w)[")]?[,;:.!?][")]? (?=\S)| [-–—] |[{PLACEHOLDERS}]""")
_WORD = regex.compile(r"\p{L}+(?:'\p{L}+)?")
_LONG_WORD = regex.compile(r"\p{L}{4,}")
# Against the best-read clause, the most attention that one step gave a clause; and against the whole sentence, the
# attention that its tokens got in all. Both were chosen on newstest2013 and on generated lists.
_UNREAD, _READ_TWICE = 0.6, 2.5
_LONG_LIST = 6  # commas
_MOST = 0.4  # of the attention, for one word to have been what a step was reading


def has_misread_clause(attention: Array, text: str, token_spans: Sequence[Span], small_words: Collection[str]) -> bool:
    """`attention` is that of the steps that wrote words. A clause of small words may rightly vanish."""
    edges = [match.end() for match in CLAUSE_END.finditer(text)]
    weighty = (word.start() for word in _LONG_WORD.finditer(text) if word[0].lower() not in small_words)
    judged = sorted({bisect_right(edges, start) for start in weighty})
    if len(judged) < 2 or not len(attention):
        return False
    clause_of = [bisect_right(edges, start) if text[start : start + 1].isalpha() else -1 for start, _ in token_spans]
    members = np.equal.outer(clause_of, judged).astype(np.float32)  # [token, clause]
    by_step = attention[:, : len(members)] @ members
    peaks, totals, sizes = by_step.max(0), by_step.sum(0), members.sum(0)
    is_read_twice = (totals > _READ_TWICE * sizes * totals.sum() / max(1, sizes.sum())) & (sizes > 1)
    return bool(peaks.min() < _UNREAD * peaks.max() or is_read_twice.any())


def has_shortened_list(text: str, written: str) -> bool:
    """Attention may glance at an item and still skip it. Only the comma before the last item may go."""
    commas = text.count(", ")
    return commas >= _LONG_LIST and written.count(",") < commas - 1


def word_being_read(attention: Array, text: str, token_spans: Sequence[Span]) -> str:
    """The word of `text` that these steps of attention dwelt on, if there is one."""
    masses = list(zip(token_spans, attention.mean(0).tolist(), strict=False))
    (most_read, _), _ = max(masses, key=lambda each: each[1])
    word = next((word for word in _WORD.finditer(text) if word.start() <= most_read < word.end()), None)
    is_clear = word and sum(mass for (start, _), mass in masses if word.start() <= start < word.end()) > _MOST
    return word[0] if word and is_clear else ""
