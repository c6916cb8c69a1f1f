"""Finding the same ad again."""

from collections.abc import Iterable
from functools import partial
from itertools import chain

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search.index import Index
from lookalike.search.seeds import Identity, identity_of
from lookalike.text.fingerprints import same_text


def identity_at(index: Index, row: int) -> Identity:
    part, row = index.locate(row)
    return identity_of(part.corpus.marks[row])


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


class Originals:
    """Documents whose reposts are to be left out."""

    def __init__(self, index: Index, drafts: Iterable[Identity]) -> None:
        self._index = index
        self._drafts = list(drafts)
        self._rows: dict[int, list[int]] = {job: [] for job, _ in self._drafts}

    def add(self, job: int, row: int) -> None:
        self._rows.setdefault(job, []).append(row)

    def has(self, job: int, row: int) -> bool:
        """Fingerprints are read only where the jobs are the same, which is seldom."""
        if job not in self._rows:
            return False
        _, fingerprint = identity_at(self._index, row)
        others = chain(self._drafts, map(partial(identity_at, self._index), self._rows[job]))
        return any(same == job and same_text(fingerprint, other) for same, other in others)
