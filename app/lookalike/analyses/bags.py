"""Documents as bags of words, with a spelling to show for each: the stuff of topics and groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.analyses.params import READING
from lookalike.engine.arrays import Array
from lookalike.engine.terms import TermCounts
from lookalike.engine.weights import Weights, inverse_document_frequency
from lookalike.text.tokens import PHRASE, WORD, Tokens


@dataclass(frozen=True)
class Bags:
    words: TermCounts
    spellings: list[str]  # of each column

    @classmethod
    def of(cls, tokens: Tokens, documents: int) -> Self:
        kept = meaningful(tokens)
        words = TermCounts.of_words(kept, documents)
        spellings = _commonest_spellings(kept)
        return cls(words, [spellings[term] for term in words.terms.tolist()])

    @classmethod
    def join(cls, batches: Sequence[Self]) -> Self:
        """Their documents, one after the other. A word needs two documents."""
        spellings: dict[int, str] = {}
        # Batches are alike, so the first to use a word knows its usual spelling well enough.
        for batch in reversed(batches):
            spellings.update(zip(batch.words.terms.tolist(), batch.spellings, strict=True))
        parts = [batch.words for batch in batches]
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
    words = np.flatnonzero((tokens.kinds == WORD) | (tokens.kinds == PHRASE))
    turns, _ = turns_in_runs(tokens.texts.take(words))
    return tokens.take(words[turns < READING.most_words])


def turns_in_runs(ordered: Array) -> tuple[Array, Array]:
    """For each of some sorted values, the number of equal ones before it, and in all."""
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    firsts = np.flatnonzero(is_first)
    sizes = np.diff(firsts, append=len(ordered))
    return np.arange(len(ordered)) - np.repeat(firsts, sizes), np.repeat(sizes, sizes)


def plain_weights(words: TermCounts) -> Weights:
    """The main model's TF-IDF, with nothing learnt from titles."""
    scales = inverse_document_frequency(words.document_frequencies(), len(words))
    return Weights(words.terms, scales)


def _commonest_spellings(tokens: Tokens) -> dict[int, str]:
    """For each term, how these texts most often write it."""
    uses = np.bincount(tokens.words)
    terms = np.zeros(len(uses), np.uint64)
    terms[tokens.words] = tokens.terms
    words = np.flatnonzero(uses)
    pairs = zip(
        terms[words].tolist(), map(tokens.spellings.__getitem__, words.tolist()), strict=True
    )
    totals: dict[tuple[int, str], int] = {}
    for pair, count in zip(pairs, uses[words].tolist(), strict=True):
        totals[pair] = totals.get(pair, 0) + count
    # The commonest, and of those the shortest.
    best: dict[int, tuple[int, int, str]] = {}
    for (term, spelling), count in totals.items():
        rank = (count, -len(spelling), spelling)
        if term not in best or rank > best[term]:
            best[term] = rank
    return {term: spelling for term, (_, _, spelling) in best.items()}
