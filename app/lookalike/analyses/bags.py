"""Documents as bags of words, with a spelling to show for each: the stuff of topics and groups."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.analyses.params import READING
from lookalike.engine.arrays import Array, turns_of
from lookalike.engine.terms import TermCounts
from lookalike.engine.weights import Weights, inverse_document_frequency
from lookalike.text.tokens import PHRASE, WORD, Tokens


@dataclass(frozen=True)
class Bags:
    words: TermCounts
    spellings: list[str]  # of each column

    @classmethod
    def of(cls, batches: Iterable[tuple[Tokens, int]]) -> Self:
        """From each batch's tokens and number of documents. A word needs two documents."""
        parts = []
        spellings: dict[int, str] = {}
        for tokens, documents in batches:
            kept = meaningful(tokens)
            parts.append(TermCounts.of_words(kept, documents))
            # Batches are alike, so the first to use a word knows its usual spelling well enough.
            spellings = _commonest_spellings(kept) | spellings
        words = TermCounts.join(parts, np.arange(sum(map(len, parts))))
        bags = cls(words, [spellings[term] for term in words.terms.tolist()])
        return bags.with_words(np.flatnonzero(words.document_frequencies() > 1))

    def with_words(self, columns: Array) -> Self:
        matrix = self.words.matrix[:, columns]
        words = TermCounts(self.words.terms[columns], matrix.data, matrix.indices, matrix.indptr)
        return type(self)(words, [self.spellings[column] for column in columns.tolist()])

    def with_documents(self, rows: Array) -> Self:
        return type(self)(self.words.take(rows), self.spellings)

    def rows_using(self, spellings: Iterable[str]) -> list[Array]:
        """For each of these that is a word of the bags, the documents that use it."""
        wanted = set(spellings)
        columns = [column for column, word in enumerate(self.spellings) if word in wanted]
        users = self.words.matrix[:, columns].tocsc()
        return np.split(users.indices, users.indptr[1:-1]) if columns else []


def meaningful(tokens: Tokens) -> Tokens:
    """Each document's first words and phrases, without stop words and numbers."""
    words = tokens.take((tokens.kinds == WORD) | (tokens.kinds == PHRASE))
    return words.take(turns_of(words.texts) < READING.most_words)


def plain_weights(words: TermCounts) -> Weights:
    """The main model's TF-IDF, with nothing learnt from titles."""
    scales = inverse_document_frequency(words.document_frequencies(), len(words))
    return Weights(words.terms, scales)


def _commonest_spellings(tokens: Tokens) -> dict[int, str]:
    """For each term, how these texts most often write it."""
    words, first, uses = np.unique(tokens.words, return_index=True, return_counts=True)
    terms = tokens.terms[first]
    totals: Counter[tuple[int, str]] = Counter()
    for term, word, count in zip(terms.tolist(), words.tolist(), uses.tolist(), strict=True):
        totals[term, tokens.spellings[word]] += count
    # The last spelling of a term stays: the commonest, and of those the shortest.
    return dict(sorted(totals, key=lambda pair: (totals[pair], -len(pair[1]), pair[1])))
