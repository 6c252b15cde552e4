"""A text index over a memory's sources, which finds those that share rare words with a sentence."""

import math
from collections.abc import Iterable

import tantivy

_WORDS = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple()).filter(tantivy.Filter.lowercase()).build()
_SCHEMA = (
    tantivy.SchemaBuilder()
    .add_text_field("source", tokenizer_name="words", index_option="freq")
    .add_unsigned_field("number", fast=True)
    .build()
)
_HEAP = 200_000_000  # bytes, at most, while it is built


def words_of(text: str) -> list[str]:
    return _WORDS.analyze(text)


class Index:
    def __init__(self, sources: Iterable[str]) -> None:
        index = tantivy.Index(_SCHEMA)
        index.register_tokenizer("words", _WORDS)
        index.config_reader("manual")
        with index.writer(_HEAP, num_threads=1) as writer:  # one thread, so that ties always fall the same way
            for number, source in enumerate(sources):
                document = tantivy.Document()
                document.add_text("source", source)
                document.add_unsigned("number", number)
                writer.add_document(document)
        index.reload()
        self._searcher = index.searcher()

    def search(self, words: Iterable[str], most: int) -> list[int]:
        """The numbers of the best sources by BM25."""
        terms = [(tantivy.Occur.Should, tantivy.Query.term_query(_SCHEMA, "source", word, "freq")) for word in words]
        hits = self._searcher.search(tantivy.Query.boolean_query(terms), most, count=False).hits
        return [int(number or 0) for number in self._searcher.fast_field_values("number", [place for _, place in hits])]

    def rarity(self, word: str) -> float:
        return math.log(1 + self._searcher.num_docs / (self._searcher.doc_freq("source", word) + 0.5))
