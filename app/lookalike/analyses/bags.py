"""Documents as bags of single words, with a spelling to show for each: what topics and groups are made from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from lookalike.documents import Document
from lookalike.engine.arrays import Array, Sparse
from lookalike.engine.settings import Settings
from lookalike.engine.terms import TermCounts
from lookalike.text.tokens import WORD, Tokens

MOST_WORDS = 1000  # of one document; the rest adds cost and little meaning


@dataclass(frozen=True)
class Bags:
    terms: Array  # the term of each column, sorted
    spellings: list[str]
    counts: Sparse  # documents × words

    @classmethod
    def of(cls, batches: Iterable[Sequence[Document]], settings: Settings) -> Self:
        """Only words that two documents use are kept. No batch is held once it is counted."""
        parts, spellings = [], dict[int, str]()
        for batch in batches:
            tokens = meaningful_words(batch, settings)
            parts.append(count_words(tokens, len(batch)))
            # Batches are alike, so the first to use a word knows its usual spelling well enough.
            for term, spelling in _commonest_spellings(tokens).items():
                spellings.setdefault(term, spelling)
        words = TermCounts.join(parts, np.arange(sum(len(part.row_starts) - 1 for part in parts)))
        shared = np.flatnonzero(document_frequencies(words.matrix) > 1)
        terms = words.terms[shared]
        return cls(terms, [spellings[term] for term in terms.tolist()], words.matrix[:, shared])

    def with_words(self, columns: Array) -> Self:
        spellings = [self.spellings[column] for column in columns.tolist()]
        return type(self)(self.terms[columns], spellings, self.counts[:, columns])

    def with_documents(self, rows: Array) -> Self:
        return type(self)(self.terms, self.spellings, self.counts[rows])


def meaningful_words(documents: Sequence[Document], settings: Settings) -> Tokens:
    """The first MOST_WORDS of each document that are neither stop words nor numbers."""
    tokens = settings.analyser.tokenise(documents).together
    kept = np.flatnonzero(tokens.kinds == WORD)
    rows = tokens.texts[kept]
    kept = kept[
        np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(documents)))[rows] < MOST_WORDS
    ]
    return replace(
        tokens, terms=tokens.terms[kept], texts=tokens.texts[kept], words=tokens.words[kept]
    )


def count_words(tokens: Tokens, documents: int) -> TermCounts:
    terms, columns = np.unique(tokens.terms, return_inverse=True)
    cells = (tokens.texts, columns.astype(np.int32))
    counts = sparse.csr_array(
        (np.ones(len(columns), np.int32), cells), shape=(documents, len(terms))
    )
    return TermCounts(
        terms, np.minimum(counts.data, 255).astype(np.uint8), counts.indices, counts.indptr
    )


def document_frequencies(counts: Sparse) -> Array:
    uses = np.zeros(counts.shape[1], np.int64)
    np.add.at(uses, counts.indices, 1)
    return uses


def _commonest_spellings(tokens: Tokens) -> dict[int, str]:
    """For each term, how these texts most often write it."""
    used, first, uses = np.unique(tokens.words, return_index=True, return_counts=True)
    totals: Counter[tuple[int, str]] = Counter()
    for term, word, count in zip(
        tokens.terms[first].tolist(), used.tolist(), uses.tolist(), strict=True
    ):
        totals[term, tokens.spellings[word]] += count
    return dict(sorted(totals, key=lambda pair: (totals[pair], -len(pair[1]), pair[1])))
