"""The ids that an import has met, at eight bytes each."""

from collections.abc import Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray


class SeenIds:
    """Sorted runs of 64-bit hashes, merged like the digits of a binary counter."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []

    def holds(self, ids: Sequence[str]) -> NDArray[np.bool_]:
        return self._holds(_hashes(ids))

    def add(self, ids: Sequence[str]) -> NDArray[np.bool_]:
        """For each id, whether this is its first appearance."""
        distinct, first_places = np.unique(_hashes(ids), return_index=True)
        new = ~self._holds(distinct)
        run = distinct[new]
        while self._runs and len(self._runs[-1]) <= len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort()
        if len(run):
            self._runs.append(run)
        is_first = np.zeros(len(ids), bool)
        is_first[first_places[new]] = True
        return is_first

    def _holds(self, hashes: NDArray[np.uint64]) -> NDArray[np.bool_]:
        held = np.zeros(len(hashes), bool)
        for run in self._runs:
            held |= run.take(run.searchsorted(hashes), mode="clip") == hashes
        return held


def _hashes(ids: Sequence[str]) -> NDArray[np.uint64]:
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, ids)), np.uint64, len(ids))
