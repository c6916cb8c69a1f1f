"""How often each document uses each term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from lookalike.engine.analyser import DocumentTokens
from lookalike.engine.arrays import Array, Sparse
from lookalike.text.tokens import (
    MUTED,
    PHRASE,
    STOP,
    TITLE,
    TITLE_PAIR,
    WORD,
    Tokens,
    ngrams,
    with_kind,
)

# Some terms, and for each use of one, its position among them and its document.
Uses = tuple[Array, Array, Array]


@dataclass(frozen=True)
class TermCounts:
    """The three arrays of a CSR matrix of documents × terms."""

    terms: Array  # the term of each column, sorted; see `lookalike.text.tokens` for the kinds
    counts: Array
    columns: Array
    row_starts: Array

    def __len__(self) -> int:
        return len(self.row_starts) - 1

    @property
    def matrix(self) -> Sparse:
        shape = (len(self), len(self.terms))
        return sparse.csr_array((self.counts, self.columns, self.row_starts), shape=shape)

    @classmethod
    def of(cls, tokens: DocumentTokens, documents: int, ngram_range: Sequence[int]) -> Self:
        uses = [*_text_uses(tokens.titles, ngram_range), *_text_uses(tokens.texts, ngram_range)]
        uses += [_title_words(tokens.titles), _runs(tokens.titles, 2, TITLE_PAIR)]
        for field, weight in tokens.fields:
            # From a weight of 1, a field's word counts like that many mentions in the title.
            uses += [_words(field)] * max(round(weight), 1)
            uses += [_title_words(field)] * (round(weight) if weight >= 1 else 0)
        return cls.count(uses, documents)

    @classmethod
    def of_words(cls, tokens: Tokens, documents: int) -> Self:
        """Single words alone."""
        return cls.count([_words(tokens)], documents)

    @classmethod
    def count(cls, uses: Sequence[Uses], documents: int) -> Self:
        terms = np.unique(np.concatenate([some for some, _, _ in uses]))
        cells = [
            rows.astype(np.int64) << 32 | np.searchsorted(terms, some).take(positions)
            for some, positions, rows in uses
        ]
        distinct, counts = np.unique(np.concatenate(cells), return_counts=True)
        row_starts = np.searchsorted(distinct, np.arange(documents + 1) << 32).astype(np.int32)
        counts = np.minimum(counts, 255).astype(np.uint8)
        return cls(terms, counts, distinct.astype(np.int32), row_starts)

    @classmethod
    def join(cls, parts: Sequence[Self], rows: Array) -> Self:
        """The chosen rows of the parts, as if these were stacked."""
        if len(parts) == 1 and len(rows) == len(parts[0]):
            return parts[0].take(rows)
        terms = np.concatenate([part.terms for part in parts])
        terms.sort()
        terms = terms[np.append(True, terms[1:] != terms[:-1])] if len(terms) else terms
        matrices = [part._renumbered(terms).matrix for part in parts]
        stacked = sparse.vstack(matrices, format="csr")[rows]
        used = np.zeros(len(terms), bool)
        used[stacked.indices] = True
        columns = stacked.indices
        if not used.all():
            columns = (np.cumsum(used, dtype=np.int32) - 1)[columns]
        return cls(terms[used], stacked.data, columns, stacked.indptr)

    def _renumbered(self, terms: Array) -> Self:
        if len(terms) == len(self.terms):
            return self
        columns = np.searchsorted(terms, self.terms).astype(np.int32)
        return type(self)(terms, self.counts, columns.take(self.columns), self.row_starts)

    def take(self, rows: Array | slice) -> Self:
        """Some rows, with the same columns."""
        matrix = self.matrix[rows]
        return type(self)(self.terms, matrix.data, matrix.indices, matrix.indptr)

    def document_frequencies(self) -> Array:
        uses = np.zeros(len(self.terms), np.int64)
        np.add.at(uses, self.columns, 1)
        return uses

    def rows_using(self, column: int) -> Array:
        return np.searchsorted(self.row_starts, np.flatnonzero(self.columns == column), "right") - 1


def _text_uses(tokens: Tokens, ngram_range: Sequence[int]) -> Iterator[Uses]:
    shortest, longest = ngram_range
    terms, positions, rows = _words(tokens)
    # Where single words are not to count, they can still be searched for.
    yield (terms if shortest == 1 else with_kind(terms, MUTED)), positions, rows
    for size in range(max(shortest, 2), longest + 1):
        yield _runs(tokens, size, PHRASE)


def _words(tokens: Tokens) -> Uses:
    """Words are numbered through their spellings, which are far fewer than their uses."""
    counted = np.flatnonzero(tokens.kinds != STOP)
    # One spelling can be two terms, since it is muted only within a phrase.
    slots = tokens.words.take(counted) * 2 + (tokens.kinds.take(counted) == MUTED)
    slot_terms = np.zeros(slots.max(initial=-1) + 1, np.uint64)
    slot_terms[slots] = tokens.terms.take(counted)
    is_used = slot_terms != 0
    return slot_terms[is_used], (np.cumsum(is_used) - 1).take(slots), tokens.texts.take(counted)


def _title_words(tokens: Tokens) -> Uses:
    return _runs(tokens, 1, TITLE)


def _runs(tokens: Tokens, size: int, kind: int) -> Uses:
    is_word = tokens.kinds == WORD
    rows = tokens.texts[is_word]
    hashes, starts = ngrams(tokens.terms[is_word], rows, size)
    return with_kind(hashes, kind), np.arange(len(hashes)), rows[starts]
