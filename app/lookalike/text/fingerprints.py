"""Reposts: the same title words, and texts whose word triples mostly agree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lookalike.compiled import Array, compiled
from lookalike.text.tokens import Terms, combine

BINS = 128
_NO_TRIPLE = np.uint32(0xFFFFFFFF)


def fingerprints(terms: Terms, owners: NDArray[np.int32], documents: int) -> NDArray[np.uint8]:
    """One-permutation MinHash: a triple falls in a bin, which keeps a byte of its least hash."""
    least = np.full((documents, BINS), _NO_TRIPLE)
    _keep_least(terms, owners, least)
    return np.where(least == _NO_TRIPLE, 0, least % 255 + 1).astype(np.uint8)


@compiled
def _keep_least(terms: Array, owners: Array, least: Array) -> None:
    for at in range(len(terms)):
        triple, owner = terms[at], owners[at]
        for step in range(1, 3):
            # Triples run past a text's end into zeros, so that the shortest texts have some too.
            goes_on = at + step < len(terms) and owners[at + step] == owner
            following: Any = terms[at + step] if goes_on else np.uint64(0)
            triple = combine(triple, following)
        place = triple >> np.uint64(57)
        least[owner, place] = min(least[owner, place], np.uint32(triple >> np.uint64(25)))
