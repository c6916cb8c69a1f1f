"""Finding the same ad again."""

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search.index import Index
from lookalike.search.seeds import Identity
from lookalike.text.fingerprints import same_text


def identity_at(index: Index, row: int) -> Identity:
    part, row = index.locate(row)
    return part.rows.job[row], part.rows.fingerprint(row)


def reposts_of(index: Index, identity: Identity, mask: Array) -> list[int]:
    """Those of the masked rows that are the same ad, the ad's own row among them."""
    job, fingerprint = identity
    found: list[int] = []
    for part, start in zip(index.parts, index.starts, strict=False):
        jobs, rows = part.jobs
        span = slice(jobs.searchsorted(np.uint64(job)), jobs.searchsorted(np.uint64(job), "right"))
        alike = rows[span] + start
        found += alike[mask[alike]].tolist()
    return [row for row in found if same_text(fingerprint, identity_at(index, row)[1])]


def reposts_an_earlier(index: Index, row: int, earlier: Array) -> bool:
    """Whether one of the masked rows is the same ad at the same place."""
    twins = reposts_of(index, identity_at(index, row), earlier)
    places = index.facts_at(row)["places"]
    return any(index.facts_at(twin)["places"] == places for twin in twins)
