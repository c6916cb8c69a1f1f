"""The first, rough cut of texts: runs of non-blanks, numbered.

This is many times quicker than a pattern for words, which then runs once per distinct piece.
"""

import secrets
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lookalike.compiled import Array, compiled, join_runs

_BLANKS = b'\t\n\v\f\r,;()[]{}<>*"!|'
_FOLD = bytes.maketrans(_BLANKS + bytes(range(65, 91)), b" " * len(_BLANKS) + bytes(range(97, 123)))
_FOLDED = np.frombuffer(_FOLD, np.uint8)
_BLANK, _NEWLINE = b" \n"
_LETTERS_PER_SLOT = 30
# Pieces are told apart by their hashes. With a secret seed, no text can be made to collide.
_SEED = np.uint64(secrets.randbits(64))
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Pieces(NamedTuple):
    """The distinct pieces of some texts, and where they are used."""

    spelt: Array  # UTF-8, with ASCII in lower case, and a newline after each piece
    starts: Array  # of each piece in `spelt`, and then its end
    hashes: Array  # the same in every process that is forked from this one
    uses: Array  # the number of each piece, in the order of the texts
    text_starts: Array  # in `uses`

    def lines(self, chosen: Array) -> bytes:
        """These pieces, each with its newline."""
        return join_runs([self.spelt], [self.starts], chosen, np.uint8)[0].tobytes()


def split_on_blanks(texts: Sequence[str]) -> Pieces:
    encoded = [text.encode(errors="replace") for text in texts]
    letters = np.frombuffer(b" ".join([*encoded, b""]), np.uint8)
    ends = np.cumsum([len(text) + 1 for text in encoded], dtype=np.int64)
    # There is room for the worst case, but memory that is never touched costs nothing.
    uses, spelt = np.empty(len(letters) // 2, np.int32), np.empty(len(letters), np.uint8)
    text_starts = np.zeros(len(texts) + 1, np.int64)
    # A small table stays in the processor's cache, and texts mostly repeat their pieces.
    bits = max(len(letters) // _LETTERS_PER_SLOT, 1000).bit_length()
    while True:
        table = np.zeros(1 << bits, np.uint32)
        starts, hashes = np.zeros(len(table) // 2 + 1, np.int64), np.empty(len(table) // 2, "u8")
        count = _number_pieces(
            letters, ends, _SEED, table, spelt, starts, hashes, uses, text_starts
        )
        if count >= 0:
            spelt, uses = spelt[: starts[count]], uses[: text_starts[-1]]
            return Pieces(spelt, starts[: count + 1], hashes[:count], uses, text_starts)
        bits += 2


@compiled
def _number_pieces(
    letters: Array,
    ends: Array,
    seed: np.uint64,
    table: Array,
    spelt: Array,
    starts: Array,
    hashes: Array,
    uses: Array,
    text_starts: Array,
) -> int:
    """Fills the arrays of `Pieces`. Every text ends with a blank.

    `table` is an empty hash table, for the pieces' numbers from 1.
    Returns the number of distinct pieces, or -1 if the table is too small.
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
            while table[slot] and hashes[table[slot] - np.uint64(1)] != hashed:
                slot = slot + np.uint64(1) & last_slot
            if not table[slot]:
                distinct += 1
                if 2 * distinct > len(table):
                    return -1
                table[slot] = distinct
                for position in range(start, at):
                    spelt[length] = _FOLDED[letters[position]]
                    length += 1
                spelt[length - 1] = _NEWLINE
                starts[distinct], hashes[distinct - 1] = length, hashed
            uses[count] = np.int64(table[slot]) - 1
            count += 1
        text_starts[text + 1] = count
    return distinct
