"""The signals whose weighted mean is the similarity of two documents.

To add one, write its class, put it in TERM_SIGNALS or TITLE_SIGNALS, and give it a share in
`Params.likeness`. A row of zeros leaves a signal's share to the others, for that document.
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
class Titles:
    """Those of some documents."""

    tokens: Tokens
    scales: Array  # of each word: less for an aside
    count: int


@dataclass(frozen=True)
class Training:
    """What a signal of terms may learn from."""

    corpus: Corpus  # in random order
    weights: Weights
    sample_rows: Sparse  # weighted terms of a sample without reposts
    sample_weights: Array
    boilerplate: Sparse


class TermSignal:
    name: ClassVar[str]

    def learn(self, training: Training, params: Params) -> Learnt:
        return {}

    def encode(self, weighted: Weighted, learnt: Learnt, params: Params) -> Array | TopFeatures:
        raise NotImplementedError


class TitleSignal:
    name: ClassVar[str]

    def learn(self, sample: Titles, params: Params) -> Learnt | None:
        """None if a fit does not learn it; a later step may."""
        return None

    def encode(self, titles: Titles, learnt: Learnt, params: Params) -> Array | TopFeatures:
        raise NotImplementedError


class Vector(TermSignal):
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

    def encode(self, weighted: Weighted, learnt: Learnt, params: Params) -> Array:
        projected = times(weighted.rows, learnt["projection"])
        # Scaled up, the rounding errors of a row that the axes miss would point anywhere.
        projected[np.linalg.norm(projected, axis=1) < _SHORTEST_PROJECTION] = 0
        return quantise(projected)


class Terms(TermSignal):
    """The heaviest terms keep the detail that a projection loses."""

    name = "terms"

    def encode(self, weighted: Weighted, learnt: Learnt, params: Params) -> TopFeatures:
        rows, terms = weighted
        return TopFeatures.of(
            term_features(terms), rows.data, rows.indptr, params.likeness.top_terms
        )


class TitleLetters(TitleSignal):
    """TF-IDF of the runs of letters in titles, for compounds, inflections and misspellings."""

    name = "letters"

    def learn(self, sample: Titles, params: Params) -> Learnt:
        runs, counts = _count_runs(sample)
        uses = np.bincount(counts.indices, minlength=len(runs))
        # The last is for a run that none of these titles has.
        idf = inverse_document_frequency(np.append(uses, 0), sample.count)
        return {"runs": runs, "idf": idf**params.likeness.letters_idf_power}

    def encode(self, titles: Titles, learnt: Learnt, params: Params) -> TopFeatures:
        runs, counts = _count_runs(titles)
        idf = learnt["idf"][find(runs, learnt["runs"])]
        values = np.minimum(counts.data, 1) * idf[counts.indices]
        most = params.likeness.top_letters
        return TopFeatures.of(runs[counts.indices], values, counts.indptr, most)


class TitleMeaning(TitleSignal):
    """A pretrained encoder's vector of the title, for synonyms and across languages.

    Encoding is slow, so `meanings` fills these in after the fit, and until then they are zeros.
    """

    name = "encoder"

    def encode(self, titles: Titles, learnt: Learnt, params: Params) -> Array:
        return np.zeros((titles.count, len(learnt["mean"])), np.int8)


TERM_SIGNALS: list[TermSignal] = [Vector(), Terms()]
TITLE_SIGNALS: list[TitleSignal] = [TitleLetters(), TitleMeaning()]


def term_features(terms: Array) -> Array:
    """32 bits of each term, with its kind."""
    return np.asarray(terms >> np.uint64(32) & ~KIND_BITS | terms & KIND_BITS, np.uint32)


def _count_runs(titles: Titles) -> tuple[Array, Sparse]:
    """The distinct runs, and how much of each the titles hold."""
    tokens = titles.tokens
    is_word = tokens.kinds == WORD
    spelt, words = np.unique(tokens.words[is_word], return_inverse=True)
    packed = [letter_runs(tokens.spellings[word]) for word in spelt.tolist()]
    runs, columns = np.unique(np.frombuffer(b"".join(packed), "<u4"), return_inverse=True)
    starts = np.cumsum([0, *(len(each) // 4 for each in packed)])
    runs_of_words = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, starts), shape=(len(spelt), len(runs))
    )
    words_of_titles = sparse.csr_array(
        (titles.scales[is_word], (tokens.texts[is_word], words)), shape=(titles.count, len(spelt))
    )
    return runs, words_of_titles @ runs_of_words
