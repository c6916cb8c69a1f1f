from itertools import pairwise

import numpy as np

from lookalike.text import lexicon


def look_up(terms_by_key):
    """The terms that come back, and the keys that had to be analysed."""
    keys, asked = list(terms_by_key), []

    def analyse(new):
        asked.extend(keys[number] for number in new)
        terms = [term for key in asked for term in (*terms_by_key[key], 0)]
        return np.frombuffer(np.array(terms, np.uint64).tobytes(), np.uint64)

    terms, starts = lexicon.terms_of(np.array(keys, np.uint64), analyse)
    return [terms[start:end].tolist() for start, end in pairwise(starts)], asked


def test_only_pieces_of_many_words_are_analysed_twice():
    pieces = {1 << 60: [], 2 << 60: [7], 3 << 60: [7, 8, 9, 10], 4 << 60: [9, 8, 7]}
    assert look_up(pieces) == (list(pieces.values()), list(pieces))
    assert look_up(pieces) == (list(pieces.values()), [3 << 60])


def test_pieces_that_share_a_slot_keep_their_own_terms():
    pieces = {(5 << 60) + 1: [1, 2], (5 << 60) + 2: [3]}
    for _ in range(3):
        assert look_up(pieces)[0] == [[1, 2], [3]]


def test_a_half_written_slot_is_not_believed():
    pieces = {6 << 60: [11, 12]}
    look_up(pieces)
    lexicon._SLOTS[6 * len(lexicon._SLOTS) // 16, 1] = 99
    assert look_up(pieces) == ([[11, 12]], [6 << 60])
