"""The signals whose weighted mean is the similarity of two documents.

To add one, write its class, put it in SIGNALS, and give it a share in `Params.likeness`.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse, find
from lookalike.engine.corpus import Corpus
from lookalike.engine.encodings import TopFeatures, quantise
from lookalike.engine.params import Params
from lookalike.engine.products import times
from lookalike.engine.projection import clustering_scales, learn_projection
from lookalike.engine.weights import Weighted, Weights, inverse_document_frequency
from lookalike.text.letters import letter_runs
from lookalike.text.tokens import KIND_BITS, WORD, Tokens

Learnt = dict[str, Array]

_SHORTEST_PROJECTION = 1e-3


@dataclass(frozen=True)
class Batch:
    """Some documents, as the signals read them."""

    weighted: Weighted
    titles: Tokens
    title_scales: Array  # of each word of the titles: less for an aside

    def __len__(self) -> int:
        return int(self.weighted.rows.shape[0])


@dataclass(frozen=True)
class Training:
    """What a signal may learn from."""

    corpus: Corpus  # in random order
    weights: Weights
    sample_rows: Sparse  # weighted terms of a sample without reposts
    sample_weights: Array
    boilerplate: Sparse
    first: Batch  # the corpus's first documents


class Signal:
    name: ClassVar[str]
    is_optional: ClassVar[bool] = False  # A fit does not learn it; a later step may.

    def learn(self, training: Training, params: Params) -> Learnt:
        return {}

    def encode(self, batch: Batch, learnt: Learnt, params: Params) -> Array | TopFeatures:
        """A row of zeros leaves the signal's share to the others, for that document."""
        raise NotImplementedError


class Vector(Signal):
    """Sees that different words mean the same work, but cannot tell close trades apart."""

    name = "vector"

    def learn(self, training: Training, params: Params) -> Learnt:
        projection = learn_projection(
            training.weights,
            training.sample_rows,
            training.sample_weights,
            training.boilerplate,
            training.corpus.words,
            params.projection,
        )
        if len(training.corpus) >= params.projection.small_documents:
            return {"projection": projection}
        projected = training.sample_rows @ projection[: len(training.weights.terms)]
        scales = clustering_scales(projected, params.projection)
        return {"projection": projection, "clustering_scales": scales}

    def encode(self, batch: Batch, learnt: Learnt, params: Params) -> Array:
        projected = times(batch.weighted.rows, learnt["projection"])
        # Scaled up, the rounding errors of a row that the axes miss would point anywhere.
        projected[np.linalg.norm(projected, axis=1) < _SHORTEST_PROJECTION] = 0
        return quantise(projected)


class Terms(Signal):
    """The heaviest terms keep the detail that a projection loses."""

    name = "terms"

    def encode(self, batch: Batch, learnt: Learnt, params: Params) -> TopFeatures:
        rows, terms = batch.weighted
        return TopFeatures.of(
            term_features(terms), rows.data, rows.indptr, params.likeness.top_terms
        )


class TitleLetters(Signal):
    """TF-IDF of the runs of letters in titles, for compounds, inflections and misspellings."""

    name = "letters"

    def learn(self, training: Training, params: Params) -> Learnt:
        runs, counts = _count_runs(training.first)
        uses = np.bincount(counts.indices, minlength=len(runs))
        # The last is for a run that none of these titles has.
        idf = inverse_document_frequency(np.append(uses, 0), len(training.first))
        return {"runs": runs, "idf": idf**params.likeness.letters_idf_power}

    def encode(self, batch: Batch, learnt: Learnt, params: Params) -> TopFeatures:
        runs, counts = _count_runs(batch)
        idf = learnt["idf"][find(runs, learnt["runs"])]
        values = np.minimum(counts.data, 1) * idf[counts.indices]
        most = params.likeness.top_letters
        return TopFeatures.of(runs[counts.indices], values, counts.indptr, most)


class TitleMeaning(Signal):
    """A pretrained encoder's vector of the title, for synonyms and across languages.

    Encoding is slow, so `meanings` fills these in after the fit, and until then they are zeros.
    """

    name = "encoder"
    is_optional = True

    def encode(self, batch: Batch, learnt: Learnt, params: Params) -> Array:
        return np.zeros((len(batch), len(learnt["mean"])), np.int8)


SIGNALS: list[Signal] = [Vector(), Terms(), TitleLetters(), TitleMeaning()]


def term_features(terms: Array) -> Array:
    """32 bits of each term, with its kind."""
    return np.asarray(terms >> np.uint64(32) & ~KIND_BITS | terms & KIND_BITS, np.uint32)


def _count_runs(batch: Batch) -> tuple[Array, Sparse]:
    """The distinct runs, and how much of each the titles hold."""
    titles = batch.titles
    is_word = titles.kinds == WORD
    spelt, words = np.unique(titles.words[is_word], return_inverse=True)
    packed = [letter_runs(titles.spellings[word]) for word in spelt.tolist()]
    runs, columns = np.unique(np.frombuffer(b"".join(packed), "<u4"), return_inverse=True)
    starts = np.cumsum([0, *(len(each) // 4 for each in packed)])
    runs_of_words = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), shape=(len(spelt), len(runs))
    )
    words_of_titles = sparse.csr_array(
        (batch.title_scales[is_word], (titles.texts[is_word], words)),
        shape=(len(batch), len(spelt)),
    )
    return runs, words_of_titles @ runs_of_words
