"""Documents laid out for searching. A model has one segment, and later writes make more."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.engine.arrays import Array, find, join_rows
from lookalike.engine.cells import Cells, arrange
from lookalike.engine.corpus import Corpus
from lookalike.engine.encodings import Encodings, TopFeatures
from lookalike.engine.params import Candidates
from lookalike.engine.postings import MOST_ROWS, Postings
from lookalike.engine.shelf import NO_SHELF, Shelf
from lookalike.engine.sites import Sites
from lookalike.errors import TooLarge


@dataclass(frozen=True, eq=False)
class Segment:
    """Rows lie in cluster order, and within a cluster in cell order. There is at least one."""

    corpus: Corpus
    encodings: Encodings
    clusters: Array  # each row's cluster, as a position in the model's `Clusters`
    cells: Cells
    postings: dict[str, Postings]  # for each sparse signal
    sites: Sites
    id_keys: Array  # the hashes of the ids, sorted
    id_key_rows: Array
    rows_by_id: Array  # the rows in the order of their ids

    def __len__(self) -> int:
        return len(self.clusters)

    @classmethod
    def join(
        cls,
        corpora: Sequence[Corpus],
        encoded: Sequence[Encodings],
        rows: Array,
        clusters: Array,
        params: Candidates,
        shelf: Shelf = NO_SHELF,
    ) -> tuple[Self, Array]:
        """Of the chosen rows of some parts, as if these were stacked. Each is copied only once.

        `clusters` has an entry for each chosen row, and the order that comes back refers to these.
        """
        if len(rows) > MOST_ROWS:
            raise TooLarge(f"A collection holds at most {MOST_ROWS:,} documents")
        vectors = [part.vectors for part in encoded]
        order, cell_starts = arrange(join_rows(vectors, rows), clusters, params.cell_rows)
        corpus = Corpus.join(corpora, rows[order], shelf)
        encodings = _join_encodings(encoded, rows[order], shelf)
        id_key_rows = np.argsort(corpus.marks["id"]).astype(np.int32)
        segment = cls(
            corpus=corpus,
            encodings=encodings,
            clusters=clusters[order].astype(np.int32),
            cells=Cells.of(encodings, cell_starts),
            postings={
                name: shelf.put(Postings.of(top, params.posted_share))
                for name, top in encodings.sparse.items()
            },
            sites=Sites.of(corpus.facts["places"], corpus.facts["remote"]),
            id_keys=corpus.marks["id"][id_key_rows],
            id_key_rows=id_key_rows,
            rows_by_id=corpus.ids.order(),
        )
        return segment, order

    def rows_of(self, id_keys: Array) -> Array:
        """The row of each id's hash, or -1."""
        positions = find(id_keys, self.id_keys)
        return np.where(positions >= 0, self.id_key_rows[positions], -1)


def _join_encodings(parts: Sequence[Encodings], rows: Array, shelf: Shelf) -> Encodings:
    def joined(arrays: Iterable[Array]) -> Array:
        return shelf.put(join_rows(list(arrays), rows))

    def top(name: str) -> TopFeatures:
        tops = [part.sparse[name] for part in parts]
        features = joined(each.features for each in tops)
        return TopFeatures(features, joined(each.weights for each in tops))

    dense = {name: joined(part.dense[name] for part in parts) for name in parts[0].dense}
    return Encodings(dense, {name: top(name) for name in parts[0].sparse})
