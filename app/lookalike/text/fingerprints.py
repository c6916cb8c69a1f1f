"""Reposts: the same title words, and texts whose word triples mostly agree."""

import numpy as np
from numpy.typing import NDArray

from lookalike.text.tokens import Terms, combine

BINS = 128
REPOST_OVERLAP = 0.7
_NO_TRIPLE = np.uint32(0xFFFFFFFF)


def fingerprints(terms: Terms, owners: NDArray[np.int32], documents: int) -> NDArray[np.uint8]:
    """One-permutation MinHash: a triple falls in a bin, which keeps a byte of its least hash."""
    triples = terms
    for step in (1, 2):
        # Triples run past a text's end into zeros, so that the shortest texts have some too.
        following = np.zeros_like(terms)
        np.multiply(terms[step:], owners[step:] == owners[:-step], out=following[:-step])
        triples = combine(triples, following)
    bins = owners.astype(np.intp) * BINS + (triples >> np.uint64(57)).view(np.int64)
    least = np.full(documents * BINS, _NO_TRIPLE)
    np.minimum.at(least, bins, (triples >> np.uint64(25)).astype(np.uint32))
    return (
        np.where(least == _NO_TRIPLE, 0, least % 255 + 1).astype(np.uint8).reshape(documents, BINS)
    )


def same_text(first: int, second: int) -> bool:
    """Whether two fingerprints, each read as one integer, show a Jaccard overlap of a repost."""
    empty = (first | second).to_bytes(BINS).count(0)
    agreeing = (first ^ second).to_bytes(BINS).count(0) - empty
    return agreeing >= REPOST_OVERLAP * (BINS - empty)
