"""Stage 2: how like a seed some rows are, as the weighted mean of the signals' cosines."""

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.encodings import VECTOR_UNIT
from lookalike.engine.params import Likeness
from lookalike.search import kernels
from lookalike.search.index import Index
from lookalike.search.parts import Part
from lookalike.search.seeds import Seed

Shares = dict[str, float]  # in the order of the encodings: the dense signals, and then the sparse

_TIGHTNESS_ROWS = 2000
_TIGHTEST = 0.85


def shares_for(seed: Seed, params: Likeness, weights: dict[str, float]) -> Shares:
    """They sum to 1, and a signal that the seed lacks gets none."""
    shares = {}
    names = (*seed.encodings.dense, *seed.encodings.sparse)
    for name, is_held in zip(names, seed.held, strict=True):
        for_text, for_title = getattr(params, name)
        share = for_text + seed.brevity * (for_title - for_text)
        shares[name] = share * weights.get(name, 1) * is_held
    total = sum(shares.values()) or 1
    return {name: share / total for name, share in shares.items()}


def similarities(part: Part, rows: Array, seed: Seed, shares: Shares) -> Array:
    """From 0 to 1."""
    own, seeds = part.segment.encodings.signals, seed.encodings.signals
    return kernels.similarities(own, rows, seeds, seed.row, np.array(list(shares.values())))


def tightness(index: Index) -> float:
    """The cosine between a typical document and its cluster's centre.

    The tighter a collection, the more alike even unrelated documents' vectors are.
    """
    model = index.model

    def measure() -> float:
        rows = model.segment.id_key_rows[:_TIGHTNESS_ROWS]
        vectors = model.space.clustering_vectors(model.segment.encodings.vectors[rows])
        centres = model.clusters.centres[model.segment.clusters[rows]]
        cosine = float(np.median((vectors * centres).sum(axis=1))) / VECTOR_UNIT
        return min(max(cosine, 1e-3), _TIGHTEST)

    return index.parts[0].memo.get("tightness", measure)
