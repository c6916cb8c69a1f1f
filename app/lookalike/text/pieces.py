"""The first, rough cut of texts: runs of non-blanks, numbered.

This is many times quicker than a pattern for words, which then runs once per distinct piece.
"""

import secrets
from collections.abc import Sequence

import numpy as np

from lookalike.compiled import Array, compiled

_BLANKS = b'\t\n\v\f\r,;()[]{}<>*"!|'
_FOLD = bytes.maketrans(_BLANKS + bytes(range(65, 91)), b" " * len(_BLANKS) + bytes(range(97, 123)))
_FOLDED = np.frombuffer(_FOLD, np.uint8)
_BLANK = ord(" ")
_LETTERS_PER_SLOT = 40
# Pieces are told apart by their hashes. With a secret seed, no text can be made to collide.
_SEED = np.uint64(secrets.randbits(64))
_MIX = np.uint64(0x9E3779B97F4A7C15)


def split_on_blanks(texts: Sequence[str]) -> tuple[list[bytes], Array, Array]:
    """The distinct pieces (UTF-8, ASCII in lower case), each use's piece, each text's first use."""
    encoded = [text.encode(errors="replace") for text in texts]
    letters = np.frombuffer(b" ".join([*encoded, b""]), np.uint8)
    ends = np.cumsum([len(text) + 1 for text in encoded], dtype=np.int64)
    # There is room for the worst case, but memory that is never touched costs nothing.
    uses, spelt = np.empty(len(letters) // 2, np.int32), np.empty(len(letters), np.uint8)
    text_starts = np.zeros(len(texts) + 1, np.int64)
    # A small table stays in the processor's cache, and texts mostly repeat their pieces.
    bits = max(len(letters) // _LETTERS_PER_SLOT, 1000).bit_length()
    while True:
        table = np.zeros((1 << bits, 2), np.uint64)
        length = _number_pieces(letters, ends, _SEED, table, uses, text_starts, spelt)
        if length >= 0:
            return spelt[:length].tobytes().split(), uses[: text_starts[-1]], text_starts
        bits += 2


@compiled
def _number_pieces(
    letters: Array,
    ends: Array,
    seed: np.uint64,
    table: Array,
    uses: Array,
    text_starts: Array,
    spelt: Array,
) -> int:
    """Fills the last three, `spelt` with the distinct pieces. Every text ends with a blank.

    `table` is an empty hash table, with room in each slot for a hash and a number from 1.
    Returns the length of `spelt`, or -1 if the table is too small.
    """
    at = count = distinct = length = 0
    last_slot = np.uint64(len(table) - 1)
    for text in range(len(ends)):
        while at < ends[text]:
            start, hashed = at, seed
            while True:
                letter = _FOLDED[letters[np.uint64(at)]]
                at += 1
                if letter == _BLANK:
                    break
                hashed = ((hashed << np.uint64(29) | hashed >> np.uint64(35)) ^ letter) * _MIX
            if at == start + 1:
                continue

            slot = hashed >> np.uint64(32) & last_slot
            while table[slot, 0] != hashed and table[slot, 1]:
                slot = slot + np.uint64(1) & last_slot
            if not table[slot, 1]:
                distinct += 1
                if 2 * distinct > len(table):
                    return -1
                table[slot, 0], table[slot, 1] = hashed, distinct
                for position in range(start, at):
                    spelt[length] = _FOLDED[letters[position]]
                    length += 1
            uses[count] = np.int64(table[slot, 1]) - 1
            count += 1
        text_starts[text + 1] = count
    return length
