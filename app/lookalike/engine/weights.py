"""TF-IDF in two blocks, the whole document and its title, with weights that the titles teach."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse, commonest, find, find_sorted
from lookalike.engine.corpus import Corpus, TermCounts
from lookalike.engine.employers import Sample
from lookalike.engine.settings import Settings
from lookalike.text import asides
from lookalike.text.tokens import KIND_BITS, TITLE, WORD, combine, with_kind

SMALL_COLLECTION = 500
TITLE_FEATURES = 15_000
TITLE_WEIGHT = 0.6  # against 1 for the whole document
PAIR_WEIGHT = 0.7  # of two words of a title, which are also counted singly
ASIDE_WEIGHT = 0.15  # of a name, or a word about seniority or conditions
TELLING_TITLE = 9.0  # the TF-IDF length from which a title gets its full weight
TEACHING_POWER = {"auto": 0.35, "titles": 0.5}
COHERENCE_FLOOR = 0.001
_SUBLINEAR = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)


@dataclass(frozen=True)
class Weights:
    terms: Array  # the term of each feature, sorted
    scales: Array  # what one use of it weighs
    telling_title: float = (
        0.0  # a title of a lesser TF-IDF length gets that much less of its weight
    )

    def apply(self, words: TermCounts) -> Sparse:
        """A row of length 1 for each document, or of zeros if it has no known term."""
        features = find_sorted(words.terms, self.terms).take(words.columns)
        known = np.flatnonzero(features >= 0)
        features = features.take(known)
        starts = known.searchsorted(words.row_starts).astype(np.int32)
        rows = len(starts) - 1
        values = _SUBLINEAR.take(words.counts.take(known)) * self.scales.take(features)

        blocks = np.repeat(np.arange(0, 2 * rows, 2), np.diff(starts))
        blocks += self.terms.take(features) & KIND_BITS == TITLE
        lengths = np.sqrt(np.bincount(blocks, values**2, 2 * rows)).reshape(rows, 2)
        shares = (
            lengths / np.maximum(lengths, [1e-12, self.telling_title + 1e-12]) * [1, TITLE_WEIGHT]
        )
        factors = shares / np.maximum(
            lengths * np.linalg.norm(shares, axis=1, keepdims=True), 1e-12
        )
        values *= factors.astype(np.float32).ravel()[blocks]
        return sparse.csr_array((values, features, starts), shape=(rows, max(len(self.terms), 1)))


def learn_weights(corpus: Corpus, settings: Settings, sample: Sample, names: Array) -> Weights:
    """scale = idf · √spread · (coherence + floor) ^ power; `names` are terms to turn down."""
    terms, idf = _vocabulary(corpus, settings)
    if settings.weighting == "plain" or not len(terms):
        return Weights(terms, idf)

    in_title = terms & KIND_BITS == TITLE
    single = corpus.words.terms[corpus.words.terms & KIND_BITS != TITLE]
    is_pair = in_title & ~np.isin(terms, with_kind(single, TITLE))
    used = Weights(terms, idf).apply(sample.words).sign()
    scales = idf * np.where(is_pair, PAIR_WEIGHT, 1) * np.sqrt(sample.spread(used))
    quiet = np.append(names, _asides(with_kind(terms[in_title & ~is_pair], WORD), settings))
    places = find(quiet, terms)
    scales[places[places >= 0]] *= ASIDE_WEIGHT

    titles = Weights(terms[in_title], scales[in_title].astype(np.float32)).apply(sample.words)
    coherence = sample.coherence(used, titles)
    scales *= np.where(
        in_title, 1, (coherence + COHERENCE_FLOOR) ** TEACHING_POWER[settings.weighting]
    )
    telling = min(TELLING_TITLE, np.log(len(corpus))) if settings.weighting == "auto" else 0
    return Weights(terms, scales.astype(np.float32), float(telling))


def _vocabulary(corpus: Corpus, settings: Settings) -> tuple[Array, Array]:
    """The terms that become features, and their inverse document frequencies."""
    words, documents = corpus.words, len(corpus)
    uses = np.zeros(len(words.terms), np.int64)
    np.add.at(uses, words.columns, 1)
    kinds = words.terms & KIND_BITS
    small = documents < SMALL_COLLECTION
    frequent = uses >= (1 if small else 2)
    in_text = commonest(
        uses, frequent & (kinds == WORD) & (small | (uses <= documents / 2)), settings.max_features
    )
    in_title = commonest(uses, frequent & (kinds == TITLE), TITLE_FEATURES)
    chosen = np.sort(np.concatenate([in_text, in_title]))
    return words.terms[chosen], (np.log((1 + documents) / (1 + uses[chosen])) + 1).astype(
        np.float32
    )


def _asides(title_words: Array, settings: Settings) -> Array:
    """The terms about seniority and conditions: in a title, "senior nurse" as well as "senior"."""
    words = settings.tokeniser([asides.SENIORITY, asides.CONDITIONS]).terms
    left, right = np.repeat(words, len(title_words)), np.tile(title_words, len(words))
    words = np.append(words, settings.tokeniser([asides.ROLES]).terms)
    in_titles = np.concatenate([words, combine(left, right), combine(right, left)])
    return np.append(words, with_kind(in_titles, TITLE))
