"""The training data: what each source gives to a run of a given size."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from recipes.en_fr import closed_classes, dictionary
from recipes.en_fr.drafts import Drafts
from recipes.en_fr.filters import HeldOut, changes_tense, flaw, looseness
from recipes.en_fr.selection import Syllabus
from recipes.en_fr.sources import candidates, normal, rows, written
from recipes.en_fr.variations import in_both_cases, with_placeholders
from vitrail.model.corpora.corpus import Corpus, Pair
from vitrail.model.text.vocabulary import Vocabulary

# Each corpus's share of the target tokens. Those that come first have first pick of the new words.
_ALIGNED = {
    "wide/gnome-help": 0.02,
    "wide/ui-mozilla": 0.03,
    "wide/libreoffice-help": 0.07,
    "wide/ui-libreoffice": 0.015,
    "wide/diabla": 0.015,
    "wide/game-cataclysm": 0.015,
    "wide/terms": 0.015,
}
# These were mined or freely translated, so each pair is compared with the network's draft, and some are lost.
_LOOSE = {
    "wide/wikipedia-biomed": 0.17,
    "wide/mt-geneval": 0.02,
    "wide/science-nlp": 0.06,
    "wide/science-earth": 0.03,
    "wide/mozilla-www": 0.01,
    "wide/storybooks": 0.01,
    "wide/canada-laws": 0.015,
    "train/europarl-0": 0.09,
}
_TATOEBA = 0.15
_SHORT = 140  # characters
_EUROPARL_READ = 100_000  # pairs that stand for what the first stage read


@dataclass
class Mixer:
    data: Path
    tokens: int
    vocabulary: Vocabulary
    held_out: HeldOut
    drafts: Drafts
    rng: random.Random = field(default_factory=lambda: random.Random(0))

    def mixture(self) -> list[Corpus]:
        """Every word of the written lists is needed, so a longer run visits them more often."""
        lists = {name: self._take(in_both_cases(pairs), math.inf) for name, pairs in written().items()}
        visits = round(2 * math.sqrt(self.tokens / 1e6))
        lexicon = dict(pair for pairs in lists.values() for pair in pairs)
        tatoeba = [normal((english, french)) for english, french in rows(self.data / "train/tatoeba.tsv.xz")]
        self.rng.shuffle(tatoeba)
        translated = list(self._translated(tatoeba))
        return [
            *(Corpus(f"written-{name}", pairs, visits) for name, pairs in lists.items()),
            *translated,
            *self._generated(tatoeba, [pair for corpus in translated for pair in corpus.pairs], lexicon),
            Corpus("tatoeba", self._take(tatoeba, _TATOEBA)),
        ]

    def _generated(self, tatoeba: list[Pair], translated: list[Pair], lexicon: dict[str, str]) -> Iterator[Corpus]:
        rng = self.rng
        examples = (*tatoeba, *translated, *lexicon.items())
        words = dictionary.unknown_words(self.data / "wide/dictionary.tsv.xz", examples, self.drafts)
        # A sentence that is held out must not come back in a list, or with another name in it.
        plain = self._take(reversed(tatoeba), _TATOEBA)
        short = [pair for pair in rng.sample(translated, len(translated)) if len(pair[0]) < _SHORT]
        generators = {
            "dictionary": (dictionary.lessons(words, rng), 0.06),
            "names": (closed_classes.names(plain, rng), 0.02),
            "numbers": (closed_classes.numbers(rng), 0.008),
            "dates": (closed_classes.dates(rng), 0.005),
            "lists": (closed_classes.lists(plain, dictionary.with_articles(words), rng), 0.015),
            "placeholders": (with_placeholders(short, lexicon, rng), 0.025),
        }
        for name, (pairs, share) in generators.items():
            yield Corpus(name, self._take(pairs, share))

    def _translated(self, tatoeba: list[Pair]) -> Iterator[Corpus]:
        europarl = islice(rows(self.data / "train/europarl-1.tsv.xz"), _EUROPARL_READ)
        syllabus = Syllabus(english for english, _ in (*tatoeba, *europarl))
        for name, share in (_ALIGNED | _LOOSE).items():
            flaws = {pair: flaw(pair) for pair in candidates(self.data, name)}
            if name in _LOOSE:
                flaws |= {pair: "tense" for pair in flaws if changes_tense(pair)}
            pairs = self._take(syllabus.best_first([pair for pair in flaws if not flaws[pair]]), share)
            if name in _LOOSE:
                drafts = self.drafts([english for english, _ in pairs])
                flaws |= {pair: looseness(pair, draft) for pair, draft in zip(pairs, drafts, strict=True)}
            print(f"{name}: {len(flaws):,} sentences, less {dict(Counter(filter(None, flaws.values())))}", flush=True)
            yield Corpus(Path(name).name, [pair for pair in pairs if not flaws[pair]])

    def _take(self, pairs: Iterable[Pair], share: float) -> list[Pair]:
        """The first pairs that are not held out, up to a share of the run."""
        taken, room = [], share * self.tokens
        for pair in pairs:
            if pair[0] not in self.held_out:
                taken.append(pair)
                if (room := room - len(self.vocabulary.encode(pair[1])) - 1) <= 0:
                    break
        return taken
