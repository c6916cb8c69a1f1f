"""TF-IDF in two blocks, the whole document and its title, with weights learnt from the titles.

Any term has a weight, so a new word counts at once. One that is not in the learnt vocabulary is
weighed as a word of one document, and shares one of some spare features with others.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lookalike.compiled import compiled, read_only
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, Sparse, commonest, find, find_sorted
from lookalike.engine.corpus import Corpus
from lookalike.engine.employers import Sample
from lookalike.engine.params import Weighting
from lookalike.engine.terms import TermCounts
from lookalike.text import asides
from lookalike.text.tokens import PHRASE, TITLE, TITLE_PAIR, WORD, combine, kinds_of, with_kind

SPARE_FEATURES = 512  # for each block
_SMALLEST_LANGUAGE = 50  # A few documents do not show which of their words are common.
_SUBLINEAR = (1 + np.log(np.maximum(np.arange(256), 1))).astype(np.float32)


class Weighted(NamedTuple):
    rows: Sparse  # documents × features, each of length 1 or empty
    terms: Array  # the term of each entry of `rows`


@dataclass(frozen=True)
class Weights:
    terms: Array  # the term of each learnt feature, sorted
    scales: Array  # what one use of it weighs
    unknown_word: float = 0.0  # the scale of any other word
    unknown_title_word: float = 0.0
    title_weight: float = 1.0
    full_title_length: float = 0.0  # a title of a lesser TF-IDF length gets that much less weight

    @property
    def feature_count(self) -> int:
        return len(self.terms) + 2 * SPARE_FEATURES

    def features_of(self, terms: Array) -> Array:
        """The feature of each of some sorted terms, or -1 for one that does not count."""
        features = find_sorted(terms, self.terms)
        unknown = np.flatnonzero(features < 0)
        kinds = kinds_of(terms[unknown])
        spare = (terms[unknown] >> np.uint64(32)).astype(np.int64) % SPARE_FEATURES
        spare += len(self.terms) + SPARE_FEATURES * (kinds == TITLE)
        features[unknown] = np.where((kinds == WORD) | (kinds == TITLE), spare, -1)
        return features

    def apply(self, words: TermCounts, features_of_terms: Array | None = None) -> Weighted:
        """Chunks of one corpus can share the look-up `features_of(words.terms)`."""
        if features_of_terms is None:
            features_of_terms = self.features_of(words.terms)
        scales, in_title = self._by_feature
        room = len(words.columns)
        features, values = np.empty(room, np.int32), np.empty(room, np.float32)
        terms, starts = np.empty(room, np.uint64), np.zeros(len(words) + 1, np.int32)
        squares = np.zeros((len(words), 2))
        _weigh(
            (read_only(words.row_starts, np.int32), read_only(words.columns, np.int32)),
            (read_only(words.counts, np.uint8), read_only(words.terms, np.uint64)),
            (features_of_terms, scales, in_title),
            (starts, features, values, terms, squares),
        )

        lengths = np.sqrt(squares)
        shares = lengths / np.maximum(lengths, [1e-12, self.full_title_length + 1e-12])
        shares *= [1, self.title_weight]
        divisors = lengths * np.linalg.norm(shares, axis=1, keepdims=True)
        factors = (shares / np.maximum(divisors, 1e-12)).astype(np.float32)
        _scale_blocks(starts, features, values, in_title, factors)

        counted, shape = slice(starts[-1]), (len(words), self.feature_count)
        rows = sparse.csr_array((values[counted], features[counted], starts), shape=shape)
        return Weighted(rows, terms[counted])

    def learnt_rows(self, words: TermCounts) -> Sparse:
        """Documents × learnt features."""
        return self.apply(words).rows[:, : len(self.terms)]

    @cached_property
    def _by_feature(self) -> tuple[Array, Array]:
        spare = np.repeat([self.unknown_word, self.unknown_title_word], SPARE_FEATURES)
        in_title = np.append(is_of_title(self.terms), np.repeat([False, True], SPARE_FEATURES))
        return np.append(self.scales, spare).astype(np.float32), in_title.astype(np.uint8)


@compiled
def _weigh(
    cells: tuple[Array, Array],
    counted: tuple[Array, Array],
    tables: tuple[Array, Array, Array],
    weighed: tuple[Array, Array, Array, Array, Array],
) -> None:
    """Fills `weighed` with the entries that count, and the squared length of each row's blocks."""
    (row_starts, columns), (counts, column_terms) = cells, counted
    column_features, scales, in_title = tables
    starts, features, values, terms, squares = weighed
    end = 0
    for row in range(len(squares)):
        for at in range(row_starts[row], row_starts[row + 1]):
            feature = column_features[columns[at]]
            if feature >= 0:
                value = _SUBLINEAR[counts[at]] * scales[feature]
                features[end], values[end], terms[end] = feature, value, column_terms[columns[at]]
                squares[row, in_title[feature]] += value * value
                end += 1
        starts[row + 1] = end


@compiled
def _scale_blocks(
    starts: Array, features: Array, values: Array, in_title: Array, factors: Array
) -> None:
    for row in range(len(factors)):
        for at in range(starts[row], starts[row + 1]):
            values[at] *= factors[row, in_title[features[at]]]


def is_of_title(terms: Array) -> Array:
    kinds = kinds_of(terms)
    return np.asarray((kinds == TITLE) | (kinds == TITLE_PAIR))


def inverse_document_frequency(uses: Array | int, documents: Array | int) -> Array:
    return np.asarray(np.log((1 + documents) / (1 + uses)) + 1, np.float32)


def learn_weights(
    corpus: Corpus,
    sample: Sample,
    aside_terms: Array,
    weighting: str,
    max_features: int,
    params: Weighting,
) -> Weights:
    """scale = idf · √spread · (coherence + floor) ^ power, and less for an aside."""
    terms, idf = _vocabulary(corpus, max_features, params)
    rarest = float(inverse_document_frequency(1, len(corpus)))
    if weighting == "plain" or not len(terms):
        return Weights(terms, idf, rarest, rarest, params.title_weight)

    in_title = is_of_title(terms)
    used = Weights(terms, idf).learnt_rows(sample.words).sign()
    scales = idf * np.sqrt(sample.spread(used))
    scales[kinds_of(terms) == TITLE_PAIR] *= params.pair_weight
    scales[find(terms, np.sort(_with_title_forms(aside_terms))) >= 0] *= params.aside_weight

    titles = Weights(terms[in_title], scales[in_title]).learnt_rows(sample.words)
    coherence = sample.coherence(used, titles, params.coherence_prior_companies)
    is_auto = weighting == "auto"
    power = params.coherence_power if is_auto else params.titles_coherence_power
    scales *= np.where(in_title, 1, (coherence + params.coherence_floor) ** power)
    full_title_length = min(params.full_title_length, np.log(len(corpus))) if is_auto else 0
    return Weights(
        terms,
        scales.astype(np.float32),
        unknown_word=rarest * params.coherence_floor**power,
        unknown_title_word=rarest,
        title_weight=params.title_weight,
        full_title_length=float(full_title_length),
    )


def listed_asides(analyser: Analyser, corpus: Corpus) -> Array:
    """The words about seniority and conditions, and the title pairs that hold one."""
    languages = corpus.facts["language"].decoded
    words = analyser.terms_of(f"{asides.SENIORITY} {asides.CONDITIONS}", languages)
    terms = corpus.words.terms
    uses = corpus.words.document_frequencies() * (kinds_of(terms) == TITLE)
    title_words = with_kind(terms[commonest(uses, uses > 0, 5000)], WORD)
    left, right = np.repeat(words, len(title_words)), np.tile(title_words, len(words))
    pairs = with_kind(np.append(combine(left, right), combine(right, left)), TITLE_PAIR)
    return np.concatenate([words, analyser.terms_of(asides.ROLES, languages), pairs])


def _with_title_forms(aside_terms: Array) -> Array:
    words = aside_terms[kinds_of(aside_terms) == WORD]
    return np.append(aside_terms, with_kind(words, TITLE))


def _vocabulary(corpus: Corpus, max_features: int, params: Weighting) -> tuple[Array, Array]:
    """The terms that become features, and their inverse document frequencies."""
    terms, documents = corpus.words.terms, len(corpus)
    uses = corpus.words.document_frequencies()
    kinds = kinds_of(terms)
    frequent = uses >= (1 if documents < params.pruning_documents else 2)
    in_text = commonest(uses, frequent & ((kinds == WORD) | (kinds == PHRASE)), max_features)
    in_title = commonest(uses, frequent & is_of_title(terms), params.title_features)
    chosen = np.sort(np.concatenate([in_text, in_title]))
    rivals: Array | int = documents
    if (sizes := _language_sizes(corpus)) is not None:
        # "Trabajo" is rare on an English board, but it tells no Spanish ad from another.
        means = corpus.words.sums_over_users(sizes)[chosen] / uses[chosen]
        rivals = np.maximum(np.maximum(means, uses[chosen]), min(documents, _SMALLEST_LANGUAGE))
    return terms[chosen], inverse_document_frequency(uses[chosen], rivals)


def _language_sizes(corpus: Corpus) -> Array | None:
    """For each row, how many documents are in its language. None if there is only one."""
    column = corpus.facts["language"]
    is_known = np.array([language is not None for language in column.decoded])
    if np.count_nonzero(is_known) < 2:
        return None
    main = (np.bincount(column.codes, minlength=len(is_known)) * is_known).argmax()
    codes = np.where(is_known[column.codes], column.codes, main)
    return np.asarray(np.bincount(codes)[codes])
