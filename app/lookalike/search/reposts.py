"""Finding the same ad again."""

from lookalike.engine.arrays import Array
from lookalike.search.index import Index
from lookalike.search.picking import are_reposts
from lookalike.search.seeds import Identity


def identity_at(index: Index, row: int) -> Identity:
    part, row = index.locate(row)
    return part.stored.marks[row : row + 1]


def reposts_of(index: Index, identity: Identity, mask: Array) -> list[int]:
    """Those of the masked rows that are the same ad, the ad's own row among them."""
    alike = index.rows_marked("job", identity["job"].item())
    alike = alike[mask[alike]]
    return list(alike[are_reposts(index.stored, alike, identity.copy())].tolist())


def reposts_an_earlier(index: Index, row: int, earlier: Array) -> bool:
    """Whether one of the masked rows is the same ad at the same place."""
    twins = reposts_of(index, identity_at(index, row), earlier)
    places = index.facts_at(row)["places"]
    return any(index.facts_at(twin)["places"] == places for twin in twins)
