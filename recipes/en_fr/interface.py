"""Real interface strings: Chromium's English and its French translation (BSD 3-Clause)."""

import re
import struct
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from vitrail.model.corpora.corpus import Pair
from vitrail.model.text.vocabulary import PLACEHOLDERS

LOCALES = Path("/usr/lib/chromium/locales")  # Debian's chromium-l10n

_HEADER, _ENTRY, _ALIAS = struct.Struct("<IB3xHH"), struct.Struct("<HI"), struct.Struct("<HH")
_SLOT = re.compile(r"\$([1-8])")
_MARKUP = re.compile(r"[{}<>&$|\n\t\ufffd]|://|\([es]+\)")
_LONGEST = 14  # words


def interface_pairs() -> tuple[list[Pair], list[Pair]]:
    """Pairs to train on, and one in 25 to check the result with. No English stands twice, in any letter case."""
    pairs = list({source.lower(): (source, target) for source, target in _pairs()}.values())
    return [pair for place, pair in enumerate(pairs) if place % 25], pairs[::25]


def _pairs() -> Iterator[Pair]:
    """A slot such as $1 becomes a placeholder."""
    english, french = (_strings((LOCALES / f"{locale}.pak").read_bytes()) for locale in ("en-US", "fr"))
    for key in sorted(english.keys() & french.keys()):
        source, target = (_SLOT.sub(lambda slot: PLACEHOLDERS[int(slot[1]) - 1], s[key]) for s in (english, french))
        # A difference of case marks a fragment, worded to fit a sentence that it does not show.
        is_whole = source != target and source[:1].isupper() == target[:1].isupper()
        if is_whole and source.count(" ") < _LONGEST and not _MARKUP.search(source + target):
            yield source, target


def _strings(pak: bytes) -> dict[int, str]:
    """A data pack of version 5: entries of (id, offset), one more to end them, then aliases of (id, entry)."""
    version, _, count, alias_count = _HEADER.unpack_from(pak)
    if version != 5:
        raise ValueError(f"Chromium's data packs are now of version {version}, not 5.")
    aliases = _HEADER.size + (count + 1) * _ENTRY.size
    entries = list(_ENTRY.iter_unpack(pak[_HEADER.size : aliases]))
    texts = [(key, pak[start:end].decode(errors="replace")) for (key, start), (_, end) in pairwise(entries)]
    alias_table = pak[aliases : aliases + alias_count * _ALIAS.size]
    return dict(texts) | {key: texts[entry][1] for key, entry in _ALIAS.iter_unpack(alias_table)}
