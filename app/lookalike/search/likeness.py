"""Stage 2: how like a seed some rows are, as the weighted mean of the signals' cosines."""

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.encodings import VECTOR_UNIT, WEIGHT_UNIT
from lookalike.engine.params import Likeness
from lookalike.search import kernels
from lookalike.search.index import Index
from lookalike.search.parts import Part
from lookalike.search.seeds import Seed
from lookalike.text.tokens import KIND_BITS

Shares = dict[str, float]
# By sparse signal: how many features each row shares, and below that, how many plain words.
Shared = dict[str, Array]

VECTOR_SQUARE = float(VECTOR_UNIT**2)
WEIGHT_SQUARE = float(WEIGHT_UNIT**2)
_TIGHTNESS_ROWS = 2000
_KINDS = int(KIND_BITS)
_TIGHTEST = 0.85


def shares_for(seed: Seed, params: Likeness, weights: dict[str, float]) -> Shares:
    """Of the signals that the seed has. They sum to 1."""
    present = [name for name, vector in seed.vectors.items() if np.count_nonzero(vector)]
    present += [name for name, (_, heaviest) in seed.features.items() if heaviest[0]]
    shares = {}
    for name in present:
        for_text, for_title = getattr(params, name)
        shares[name] = (for_text + seed.brevity * (for_title - for_text)) * weights.get(name, 1)
    total = sum(shares.values())
    return {name: share / total for name, share in shares.items() if share}


def similarities(part: Part, rows: Array, seed: Seed, shares: Shares) -> Array:
    """From 0 to 1. A signal that a row lacks leaves its share to the others."""
    return compare(part, rows, seed, shares)[0]


def compare(part: Part, rows: Array, seed: Seed, shares: Shares) -> tuple[Array, Shared]:
    """The similarities, and what the rows share with the seed."""
    encodings = part.segment.encodings
    sums = np.zeros((2, len(rows)))
    shared = {}
    for name, share in shares.items():
        if (top := encodings.sparse.get(name)) is None:
            vectors, vector = encodings.dense[name], seed.vectors[name]
            kernels.add_vector_likeness(sums, rows, vectors, vector, share, VECTOR_SQUARE)
        else:
            features, weights = seed.features[name]
            shared[name] = kernels.add_feature_likeness(
                sums,
                rows,
                top.features,
                top.weights,
                features,
                weights,
                _KINDS,
                share,
                WEIGHT_SQUARE,
            )
    return kernels.mean_likeness(sums), shared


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
