"""The inputs that Vitrail and its peers share."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from vitrail.model import Translator
from vitrail.model.corpora.corpus import Pair
from vitrail.model.corpora.reading import open_corpus
from vitrail.model.text.normalise import normal_form

LANGUAGES = ("en", "fr")


def count_tokens(translator: Translator, texts: list[str], beam: int) -> int:
    """How many target tokens Vitrail returns for the texts. Those of a retry are not counted."""
    results = translator.translate_batch(texts, beam=beam, include=["tokens"])
    return sum(len(sentence.target_tokens) for result in results for sentence in result.sentences or ())


@dataclass(frozen=True)
class Inputs:
    data: Path
    folder: Path
    training_pairs: int

    @cached_property
    def translator(self) -> Translator:
        return Translator.load()

    @cached_property
    def news(self) -> list[Pair]:
        test = self.data / "test"
        return list(open_corpus(f"{test}/newstest2014.en,{test}/newstest2014.fr", LANGUAGES).pairs)

    @property
    def many(self) -> list[str]:
        return [source for source, _ in self.news[:1000]]

    @property
    def few(self) -> list[str]:
        return self.many[::10]

    @cached_property
    def many_tokens(self) -> int:
        return self.tokens(self.many)

    @cached_property
    def training(self) -> list[Pair]:
        """80% Europarl, 20% Tatoeba."""
        shares = {"europarl-0": 0.8, "tatoeba": 0.2}
        corpora = {name: open_corpus(self.data / f"train/{name}.tsv.xz", LANGUAGES) for name in shares}
        return [
            pair
            for name, share in shares.items()
            for pair in islice(corpora[name].pairs, round(share * self.training_pairs))
        ]

    def tokens(self, texts: list[str], beam: int = 1) -> int:
        return count_tokens(self.translator, texts, beam)

    def write_for_peers(self) -> None:
        """The peers get en-fr's pieces ready made, each spelt as a word."""
        pieces = self.translator.model.blueprint.source

        def spelt(text: str, language: str) -> str:
            return " ".join(f"t{token}" for token in pieces.encode(normal_form(text, "pieces", language)))

        pairs = sorted(
            ((spelt(a, "en"), spelt(b, "fr")) for a, b in self.training), key=lambda pair: pair[1].count(" ")
        )
        files = {"vocabulary.txt": [f"t{token}" for token in range(4, len(pieces))]}
        for side, language in enumerate(LANGUAGES):
            files[f"train.{language}"] = [pair[side] for pair in pairs]
            files[f"dev.{language}"] = [pair[side] for pair in pairs[:20]]
        for name, texts in (("many", self.many), ("few", self.few)):
            files |= {f"{name}.txt": texts, f"{name}.ids": [spelt(text, "en") for text in texts]}
        for name, lines in files.items():
            (self.folder / name).write_text("".join(f"{line}\n" for line in lines))
