"""The terms of the pieces that were read lately, in one table of a fixed size.

Threads and forked processes share it without a lock. A slot is signed with a hash of its key and
its terms, so one that is half written, or belongs to another piece, is merely not found.
"""

import mmap
from collections.abc import Callable

import numpy as np
from numba.extending import register_jitable

from lookalike.compiled import Array, compiled

_SLOT_BITS = 19
_MOST_TERMS = 3  # The few pieces with more are read again in each batch.
_MIX = np.uint64(0x9E3779B97F4A7C15)

_SLOTS = np.frombuffer(mmap.mmap(-1, 8 * (_MOST_TERMS + 1) << _SLOT_BITS), np.uint64)
_SLOTS = _SLOTS.reshape(-1, _MOST_TERMS + 1)
_NO_TERMS = np.frombuffer(b"", np.uint64)


def terms_of(keys: Array, analyse: Callable[[Array], Array]) -> tuple[Array, Array]:
    """The terms of the pieces with these hashes, and where each piece starts among them.

    `analyse` is given the numbers of the unknown pieces. It gives each one's terms and then a zero.
    """
    recalled, is_new = np.empty((len(keys), _MOST_TERMS), np.uint64), np.empty(len(keys), bool)
    _recall(_SLOTS, keys, recalled, is_new)
    new = np.flatnonzero(is_new)
    analysed = analyse(new) if len(new) else _NO_TERMS
    terms = np.empty(recalled.size + len(analysed), np.uint64)
    starts = np.zeros(len(keys) + 1, np.int64)
    _merge(_SLOTS, keys, recalled, is_new, analysed, terms, starts)
    return terms[: starts[-1]], starts


@register_jitable
def _signature(key: np.uint64, terms: Array, piece: int) -> np.uint64:
    for at in range(_MOST_TERMS):
        key = (key ^ key >> np.uint64(29) ^ terms[piece, at]) * _MIX
    return key


@compiled
def _recall(slots: Array, keys: Array, recalled: Array, is_new: Array) -> None:
    """Each piece's terms are copied before they are checked, as a slot may change at any time."""
    for piece in range(len(keys)):
        slot = keys[piece] >> np.uint64(64 - _SLOT_BITS)
        for at in range(_MOST_TERMS):
            recalled[piece, at] = slots[slot, at]
        is_new[piece] = slots[slot, _MOST_TERMS] != _signature(keys[piece], recalled, piece)


@compiled
def _merge(
    slots: Array,
    keys: Array,
    recalled: Array,
    is_new: Array,
    analysed: Array,
    terms: Array,
    starts: Array,
) -> None:
    """Fills the last two, and puts the new pieces in their slots."""
    count = read = 0
    for piece in range(len(keys)):
        if is_new[piece]:
            while analysed[read]:
                terms[count] = analysed[read]
                count, read = count + 1, read + 1
            read += 1
            size = count - starts[piece]
            if size <= _MOST_TERMS:
                slot = keys[piece] >> np.uint64(64 - _SLOT_BITS)
                for at in range(_MOST_TERMS):
                    recalled[piece, at] = terms[count - size + at] if at < size else np.uint64(0)
                    slots[slot, at] = recalled[piece, at]
                slots[slot, _MOST_TERMS] = _signature(keys[piece], recalled, piece)
        else:
            for at in range(_MOST_TERMS):
                if recalled[piece, at]:
                    terms[count] = recalled[piece, at]
                    count += 1
        starts[piece + 1] = count
