"""The ways in which a model sees text, and all that follows from the choice."""

import random
from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import ClassVar

from vitrail.model.errors import InputError
from vitrail.model.text.imported import ImportedPieces
from vitrail.model.text.normalise import FormName, normal_form
from vitrail.model.text.vocabulary import Pieces, Vocabulary, Words

type Vocabularies = tuple[Vocabulary, Vocabulary]  # of the source and of the target

_VOCABULARY_SAMPLE = 200_000  # pairs


class TextForm(ABC):
    name: ClassVar[FormName]
    files: ClassVar[tuple[str, ...]]  # in a model's folder: one if both languages share it, or one for each
    vocabulary_kind: ClassVar[type[Pieces | ImportedPieces | Words]]
    spells_anything: ClassVar[bool]  # so it can learn to copy, and its translations can be guarded and repaired
    lacks_characters: ClassVar[bool] = False  # all the same, and needs help with them
    padding_ends: ClassVar[bool]  # whether writing the padding token ends a translation
    references: ClassVar[str]  # what its translations are scored against

    @abstractmethod
    def learn_vocabularies(self, pairs: Collection[tuple[str, str]], size: int, seed: int) -> Vocabularies: ...

    @abstractmethod
    def step_limit(self, source_tokens: int, longest_target: int) -> int:
        """How many tokens a translation may have. It depends on its own sentence alone."""

    @abstractmethod
    def for_scoring(self, text: str, language: str) -> str: ...


class _InPieces(TextForm):
    name = "pieces"
    vocabulary_kind: ClassVar[type[Pieces | ImportedPieces]] = Pieces
    files: ClassVar[tuple[str, ...]] = ("pieces.model",)
    spells_anything, padding_ends, references = True, False, "untouched"

    def learn_vocabularies(self, pairs: Collection[tuple[str, str]], size: int, seed: int) -> Vocabularies:
        sample = random.Random(seed).sample(list(pairs), min(len(pairs), _VOCABULARY_SAMPLE))
        try:
            pieces = Pieces.learn((side for pair in sample for side in pair), size)
        except RuntimeError as error:
            raise InputError(
                f"A vocabulary_size of {size} cannot hold the 256 bytes and this corpus's characters."
            ) from error
        return pieces, pieces

    def step_limit(self, source_tokens: int, longest_target: int) -> int:
        return 3 * source_tokens + 10

    def for_scoring(self, text: str, language: str) -> str:
        return text


class _InImportedPieces(_InPieces):
    """Text is prepared as for our own pieces. The two languages share their ids, but each is cut in its own way."""

    files, vocabulary_kind = ("source.pieces.json", "target.pieces.json"), ImportedPieces
    lacks_characters = True


class _InWords(TextForm):
    """The tutorial's recipe: its own cleaning, and nothing more."""

    name, files, vocabulary_kind = "words", ("source.words", "target.words"), Words
    spells_anything, padding_ends, references = False, True, "tutorial normal form"

    def learn_vocabularies(self, pairs: Collection[tuple[str, str]], size: int, seed: int) -> Vocabularies:
        source, target = (Words.learn((pair[side] for pair in pairs), size) for side in (0, 1))
        return source, target

    def step_limit(self, source_tokens: int, longest_target: int) -> int:
        return 2 * longest_target

    def for_scoring(self, text: str, language: str) -> str:
        """Such a model can write nothing else."""
        return normal_form(text, self.name, language)


FORMS: dict[FormName, TextForm] = {form.name: form for form in (_InPieces(), _InWords())}
IMPORTED: TextForm = _InImportedPieces()
