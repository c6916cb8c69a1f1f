"""For each thing that a result quotes, its witnesses: a few of the documents that say it.

While one of them is stored, the quote gives away nothing of a deleted document.
"""

from collections.abc import Sequence

from lookalike.engine.arrays import Array

# All of this many are rarely deleted while others with the same word or value remain.
MOST_WITNESSES = 8
# A mean of fewer values gives each of them away.
_FEWEST_IN_MEAN = 3


def witnesses_among(rows: Array, ids: Sequence[str]) -> list[str]:
    """For something that each of these documents says."""
    return [ids[row] for row in rows[:MOST_WITNESSES].tolist()]


def witnesses_of_mean(rows: Array, ids: Sequence[str]) -> list[list[str]]:
    """For a mean of these documents' values."""
    witnesses = witnesses_among(rows, ids)
    return [witnesses] if len(rows) >= _FEWEST_IN_MEAN else [[key] for key in witnesses]
