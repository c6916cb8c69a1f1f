"""The live index: a fitted model plus the tail of later writes, placed in the model's space.

An index never changes. Taking in writes gives a new one that shares the model, so readers need no lock.
"""

import math
import time
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
import orjson

from lookalike.documents import Change, Document
from lookalike.engine import kmeans
from lookalike.engine.arrays import Array, find
from lookalike.engine.corpus import Corpus, id_key
from lookalike.engine.fields import DATE, merge_kinds
from lookalike.engine.fit import read_changes
from lookalike.engine.model import Model
from lookalike.engine.space import Embedding

Marks = tuple[int, int, int, bytes]  # see `lookalike.engine.corpus.MARKS`


@dataclass(frozen=True, eq=False)
class Index:
    """Rows are the model's, then the tail's. A later write of an id takes a new row and kills the old one."""

    model: Model
    parts: tuple[Corpus, ...]  # the model's corpus, then the tail in ever smaller pieces
    alive: Array
    labels: Array
    tail: Embedding
    tail_rows: dict[str, int]
    tail_clusters: dict[int, tuple[Array, Array]]  # for a cluster, the rows and vectors of its tail
    outdated: (
        Array  # a mask of the first rows: their documents have changed, but were not placed again
    )
    _current: list[tuple[float, Array]] = field(default_factory=list)

    @classmethod
    def of(cls, model: Model) -> "Index":
        nothing = model.embedding.take(np.zeros(0, int))
        return cls(
            model,
            (model.corpus,),
            np.ones(len(model.corpus), bool),
            model.labels,
            nothing,
            {},
            {},
            np.zeros(0, bool),
        )

    def extended(self, changes: Sequence[Change]) -> "Index":
        """With these writes and deletions, of which no two share an id."""
        alive, tail_rows = self.alive.copy(), dict(self.tail_rows)
        alive[self._rows_of([document_id for document_id, *_ in changes])] = False
        for document_id, *_ in changes:
            tail_rows.pop(document_id, None)
        written = [change for change in changes if change[1] is not None]
        if not written:
            return replace(self, alive=alive, tail_rows=tail_rows, _current=[])

        corpus = read_changes(self.model.settings, written)[1]
        embedding = self.model.space.embed(corpus.words)
        labels = kmeans.nearest(embedding.vectors, self.model.centres).astype(self.labels.dtype)
        rows = np.arange(len(alive), len(alive) + len(written))
        tail_rows.update(
            zip([document_id for document_id, *_ in written], rows.tolist(), strict=True)
        )
        clusters = dict(self.tail_clusters)
        for place in set(labels.tolist()):
            members = labels == place
            old_rows, old_vectors = clusters.get(place, (rows[:0], embedding.vectors[:0]))
            clusters[place] = (
                np.append(old_rows, rows[members]),
                np.vstack([old_vectors, embedding.vectors[members]]),
            )

        # Joining pieces of like size keeps them few, at a cost per write that grows only with log(tail).
        pieces = [*self.parts[1:], corpus]
        while len(pieces) > 1 and len(pieces[-2]) < 2 * len(pieces[-1]):
            pieces[-2:] = [Corpus.join(pieces[-2:])]
        return Index(
            self.model,
            (self.parts[0], *pieces),
            np.append(alive, np.ones(len(rows), bool)),
            np.append(self.labels, labels),
            Embedding.stack([self.tail, embedding]),
            tail_rows,
            clusters,
            self.outdated,
        )

    def with_outdated(self, ids: Sequence[str]) -> "Index":
        """These documents were written or deleted. Their rows stay, as the best guess until they are read."""
        outdated = np.append(self.outdated, np.zeros(len(self.alive) - len(self.outdated), bool))
        outdated[self._rows_of(ids)] = True
        return replace(self, outdated=outdated)

    def without_outdated(self) -> "Index":
        alive = self.alive.copy()
        alive[np.flatnonzero(self.outdated)] = False
        return replace(self, alive=alive, _current=[])

    def is_outdated(self, row: int) -> bool:
        return row < len(self.outdated) and bool(self.outdated[row])

    def _rows_of(self, ids: Sequence[str]) -> list[int]:
        places = find(np.array(list(map(id_key, ids)), np.uint64), self.model.id_keys)
        fitted = self.model.id_key_rows[places[places >= 0]].tolist()
        return [*fitted, *(self.tail_rows[key] for key in ids if key in self.tail_rows)]

    @cached_property
    def starts(self) -> list[int]:
        """The first row of each part, and then the number of rows."""
        return [0, *accumulate(map(len, self.parts))]

    @cached_property
    def fitted(self) -> int:
        return len(self.parts[0])

    @cached_property
    def cluster_ids(self) -> list[int]:
        ids: list[int] = self.model.lineage.ids.tolist()
        return ids

    @cached_property
    def cluster_sizes(self) -> list[int]:
        sizes: list[int] = np.bincount(
            self.labels[self.alive], minlength=len(self.cluster_ids)
        ).tolist()
        return sizes

    @cached_property
    def field_kinds(self) -> dict[str, list[str]]:
        return merge_kinds([part.fields.kinds for part in self.parts])

    def row_of(self, document_id: str) -> int | None:
        if (row := self.tail_rows.get(document_id)) is None:
            keys = self.model.id_keys
            place = min(int(keys.searchsorted(np.uint64(id_key(document_id)))), len(keys) - 1)
            row = self.model.id_key_rows.item(place)
        return row if self.alive[row] and self.id_at(row) == document_id else None

    def id_at(self, row: int) -> str:
        part, place = self._locate(row)
        return part.ids[place].decode()

    def card_at(self, row: int) -> bytes:
        part, place = self._locate(row)
        return part.cards[place]

    def card_of(self, row: int) -> Document:
        """The id and the default fields of a hit."""
        card: Document = orjson.loads(b"{%b}" % self.card_at(row))
        return card

    def marks_at(self, row: int) -> Marks:
        part, place = self._locate(row)
        marks: Marks = part.marks.item(place)
        return marks

    def cluster_at(self, row: int) -> int:
        """The id of the row's cluster."""
        return self.cluster_ids[int(self.labels.item(row))]

    def top_terms_at(self, row: int) -> tuple[Array, Array]:
        """The row's heaviest features and their weights."""
        embedding, place = (
            (self.model.embedding, row) if row < self.fitted else (self.tail, row - self.fitted)
        )
        return embedding.features[place], embedding.weights[place]

    def _locate(self, row: int) -> tuple[Corpus, int]:
        if row < self.fitted:
            return self.parts[0], row
        number = bisect_right(self.starts, row) - 1
        return self.parts[number], row - self.starts[number]

    def take(self, rows: Array) -> Embedding:
        """The embedding of some rows, in which the model's rows must come before the tail's."""
        if not len(rows) or rows[-1] < self.fitted:
            return self.model.embedding.take(rows)
        fitted = np.count_nonzero(rows < self.fitted)
        return Embedding.stack(
            [self.model.embedding.take(rows[:fitted]), self.tail.take(rows[fitted:] - self.fitted)]
        )

    def mask(self, rows_in: Callable[[Corpus], Array]) -> Array:
        """True for the rows that the function finds in each part."""
        mask = np.zeros(len(self.alive), bool)
        for part, start in zip(self.parts, self.starts, strict=False):
            mask[start:][rows_in(part)] = True
        return mask

    def between(
        self, name: str, kind: str, low: float = -math.inf, high: float = math.inf
    ) -> tuple[Array, Array]:
        """The rows, dead ones too, with a number or date of this field in a range; and those values."""
        found = [part.fields.between(name, kind, low, high) for part in self.parts]
        rows = [rows + start for (rows, _), start in zip(found, self.starts, strict=False)]
        return np.concatenate(rows), np.concatenate([values for _, values in found])

    def column(self, name: str, kind: str) -> Array:
        """A field's number or date for each row: the largest of a list, NaN where there is none."""
        rows, values = self.between(name, kind)
        column = np.full(len(self.alive), np.nan)
        column[rows] = values
        return column

    @cached_property
    def longitudes(self) -> Array:
        return self.column("lon", "number")

    @cached_property
    def newest_first(self) -> Array:
        """Every row by falling `posted_at`; then those without one, the latest writes first."""
        rows, dates = self.between("posted_at", DATE)
        dated = rows[np.argsort(dates, kind="stable")[::-1]]
        undated = np.ones(len(self.alive), bool)
        undated[dated] = False
        others = np.append(
            np.arange(len(self.alive) - 1, self.fitted - 1, -1), self.model.id_key_rows
        )
        return np.append(dated, others[undated[others]])

    def current(self, now: float | None = None) -> Array:
        """The living rows that have not expired. Worked out again only when the next one expires."""
        now = time.time() if now is None else now
        for valid_until, mask in self._current:
            if now < valid_until:
                return mask
        rows, expiries = self.between("expires_at", DATE)
        mask = self.alive.copy()
        mask[rows[expiries <= now]] = False
        self._current[:] = [(expiries[expiries > now].min(initial=math.inf), mask)]
        return mask
