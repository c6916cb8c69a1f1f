"""Plain TF-IDF cosine, the method that a board could write in an afternoon."""

from collections.abc import Callable, Collection, Iterator

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse
from lookalike.search.index import Index
from lookalike.search.picking import Pool
from lookalike.search.plan import Plan
from lookalike.search.scoring import Scorer
from lookalike.search.seeds import Seed
from lookalike.text.tokens import KIND_BITS, WORD

_SORTED_FIRST = 500


class Tfidf:
    """Over the stemmed words of a freshly fitted index, so that no language handicaps it."""

    name = "TF-IDF"

    def __init__(self, index: Index) -> None:
        # It takes a second to import, which a server that never evaluates is spared.
        from sklearn.feature_extraction.text import TfidfTransformer

        words = index.model.segment.corpus.words
        counts = words.matrix.astype(np.float32)[:, (words.terms & KIND_BITS) == WORD]
        if counts.nnz:
            counts = TfidfTransformer(sublinear_tf=True).fit_transform(counts)
        self._rows: Sparse = sparse.csr_array(counts)
        self._postings: Sparse = self._rows.T.tocsr()

    def cosines(self, row: int) -> Array:
        own = self._rows[[row]]
        return np.asarray(own.data @ self._postings[own.indices])


class FixedScorer(Scorer):
    """Offers given scores to the engine's own selection, so both methods keep the same rules."""

    def __init__(self, plan: Plan, seed: Seed, scores: Array) -> None:
        super().__init__(plan, seed)
        self._scores = scores

    def pools(self, full_companies: Callable[[], Collection[int]]) -> Iterator[Pool]:
        rows = np.flatnonzero(self.passing & (self._scores > 0))
        # A list rarely looks past the first few, so the rest are sorted only on demand.
        if len(rows) > _SORTED_FIRST:
            rows = rows[np.argpartition(-self._scores[rows], _SORTED_FIRST)]
        for some in np.split(rows, [_SORTED_FIRST]):
            scores = self._scores[some].astype(np.float64)
            yield Pool(scores, scores, some.astype(np.uint32), len(some))
