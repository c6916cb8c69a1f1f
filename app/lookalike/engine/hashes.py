"""Looking up millions of hashes, for which a binary search waits too long on each comparison."""

import numpy as np

from lookalike.compiled import Array, compiled, read_only

_SPARE_BITS = 2  # With four slots or more to a hash, most of them are empty.


def find_hashes(wanted: Array, within: Array) -> Array:
    """The position of each wanted 64-bit hash in a sorted array of them, or -1."""
    bits = len(within).bit_length() + _SPARE_BITS
    shift = np.uint64(64 - bits)
    starts = np.zeros((1 << bits) + 1, np.int32)
    np.cumsum(np.bincount((within >> shift).astype(np.intp), minlength=1 << bits), out=starts[1:])
    positions = np.full(len(wanted), -1, np.int32)
    _find(read_only(wanted, np.uint64), read_only(within, np.uint64), starts, shift, positions)
    return positions


@compiled
def _find(wanted: Array, within: Array, starts: Array, shift: np.uint64, positions: Array) -> None:
    """The hashes whose top bits are b lie from starts[b] up to starts[b + 1]."""
    for at in range(len(wanted)):
        slot = np.int64(wanted[at] >> shift)
        for position in range(starts[slot], starts[slot + 1]):
            if within[position] == wanted[at]:
                positions[at] = position
                break
