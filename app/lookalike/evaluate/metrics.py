"""How good one list is, from 0 to 1."""

from collections.abc import Container, Sequence

LIST_LENGTH = 10


def precision(hits: Sequence[str], relevant: Container[str], length: int = LIST_LENGTH) -> float:
    """The share of the first places that hold a relevant hit. An empty place counts as wrong."""
    return _found(hits, relevant, length) / length


def capped_recall(
    hits: Sequence[str], relevant: Container[str], possible: int, length: int = LIST_LENGTH
) -> float:
    """The relevant hits over the most that there could be, where only `possible` ads are."""
    return _found(hits, relevant, length) / min(possible, length)


def hit_rate(hits: Sequence[str], relevant: Container[str], length: int = LIST_LENGTH) -> float:
    return float(_found(hits, relevant, length) > 0)


def _found(hits: Sequence[str], relevant: Container[str], length: int) -> int:
    return sum(hit in relevant for hit in hits[:length])
