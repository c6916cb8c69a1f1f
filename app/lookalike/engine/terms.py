"""How often each document uses each term."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from lookalike.compiled import compiled, join_runs, read_only
from lookalike.engine.analyser import DocumentTokens
from lookalike.engine.arrays import Array, Sparse, row_chunks
from lookalike.engine.shelf import NO_SHELF, Shelf
from lookalike.paging import release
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
        terms, columns = np.unique(np.concatenate([each[0] for each in uses]), return_inverse=True)
        # A cell is a row and a column in one integer; the shorter that is, the quicker they sort.
        bits = len(terms).bit_length()
        kind: Any = np.uint32 if (documents + 1) << bits < 1 << 32 else np.uint64
        own_columns = np.split(columns.astype(kind), np.cumsum([len(each[0]) for each in uses]))
        cells = np.concatenate(
            [
                rows.astype(kind) << bits | own.take(positions)
                for (_, positions, rows), own in zip(uses, own_columns, strict=False)
            ]
        )
        distinct, counts = np.unique(cells, return_counts=True)
        row_starts = np.searchsorted(distinct, np.arange(documents + 1, dtype=kind) << bits)
        return cls(
            terms,
            np.minimum(counts, 255).astype(np.uint8),
            (distinct & (1 << bits) - 1).astype(np.int32),
            row_starts.astype(np.int32),
        )

    @classmethod
    def join(cls, parts: Sequence[Self], rows: Array, shelf: Shelf = NO_SHELF) -> Self:
        """The chosen rows of the parts, as if these were stacked. Terms that none has go."""
        is_dropped = np.ones(sum(map(len, parts)), bool)
        is_dropped[rows] = False
        dropped = np.split(is_dropped, np.cumsum([len(part) for part in parts[:-1]], dtype=int))
        terms = np.concatenate(list(map(cls._terms_without, parts, dropped)))
        terms.sort()
        terms = terms[np.append(True, terms[1:] != terms[:-1])] if len(terms) else terms

        bounds = [part.row_starts for part in parts]
        counts, row_starts = join_runs((part.counts for part in parts), bounds, rows, np.uint8)
        counts = shelf.put(counts)
        tables = (part._positions_in(terms) for part in parts)
        columns, _ = join_runs((part.columns for part in parts), bounds, rows, np.int32, tables)
        columns = shelf.put(columns)
        # With row starts of a wider type, SciPy would copy the columns.
        return cls(
            terms, counts, columns, row_starts.astype(sparse.get_index_dtype(maxval=len(counts)))
        )

    def _terms_without(self, is_dropped: Array) -> Array:
        if not is_dropped.any():
            return self.terms
        return np.asarray(self.terms[self.sums_over_users(~is_dropped) > 0])

    def _positions_in(self, terms: Array) -> Array | None:
        """Of its own terms; None if they are the same."""
        if np.array_equal(terms, self.terms):
            return None
        return np.searchsorted(terms, self.terms).astype(np.int32)

    @classmethod
    def blank(cls, rows: int) -> Self:
        counts, columns = np.zeros(0, np.uint8), np.zeros(0, np.int32)
        return cls(np.zeros(0, np.uint64), counts, columns, np.zeros(rows + 1, np.int32))

    def take(self, rows: Array | slice) -> Self:
        """Some rows, with the same columns."""
        matrix = self.matrix[rows]
        release(self.counts)
        release(self.columns)
        return type(self)(self.terms, matrix.data, matrix.indices, matrix.indptr)

    def document_frequencies(self) -> Array:
        return self.sums_over_users(np.ones(len(self), np.int64))

    def sums_over_users(self, amounts: Array) -> Array:
        """For each term, the sum of a whole number over the documents that use it."""
        sums = np.zeros(len(self.terms), np.int64)
        columns = read_only(self.columns, np.int32)
        for rows in row_chunks(len(self)):
            row_starts = self.row_starts[rows.start : rows.stop + 1].astype(np.int64)
            _add_up(columns, row_starts, amounts[rows].astype(np.int64), sums)
            release(columns)
        return sums


@compiled
def _add_up(columns: Array, row_starts: Array, amounts: Array, sums: Array) -> None:
    for row in range(len(amounts)):
        for column in columns[row_starts[row] : row_starts[row + 1]]:
            sums[column] += amounts[row]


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
