"""A kind of job, told by its terms, so that it outlives a model and the ads that showed it."""

import base64
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse, find, turns_of, unit_rows
from lookalike.engine.kmeans import membership_matrix
from lookalike.engine.model import Model

_PACKED = {"terms": "<u4", "weights": "<f2", "examples": "<u8"}
_TINY = 1e-6


@dataclass(frozen=True)
class Kind:
    """It holds hashes alone, and so no word of a document that is later deleted."""

    terms: Array
    weights: Array  # of length 1
    member_likeness: float  # that most of its documents have to the others
    examples: Array  # the contents of the documents that it was learnt from

    def to_json(self) -> dict[str, Any]:
        """Packed, since it is read with its collection's row."""
        packed = {
            name: base64.b64encode(getattr(self, name).astype(dtype).tobytes()).decode()
            for name, dtype in _PACKED.items()
        }
        return packed | {"member_likeness": self.member_likeness}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        arrays = {
            name: np.frombuffer(base64.b64decode(stored[name]), dtype)
            for name, dtype in _PACKED.items()
        }
        return cls(member_likeness=stored["member_likeness"], **arrays)


class Match(NamedTuple):
    """Of a kind with each cluster."""

    likeness: Array  # the cosine of their terms
    member_share: Array  # the likeness that most of its documents have, against the kind's own


class _Sample(NamedTuple):
    documents: Sparse  # × terms
    terms: Array
    sums: Sparse  # clusters × terms
    lengths: Array


class Kinds:
    """Learns kinds from a model's documents, and compares them with its clusters."""

    def __init__(self, model: Model) -> None:
        self._params = model.space.params.naming
        self._weights = model.space.weights
        segment = model.segment
        self._words = segment.corpus.words
        self._features = self._weights.features_of(self._words.terms)
        marks = segment.corpus.marks
        self._contents = marks["title"].astype(np.uint64) << np.uint64(32) | marks["text"]

        shuffled = segment.id_key_rows[model.alive()[segment.id_key_rows]]
        self._rows = shuffled[turns_of(segment.clusters[shuffled]) < self._params.documents]
        self._clusters = segment.clusters[self._rows]
        self._count = len(model.clusters.centres)

    def of_cluster(self, position: int) -> Kind:
        return self.of_rows(self._rows[self._clusters == position])

    def of_rows(self, rows: Array) -> Kind:
        weighted, terms = self._weighted(rows)
        sums = weighted.sum(axis=0)
        heaviest = np.argsort(-sums, kind="stable")[: self._params.terms]
        documents, sums = weighted[:, heaviest].toarray(), sums[heaviest]
        # A document is compared with the others alone, as a new one would be.
        others = unit_rows(sums - documents if len(rows) > 1 else documents)
        likeness = self._of_most((documents * others).sum(axis=1))
        return Kind(terms[heaviest], unit_rows(sums), likeness, self._contents[rows])

    def examples_of(self, kind: Kind) -> Array:
        """The rows of those that are still there, under whatever id."""
        contents, rows = self._by_content
        positions = find(kind.examples, contents)
        return np.asarray(rows[positions[positions >= 0]])

    def match(self, kind: Kind) -> Match:
        sample = self._sample
        columns = find(kind.terms, sample.terms)
        weights = np.zeros(len(sample.terms), np.float32)
        weights[columns[columns >= 0]] = kind.weights[columns >= 0]
        likeness = sample.documents @ weights
        reached = [self._of_most(likeness[self._clusters == each]) for each in range(self._count)]
        return Match(
            likeness=sample.sums @ weights / (sample.lengths + _TINY),
            member_share=(np.array(reached) + _TINY) / (kind.member_likeness + _TINY),
        )

    def _of_most(self, likeness: Array) -> float:
        """The likeness that most of some documents reach."""
        return float(np.quantile(likeness, 1 - self._params.most_members))

    @cached_property
    def _by_content(self) -> tuple[Array, Array]:
        return np.unique(self._contents, return_index=True)

    @cached_property
    def _sample(self) -> _Sample:
        documents, terms = self._weighted(self._rows)
        sums = membership_matrix(self._clusters, self._count).tocsr() @ documents
        # A kind keeps only its heaviest terms, so only those count for a cluster's length.
        by_cluster = np.split(sums.data, sums.indptr[1:-1])
        lengths = [np.linalg.norm(np.sort(own)[-self._params.terms :]) for own in by_cluster]
        return _Sample(documents, terms, sums, np.array(lengths))

    def _weighted(self, rows: Array) -> tuple[Sparse, Array]:
        """Documents × terms, and the term of each column as a shorter hash."""
        weighted = self._weights.apply(self._words.take(rows), self._features)
        terms, columns = np.unique(weighted.terms.astype(np.uint32), return_inverse=True)
        entries = (weighted.rows.data, columns, weighted.rows.indptr)
        return sparse.csr_array(entries, shape=(len(rows), len(terms))), terms
