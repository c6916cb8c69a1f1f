"""Looking up hashes."""

import numpy as np
import pytest

from lookalike.engine.arrays import find
from lookalike.engine.hashes import find_hashes


@pytest.mark.parametrize("size", [0, 1, 7, 3000])
def test_it_finds_what_a_binary_search_finds(size):
    hashes = np.random.default_rng(size).integers(2**64, size=2 * size, dtype=np.uint64)
    crowded = np.array([0, 1, 2, 2**64 - 2, 2**64 - 1], np.uint64)
    within = np.unique(np.append(hashes[:size], crowded[: 2 * size : 2]))
    wanted = np.append(hashes, crowded)
    assert find_hashes(wanted, within).tolist() == find(wanted, within).tolist()
