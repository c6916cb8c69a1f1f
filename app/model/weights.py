"""TF-IDF in two blocks, the whole document and its title, with weights that the titles teach."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from app.model.arrays import Array, Sparse, find
from app.model.corpus import Corpus, TermCounts
from app.model.settings import Settings
from app.text.tokens import KIND_BITS, TITLE, WORD

SMALL_COLLECTION = 500
TITLE_WEIGHT = 0.5
TITLE_FEATURES = 15_000
TEACHING_ROWS = 30_000
_SUBLINEAR = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)


@dataclass(frozen=True)
class Weights:
    terms: Array  # the term of each feature, sorted
    scales: Array  # what one use of it weighs

    def apply(self, words: TermCounts) -> Sparse:
        """A row of length 1 for each document, or of zeros if it has no known term."""
        features = find(words.terms, self.terms).astype(np.int32)[words.columns]
        known = features >= 0
        features = features[known]
        starts = np.concatenate([[0], np.cumsum(known)])[words.row_starts].astype(np.int32)
        rows = len(starts) - 1
        values = _SUBLINEAR[words.counts[known]] * self.scales[features]

        blocks = np.repeat(np.arange(0, 2 * rows, 2), np.diff(starts)) + (
            self.terms[features] & KIND_BITS == TITLE
        )
        lengths = np.sqrt(np.bincount(blocks, values**2, 2 * rows)).reshape(rows, 2)
        shares = (lengths > 0) * np.array([1, TITLE_WEIGHT])
        factors = shares / np.maximum(lengths * np.linalg.norm(shares, axis=1, keepdims=True), 1e-12)
        values *= factors.astype(np.float32).ravel()[blocks]
        return sparse.csr_array((values, features, starts), shape=(rows, max(len(self.terms), 1)))


def learn_weights(corpus: Corpus, settings: Settings) -> Weights:
    """The corpus's rows are in random order, so its first rows are a sample."""
    words, documents = corpus.words, len(corpus)
    uses = np.zeros(len(words.terms), np.int64)
    np.add.at(uses, words.columns, 1)
    kinds = words.terms & KIND_BITS
    small = documents < SMALL_COLLECTION
    frequent = uses >= (1 if small else 2)
    chosen = np.sort(
        np.concatenate(
            [
                _commonest(
                    uses,
                    frequent & (kinds == WORD) & (small | (uses <= documents / 2)),
                    settings.max_features,
                ),
                _commonest(uses, frequent & (kinds == TITLE), TITLE_FEATURES),
            ]
        )
    )
    idf = (np.log((1 + documents) / (1 + uses[chosen])) + 1).astype(np.float32)
    plain = Weights(words.terms[chosen], idf)
    in_title = kinds[chosen] == TITLE
    if settings.weighting == "plain" or not in_title.any():
        return plain
    coherence = _coherence(plain.apply(words.take(slice(TEACHING_ROWS))), in_title)
    return Weights(plain.terms, idf * np.where(in_title, 1, np.sqrt(coherence + 0.001)).astype(np.float32))


def _commonest(uses: Array, eligible: Array, most: int) -> Array:
    columns = np.flatnonzero(eligible)
    return columns[np.argsort(-uses[columns], kind="stable")[:most]]


def _coherence(rows: Sparse, in_title: Array) -> Array:
    """For each feature, how much more alike the titles of its documents are than any two titles."""
    titles = rows[:, np.flatnonzero(in_title)]
    lengths = np.sqrt(titles.power(2).sum(axis=1))
    titles = sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ titles
    users = (rows != 0).astype(np.float32).T.tocsr()
    count = users.sum(axis=1)
    alike = ((users @ titles).power(2).sum(axis=1) - users @ (lengths > 0)) / np.maximum(
        count * (count - 1), 1
    )
    background = (titles.mean(axis=0) ** 2).sum()
    return np.asarray(np.maximum(alike - background, 0) * (count >= 2) * count / (count + 10))
