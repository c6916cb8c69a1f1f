"""Finding the same ad again."""

from collections.abc import Iterable

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search.index import Index
from lookalike.search.seeds import Identity
from lookalike.text.fingerprints import same_text


def identity_at(index: Index, row: int) -> Identity:
    part, row = index.locate(row)
    _, _, job, fingerprint, *_ = part.corpus.marks.item(row)
    return job, int.from_bytes(fingerprint)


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


class Originals:
    """Documents whose reposts are to be left out."""

    def __init__(self, identities: Iterable[Identity] = ()) -> None:
        self._fingerprints: dict[int, list[int]] = {}
        for job, fingerprint in identities:
            self.add(job, fingerprint)

    def add(self, job: int, fingerprint: int) -> None:
        self._fingerprints.setdefault(job, []).append(fingerprint)

    def has(self, job: int, fingerprint: int) -> bool:
        others = self._fingerprints.get(job)
        return others is not None and any(same_text(fingerprint, other) for other in others)
