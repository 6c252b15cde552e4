"""The vocabulary of a model that was trained elsewhere. It has no placeholders, and cannot spell every character."""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Self

import regex
import sentencepiece
from pydantic import BaseModel, ConfigDict, Field

from vitrail.model.text.rewrite import Rewrite, Span
from vitrail.model.text.vocabulary import PLACEHOLDERS, SPECIALS, UNKNOWN, Vocabulary

UNKNOWN_LETTER = "\ufffd"

_IN_NO_VOCABULARY = "\U0010fffd"  # SentencePiece would read U+FFFD itself as a space
_LANGUAGE_TAG = regex.compile(r">>\w+<<")


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stem: str = Field(pattern=r"^[A-Za-z]+$")
    tokens: list[str] = Field(min_length=len(SPECIALS))
    sentencepiece: str  # the model, in base 64


class ImportedPieces(Vocabulary):
    """A SentencePiece model cuts the text, and a list gives each piece its id.

    The network sees a placeholder as a name that it copies: a stem and a digit from 1 to 8. Where the text itself has
    that stem and a digit, a 0 goes between them, so no text is ever taken for a placeholder.
    """

    def __init__(self, content: bytes) -> None:
        self._content, file = content, _File.model_validate_json(content)
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=b64decode(file.sentencepiece))
        self.tokens = file.tokens
        self._ids = {piece: index for index, piece in enumerate(self.tokens) if index > UNKNOWN}
        self._texts = ["" if _LANGUAGE_TAG.fullmatch(piece) else piece.replace("▁", " ") for piece in self.tokens]
        self._texts[: len(SPECIALS)] = "", "", "", UNKNOWN_LETTER

        names = {mark: f"{file.stem}{number}" for number, mark in enumerate(PLACEHOLDERS, 1)}
        self._disguises = names | {f"{file.stem}{digit}": f"{file.stem}0{digit}" for digit in range(9)}
        self._meanings = {disguise: text for text, disguise in self._disguises.items()}
        self._to_disguise, self._disguised = (
            regex.compile("|".join(each)) for each in (self._disguises, self._meanings)
        )

        letters = [piece for piece in self._ids if len(piece) == 1]
        known = "".join(letter for letter in letters if self._processor.piece_to_id(letter) != self._processor.unk_id())
        self._unspellable = regex.compile(rf"[^\s{PLACEHOLDERS}{regex.escape(known, special_only=True)}]+")

    @classmethod
    def of(cls, model: bytes, tokens: Sequence[str], stem: str) -> Self:
        file = _File(stem=stem, tokens=list(tokens), sentencepiece=b64encode(model).decode())
        return cls(json.dumps(file.model_dump(), ensure_ascii=False).encode() + b"\n")

    def encode(self, text: str) -> list[int]:
        shown = self._to_disguise.sub(lambda match: self._disguises[match[0]], text)
        ids: list[int] = []
        for piece in self._processor.encode(shown.replace(UNKNOWN_LETTER, _IN_NO_VOCABULARY), out_type=str):
            # Marian's list leaves out some rare pieces, whose letters it does have.
            for token in [self._ids.get(part, UNKNOWN) for part in ([piece] if piece in self._ids else piece)]:
                if token != UNKNOWN or ids[-1:] != [UNKNOWN]:
                    ids.append(token)
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        return self._written(ids).text

    def cannot_spell(self, text: str) -> list[Span]:
        """These include what SentencePiece would turn into other characters, such as the ² of m²."""
        return [match.span() for match in self._unspellable.finditer(text)]

    def spans(self, ids: Sequence[int], text: str) -> list[Span]:
        # The two differ where the text has characters that cannot be spelt.
        parts, written = [self._texts[token] for token in ids], self._written(ids).become(text)
        edges = pairwise(accumulate(map(len, parts), initial=0))
        return [
            written.from_original((start + (part[:1] == " "), end))
            for part, (start, end) in zip(parts, edges, strict=True)
        ]

    def to_bytes(self) -> bytes:
        return self._content

    def _written(self, ids: Sequence[int]) -> Rewrite:
        text = Rewrite("".join([self._texts[token] for token in ids]))
        text = text.replace([(0, 1, "")] if text.text.startswith(" ") else [])
        return text.sub(self._disguised, self._meanings.__getitem__)
