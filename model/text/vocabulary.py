"""Tokens and their ids: subword pieces shared by both languages, or each language's own words."""

import codecs
import io
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence

import sentencepiece

from vitrail.model.machine import cpu_count
from vitrail.model.text.rewrite import Span

PAD, START, END, UNKNOWN = range(4)
SPECIALS = ("<pad>", "<s>", "</s>", "<unk>")
PLACEHOLDERS = "".join(chr(0xE000 + index) for index in range(8))
_FRAGMENT = "\ufffd"  # what one byte of a longer character decodes to by itself


class Vocabulary(ABC):
    tokens: list[str]

    def __len__(self) -> int:
        return len(self.tokens)

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """The ids of normalised text, without an end token."""

    def encode_all(self, texts: list[str]) -> list[list[int]]:
        return list(map(self.encode, texts))

    @abstractmethod
    def decode(self, ids: Sequence[int]) -> str: ...

    @abstractmethod
    def spans(self, ids: Sequence[int], text: str) -> list[Span]:
        """Where each token lies in the text that the ids encode or decode to, less its leading space."""

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    def cannot_spell(self, text: str) -> list[Span]:
        """The runs of characters that would not come back from `encode`. Only an imported vocabulary has any."""
        return []


class Pieces(Vocabulary):
    """A SentencePiece BPE model. It spells any character in bytes, so nothing is unknown to it."""

    def __init__(self, model: bytes) -> None:
        self._model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        ids = list(range(self._processor.get_piece_size()))
        self.tokens = self._processor.id_to_piece(ids)
        self._bytes = [
            bytes.fromhex(piece[3:5]) if is_byte else piece.replace("▁", " ").encode()
            for piece, is_byte in zip(self.tokens, self._processor.is_byte(ids), strict=True)
        ]
        self._bytes[: len(SPECIALS)] = [b""] * len(SPECIALS)
        self._texts = [spelling.decode(errors="replace") for spelling in self._bytes]

    @classmethod
    def learn(cls, sentences: Iterable[str], size: int) -> Pieces:
        """At most `size` pieces: a small corpus may hold fewer."""
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            byte_fallback=True,
            split_digits=True,
            normalization_rule_name="identity",
            user_defined_symbols=list(PLACEHOLDERS),
            pad_id=PAD,
            bos_id=START,
            eos_id=END,
            unk_id=UNKNOWN,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def encode(self, text: str) -> list[int]:
        ids: list[int] = self._processor.encode(text)
        return ids

    def encode_all(self, texts: list[str]) -> list[list[int]]:
        ids: list[list[int]] = self._processor.encode(texts, num_threads=cpu_count())
        return ids

    def decode(self, ids: Sequence[int]) -> str:
        # Bytes that spell no character are dropped: a replacement character would tell a reader nothing.
        return b"".join([self._bytes[token] for token in ids]).decode(errors="ignore").removeprefix(" ")

    def spans(self, ids: Sequence[int], text: str) -> list[Span]:
        parts = [self._texts[token] for token in ids]
        if _FRAGMENT in parts:
            decoder = codecs.getincrementaldecoder("utf-8")("ignore")
            parts = [decoder.decode(self._bytes[token]) for token in ids]
        spans, start = [], len(text) - sum(map(len, parts))
        for token, part in zip(ids, parts, strict=True):
            # The bytes of one character all point at that character.
            end = start + (len(part) or self._texts[token] == _FRAGMENT)
            spans.append((start + (part[:1] == " "), end))
            start += len(part)
        # The first token's space is not in the text, and the last token may be a stray byte.
        return [(a, b) if a >= 0 and 0 <= b <= len(text) else (max(0, a), max(0, min(b, len(text)))) for a, b in spans]

    def to_bytes(self) -> bytes:
        return self._model


class Words(Vocabulary):
    """Whole words, most frequent first, as the tutorial recipe has them."""

    def __init__(self, listing: bytes) -> None:
        self.tokens = listing.decode().split()
        self._ids = {word: index for index, word in enumerate(self.tokens)}

    @classmethod
    def learn(cls, sentences: Iterable[str], size: int) -> Words:
        counts = Counter(word for sentence in sentences for word in sentence.split())
        words = [word for word, _ in counts.most_common(size - len(SPECIALS))]
        return cls("\n".join([*SPECIALS, *words]).encode())

    def encode(self, text: str) -> list[int]:
        return [self._ids.get(word, UNKNOWN) for word in text.split()]

    def decode(self, ids: Sequence[int]) -> str:
        return " ".join(self.tokens[token] for token in ids if token > UNKNOWN)

    def spans(self, ids: Sequence[int], text: str) -> list[Span]:
        words = text.split()
        has_unknown_words = len(words) == len(ids)
        lengths = iter(map(len, words))
        spans, start = [], 0
        for token in ids:
            length = next(lengths) if has_unknown_words or token > UNKNOWN else 0
            spans.append((min(start, len(text)), min(start + length, len(text))))
            start += length + bool(length)
        return spans

    def to_bytes(self) -> bytes:
        return "".join(f"{word}\n" for word in self.tokens).encode()
