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
    original, job = identity.copy(), identity["job"][0]
    found: list[int] = []
    for part, start in zip(index.parts, index.starts, strict=False):
        jobs, rows = part.jobs
        alike = rows[jobs.searchsorted(job) : jobs.searchsorted(job, "right")]
        alike = alike[mask[alike + start]]
        found += (alike[are_reposts(part.stored.marks[alike], original)] + start).tolist()
    return found


def reposts_an_earlier(index: Index, row: int, earlier: Array) -> bool:
    """Whether one of the masked rows is the same ad at the same place."""
    twins = reposts_of(index, identity_at(index, row), earlier)
    places = index.facts_at(row)["places"]
    return any(index.facts_at(twin)["places"] == places for twin in twins)
