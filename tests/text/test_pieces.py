import random
import re
from itertools import pairwise

import pytest

from lookalike.text.pieces import split_on_blanks

chance = random.Random(0)
RANDOM = ["".join(chance.choices("abAé. ,\n(\0", k=chance.randrange(30))) for _ in range(200)]
ALL_DISTINCT = [" ".join(map(str, range(20_000)))]  # more than the first table holds


@pytest.mark.parametrize("texts", [[], [""], ["a", "b"], ["a b c"], RANDOM, ALL_DISTINCT])
def test_pieces_are_the_runs_of_non_blanks(texts):
    spelt, _, hashes, uses, starts = split_on_blanks(texts)
    pieces = spelt.tobytes().splitlines()
    found = [[pieces[use] for use in uses[start:end]] for start, end in pairwise(starts)]
    assert found == [re.findall(rb"[^ ,\n(]+", text.encode().lower()) for text in texts]
    assert len(set(pieces)) == len(pieces) == len(set(hashes))
