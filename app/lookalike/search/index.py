"""The live index: a fitted model, plus the later writes placed in the model's space.

An index never changes. Taking in writes gives a new one that shares the model, so readers need
no lock.
"""

import math
import time
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import orjson

from lookalike.documents import Change, Document
from lookalike.engine.arrays import Array
from lookalike.engine.clusters import nearest_clusters
from lookalike.engine.corpus import Corpus
from lookalike.engine.fields import KINDS
from lookalike.engine.marks import key_of
from lookalike.engine.model import Model
from lookalike.engine.segment import Segment
from lookalike.search import picking
from lookalike.search.parts import Memo, Part

# Each part costs a query some microseconds, and joining two this small costs a write little.
_SMALLEST_PART = 128


class Open(NamedTuple):
    rows: Array  # a mask of the living rows that have not closed
    until: float  # when the next one closes


@dataclass(frozen=True, eq=False)
class Index:
    """Rows are numbered through the parts. A later write of an id kills its old row."""

    model: Model
    parts: tuple[Part, ...]  # the model's segments, then the later writes in ever smaller parts
    alive: Array
    outdated: Array | None  # a mask of the rows whose documents changed but were not placed again
    newest: int  # it holds every document that was added up to this revision

    @classmethod
    def of(cls, model: Model, earlier: "Index | None" = None) -> "Index":
        """An `earlier` index of the model's first segment passes on the tables that it has made."""
        kept = earlier.parts[:1] if earlier else ()
        parts = (*kept, *map(Part, model.segments[len(kept) :]))
        newest = max(int(part.mark("added").max()) for part in parts)
        return cls(model, parts, model.alive(), None, newest)

    def extended(self, changes: Sequence[Change]) -> "Index":
        """With these writes and deletions, of which no two share an id."""
        alive = self.alive & ~self._mask_of([change.id for change in changes])
        space = self.model.space
        corpus = Corpus.of_changes(space.analyser, changes).located(space.geography)
        if not len(corpus):
            return replace(self, alive=alive)

        # Joining parts of like size keeps them few, at a cost per write that grows with log(rows).
        kept, size = len(self.parts), len(corpus)
        fitted = len(self.model.segments)
        while kept > fitted and self.parts[kept - 1].size < max(2 * size, _SMALLEST_PART):
            kept -= 1
            size += self.parts[kept].size
        start = self.starts[kept]
        joined = [part.segment for part in self.parts[kept:]]
        rows = np.flatnonzero(np.append(alive[start:], np.ones(len(corpus), bool)))
        encodings = space.encode(corpus)
        clusters = self.nearest_clusters(encodings.vectors)
        segment, order = Segment.join(
            [*(each.corpus for each in joined), corpus],
            [*(each.encodings for each in joined), encodings],
            rows,
            np.concatenate([*(each.clusters for each in joined), clusters])[rows],
            space.params.candidates,
        )

        outdated, newest = self.outdated, self.newest
        if outdated is None:
            newest = max(newest, int(corpus.marks["added"].max()))
        else:
            moved = np.append(outdated[start:], np.zeros(len(corpus), bool))[rows[order]]
            outdated = np.append(outdated[:start], moved)
        alive = np.append(alive[:start], np.ones(len(segment), bool))
        return Index(self.model, (*self.parts[:kept], Part(segment)), alive, outdated, newest)

    def with_outdated(self, ids: Sequence[str]) -> "Index":
        """These documents were written or deleted. Their rows stay, as the best guess."""
        changed = self._mask_of(ids)
        return replace(self, outdated=changed if self.outdated is None else changed | self.outdated)

    def is_outdated(self, row: int) -> bool:
        return self.outdated is not None and bool(self.outdated[row])

    def _mask_of(self, ids: Sequence[str]) -> Array:
        keys = np.array(list(map(key_of, ids)), np.uint64)
        mask = np.zeros(len(self.alive), bool)
        for part, start in zip(self.parts, self.starts, strict=False):
            rows = part.segment.rows_of(keys)
            mask[rows[rows >= 0] + start] = True
        return mask

    def nearest_clusters(self, vectors: Array) -> Array:
        return nearest_clusters(vectors, self.model.space, self.model.clusters)

    @cached_property
    def starts(self) -> list[int]:
        """The first row of each part, and then the number of rows."""
        return [0, *accumulate(part.size for part in self.parts)]

    @cached_property
    def stored(self) -> picking.Parts:
        return reduce(picking.with_part, [part.stored for part in self.parts], None)

    @property
    def unfitted(self) -> int:
        """How many rows have been placed since the fit."""
        return len(self.alive) - self.starts[len(self.model.segments)]

    @cached_property
    def memo(self) -> Memo:
        return Memo(64)

    @cached_property
    def cluster_ids(self) -> list[int]:
        """By position in the model's clusters."""
        ids: list[int] = self.model.clusters.lineage.ids.tolist()
        return ids

    @cached_property
    def clusters(self) -> Array:
        """Each row's cluster, as a position in `cluster_ids`."""
        return self.column(lambda part: part.segment.clusters)

    def column(self, of_part: Callable[[Part], Array]) -> Array:
        """An entry for each row, dead ones too. It may be shared: do not change it."""
        columns = [of_part(part) for part in self.parts]
        return columns[0] if len(columns) == 1 else np.concatenate(columns)

    def mark(self, name: str) -> Array:
        return self.column(lambda part: part.mark(name))

    def rows_marked(self, name: str, value: int) -> Array:
        """Dead ones too."""
        pairs = zip(self.parts, self.starts, strict=False)
        return np.concatenate([part.rows_marked(name, value) + start for part, start in pairs])

    def open(self) -> Open:
        """Worked out again only when the next document closes."""
        now = time.time()
        known: Open | None = self.__dict__.get("_open")
        if known is None or now >= known.until:
            closing = self.mark("closes_at")
            is_open = self.alive & (closing > now)
            known = Open(is_open, float(closing.min(where=is_open, initial=math.inf)))
            self.__dict__["_open"] = known
        return known

    def field_names(self) -> list[str]:
        """Of the stored fields, those that a living document has."""
        names = {name for part in self.parts for name in part.corpus.fields.names}
        return [name for name in sorted(names)[:1000] if self.kinds_of(name)]

    def kinds_of(self, field: str) -> list[str]:
        """The kinds of value that living documents hold in a stored field."""

        def is_held(kind: str) -> bool:
            for part, start in zip(self.parts, self.starts, strict=False):
                rows, _ = part.corpus.fields.between(field, kind)
                alive = self.alive[start:]
                # The first row is nearly always alive, which spares a look at all the others.
                if len(rows) and (alive[rows[0]] or alive.take(rows).any()):
                    return True
            return False

        return list(filter(is_held, KINDS))

    def row_of(self, document_id: str) -> int | None:
        key = key_of(document_id)
        for part, start in zip(self.parts, self.starts, strict=False):
            row = part.rows.of_id_key(key)
            if row is None or not self.alive[start + row]:
                continue
            if part.corpus.ids[row].decode() == document_id:
                return start + row
        return None

    def locate(self, row: int) -> tuple[Part, int]:
        """The row's part, and its number there."""
        if row < self.starts[1]:
            return self.parts[0], row
        number = bisect_right(self.starts, row) - 1
        return self.parts[number], row - self.starts[number]

    def id_at(self, row: int) -> str:
        part, inner = self.locate(row)
        return part.corpus.ids[inner].decode()

    def card_at(self, row: int) -> Document:
        """The document without its text and other long values."""
        part, inner = self.locate(row)
        card: Document = orjson.loads(part.corpus.cards[inner])
        return card

    def facts_at(self, row: int) -> dict[str, Any]:
        part, inner = self.locate(row)
        return part.corpus.facts_at(inner)

    def cluster_at(self, row: int) -> int:
        """The id of the row's cluster."""
        part, inner = self.locate(row)
        return self.cluster_ids[int(part.segment.clusters[inner])]

    def vectors_at(self, rows: Array) -> Array:
        """Of the words of some rows, in any order."""
        vectors = self.parts[0].segment.encodings.vectors.take(rows, 0, mode="clip")
        for part, start in zip(self.parts[1:], self.starts[1:], strict=False):
            inside = (rows >= start) & (rows < start + part.size)
            vectors[inside] = part.segment.encodings.vectors[rows[inside] - start]
        return vectors
