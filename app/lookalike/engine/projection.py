"""From weighted terms to short vectors, in which different words for the same work lie close."""

from functools import partial

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse, map_chunks, row_chunks, unit_rows
from lookalike.engine.params import Projection
from lookalike.engine.products import times
from lookalike.engine.terms import TermCounts
from lookalike.engine.weights import Weights

_OVERSAMPLES = 16


def main_axes(rows: Sparse, dimensions: int, power_iterations: int) -> Array:
    """The leading right singular vectors as columns, and zeros where the rows have too few."""
    axes = np.zeros((rows.shape[1], dimensions), np.float32)
    if rows.nnz:
        count = min(dimensions, *rows.shape)
        strengths, found = _randomized_svd(rows, count + _OVERSAMPLES, power_iterations)
        axes[:, :count] = found[:, :count] * (strengths[:count] > 1e-3 * strengths[0])
    return axes


def _randomized_svd(rows: Sparse, count: int, power_iterations: int) -> tuple[Array, Array]:
    """Singular values and right vectors, as scikit-learn finds them, with quicker products."""
    from scipy import linalg

    def spread(vectors: Array) -> Array:
        return np.asarray(linalg.lu(vectors, permute_l=True, check_finite=False)[0])

    is_wide = rows.shape[0] < rows.shape[1]
    tall, wide = (rows.T.tocsr(), rows.tocsr()) if is_wide else (rows.tocsr(), rows.T.tocsr())
    basis = np.random.RandomState(0).normal(size=(tall.shape[1], count))
    for _ in range(power_iterations):
        basis = spread(times(wide, spread(times(tall, basis))))
    basis, _ = linalg.qr(times(tall, basis), mode="economic", check_finite=False)
    turn, strengths, short = linalg.svd(times(wide, basis).T, full_matrices=False)
    long = basis @ turn
    left, right = (short.T, long) if is_wide else (long, short.T)
    largest = left[np.abs(left).argmax(axis=0), np.arange(len(strengths))]
    return strengths, right * np.sign(largest)


def learn_projection(
    weights: Weights,
    sample_rows: Sparse,
    document_weights: Array,
    boilerplate: Sparse,
    words: TermCounts,
    params: Projection,
) -> Array:
    """Features × dimensions. `boilerplate` holds the directions to which it is made blind."""
    balanced = sparse.diags_array(np.sqrt(document_weights)) @ sample_rows
    axes = main_axes(balanced, params.dimensions, params.power_iterations)
    axes = _blind_to(boilerplate, axes)
    axes = _blind_to(boilerplate, _with_rare_terms(axes, weights, words, params))
    spare = _random_directions(weights.feature_count - len(axes), params.dimensions)
    return np.vstack([axes, params.rare_pull * spare])


def clustering_scales(projected: Array, params: Projection) -> Array:
    """What each axis counts in finding clusters, given a small collection's projected rows.

    The axes that documents share are stressed, the more so the fewer they are: among a dozen ads,
    two of one trade may share no word, and are alike only through a third.
    """
    strengths = np.linalg.norm(projected, axis=0)
    scales = strengths ** min(params.blur_documents / len(projected), 3)
    scales[params.small_dimensions :] = 0
    return np.asarray(scales, np.float32)


def _with_rare_terms(axes: Array, weights: Weights, words: TermCounts, params: Projection) -> Array:
    """The main axes all but miss a rare trade, whose ads would then match the noise.

    So each rare term gets a pull of its own: partly towards its documents, which keeps them in one
    cluster, and partly in a random direction, which sets them apart within it.
    """
    words = words.take(slice(params.rare_sample_documents))
    uses = words.document_frequencies()[np.searchsorted(words.terms, weights.terms)]
    rare = np.flatnonzero(uses < params.rare_share * len(words))
    if not len(rare):
        return axes
    features = weights.features_of(words.terms)
    padded = np.pad(axes, [(0, weights.feature_count - len(axes)), (0, 0)])
    chunks = (weights.apply(words.take(chunk), features).rows for chunk in row_chunks(len(words)))
    users, vectors = zip(*map_chunks(partial(_users, rare, padded), chunks), strict=True)
    towards = sparse.vstack(users, format="csr").T @ np.concatenate(vectors)
    pulls = unit_rows(towards) + _random_directions(*towards.shape)
    captured = np.linalg.norm(axes[rare], axis=1, keepdims=True) / params.captured_length
    pulled = axes.copy()
    pulled[rare] += params.rare_pull * np.maximum(1 - captured, 0) * pulls
    return pulled


def _users(features: Array, axes: Array, rows: Sparse) -> tuple[Sparse, Array]:
    """Which of these features each row has, and where the axes put it."""
    return rows[:, features].sign(), unit_rows(times(rows, axes))


def _random_directions(count: int, dimensions: int) -> Array:
    return unit_rows(np.random.default_rng(count).standard_normal((count, dimensions), np.float32))


def _blind_to(directions: Sparse, axes: Array) -> Array:
    """The projection nearest to the given one that sends these directions to zero."""
    if not directions.nnz:
        return axes
    overlaps = (directions @ directions.T).toarray()
    amounts = np.linalg.lstsq(overlaps, directions @ axes, rcond=1e-4)[0]
    return np.asarray(axes - directions.T @ amounts, np.float32)
