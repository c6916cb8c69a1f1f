"""What a query looks for, and how well rows match it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import simsimd

from lookalike.engine import kmeans
from lookalike.engine.arrays import Array, unit_rows
from lookalike.engine.space import VECTOR_UNIT, WEIGHT_UNIT, Embedding, quantise
from lookalike.search.index import Index

# With no top term in common, a likeness of the vectors below this is the projection's noise.
NOISE = 0.05
DISLIKE_STRENGTH = 0.8
_DISLIKE_SHIFT = 0.3


def dot(rows: Array, vector: Array) -> Array:
    """Of 8-bit rows with an 8-bit vector, exactly; NumPy has no fast path for these."""
    if not len(rows):
        return np.zeros(0)
    return np.asarray(simsimd.dot(rows, vector)).reshape(-1)


@dataclass(slots=True)
class Probe:
    vector: Array
    term_weights: Array  # over all features, so that rescoring is a look-up
    place: int  # of its cluster
    weight: float = 1.0  # its claim on the list, or for a dislike its force
    dislikes: Sequence["Probe"] = ()

    @classmethod
    def of(cls, index: Index, embedding: Embedding, row: int, place: int | None = None) -> "Probe":
        term_weights = np.zeros(len(index.model.space.projection) + 1, np.uint8)
        term_weights.put(embedding.features[row], embedding.weights[row])
        if place is None:
            place = int(kmeans.nearest(embedding.vectors[[row]], index.model.centres)[0])
        return cls(embedding.vectors[row], term_weights, place)

    @classmethod
    def at(cls, index: Index, row: int) -> "Probe":
        place = index.labels.item(row)
        if row < index.fitted:
            return cls.of(index, index.model.embedding, row, place)
        return cls.of(index, index.tail, row - index.fitted, place)

    @classmethod
    def blend(cls, probes: Sequence["Probe"], weight: float) -> "Probe":
        """The weighted mean of like probes, in the cluster of the first."""
        first = probes[0]
        if len(probes) == 1:
            return cls(first.vector, first.term_weights, first.place, weight)
        shares = np.array([probe.weight for probe in probes], np.float32)
        used = np.flatnonzero(np.bitwise_or.reduce([probe.term_weights for probe in probes]) > 0)
        term_weights = np.zeros_like(first.term_weights)
        blended = unit_rows(shares @ np.array([probe.term_weights[used] for probe in probes]))
        term_weights[used] = np.rint(blended * WEIGHT_UNIT)
        return cls(
            quantise(shares @ np.array([probe.vector for probe in probes])),
            term_weights,
            first.place,
            weight,
        )

    def search_vector(self) -> Array:
        """Leans away from the dislikes, so that the candidates include some that escape them."""
        if not self.dislikes:
            return self.vector
        disliked = np.mean([probe.weight * probe.vector for probe in self.dislikes], axis=0)
        return quantise(self.vector - _DISLIKE_SHIFT * disliked)

    def scores(self, candidates: Embedding, term_share: float) -> Array:
        """From 0 to about 1: the cosines of the vectors and of the top terms, mixed."""
        by_terms = dot(self.term_weights.take(candidates.features), candidates.weights)
        by_vector = dot(candidates.vectors, self.vector)
        scores = np.maximum(by_vector, 0) * ((1 - term_share) / VECTOR_UNIT**2)
        if not by_terms.all():
            scores[(by_terms == 0) & (by_vector < NOISE * VECTOR_UNIT**2)] = 0
        scores += by_terms * (term_share / WEIGHT_UNIT**2)
        if self.dislikes:
            scores *= 1 - DISLIKE_STRENGTH * aversion(self.dislikes, candidates, term_share)
        return np.asarray(scores)


def aversion(dislikes: Sequence[Probe], candidates: Embedding, term_share: float) -> Array:
    """From 0 to 1: how like the nearest dislike each candidate is."""
    likeness = np.array([probe.weight * probe.scores(candidates, term_share) for probe in dislikes])
    return np.asarray(likeness.max(axis=0).clip(max=1))
