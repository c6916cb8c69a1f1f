"""Two-dimensional pictures of many-dimensional points."""

from importlib.util import find_spec

import numpy as np

from lookalike.engine.arrays import Array

PERPLEXITY = 30
_FEWEST_FOR_TSNE = 5
_TSNE_ROUNDS = (200, 300)  # while clusters are drawn together, and after


def principal_components(points: Array, most: int) -> Array:
    """Each point's place on the main axes, of which there may be fewer than `most`."""
    centred = points.astype(np.float64) - points.mean(axis=0)
    left, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    places = left[:, :most] * strengths[:most]
    # An axis has no direction of its own: let it point to its farthest point, so that pictures never flip.
    return np.asarray(
        places * np.sign(places[np.abs(places).argmax(axis=0), np.arange(places.shape[1])])
    )


def pca(points: Array) -> Array:
    places = principal_components(points, 2)
    return np.pad(places, [(0, 0), (0, 2 - places.shape[1])])


def tsne(points: Array, seed: int) -> Array:
    """Equal points get equal places. A handful of points has no neighbourhoods to keep, and gets PCA."""
    distinct, copies = np.unique(points.astype(np.float64), axis=0, return_inverse=True)
    if len(distinct) < _FEWEST_FOR_TSNE:
        return pca(points)
    start = pca(distinct)
    start = 1e-4 * (
        start / start[:, 0].std() + np.random.default_rng(seed).normal(0, 0.01, start.shape)
    )
    perplexity = min(PERPLEXITY, (len(distinct) - 1) / 4)
    # openTSNE has no wheel for Linux on ARM, where scikit-learn's slower t-SNE stands in.
    embed = _open_tsne if find_spec("openTSNE") else _scikit_tsne
    return embed(distinct, start, perplexity)[copies.ravel()]


def _open_tsne(points: Array, start: Array, perplexity: float) -> Array:
    from openTSNE import TSNE

    method = TSNE(
        perplexity=perplexity,
        initialization=start,
        early_exaggeration_iter=_TSNE_ROUNDS[0],
        n_iter=_TSNE_ROUNDS[1],
        neighbors="exact",
        negative_gradient_method="bh",
    )
    return np.array(method.fit(points))


def _scikit_tsne(points: Array, start: Array, perplexity: float) -> Array:
    from sklearn.manifold import TSNE

    method = TSNE(perplexity=perplexity, init=start, max_iter=sum(_TSNE_ROUNDS))
    return np.asarray(method.fit_transform(points), np.float64)
