"""What a query looks for: a stored document, one that is not, or the mean of several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lookalike.documents import Document
from lookalike.engine.arrays import Array, unit_rows
from lookalike.engine.corpus import Corpus
from lookalike.engine.encodings import WEIGHT_UNIT, Encodings, quantise
from lookalike.engine.meanings import SIGNAL, meaning_of
from lookalike.engine.sites import EVERYWHERE, Point, point_at
from lookalike.search.index import Index
from lookalike.search.places import points_at

# A document's `job` mark, and its fingerprint as one integer.
Identity = tuple[int, int]


def identity_of(marks: np.void) -> Identity:
    return int(marks["job"]), int.from_bytes(marks["fingerprint"].tobytes())


@dataclass(slots=True)
class Seed:
    vectors: dict[str, Array]  # by signal
    features: dict[str, tuple[Array, Array]]  # by signal: the heaviest, and their weights
    brevity: float  # 1 for a bare title, and down to 0 in tenths the more its text says
    cluster: int  # as a position in the model's clusters
    points: Sequence[Point]
    is_remote: bool
    level: str | None
    identity: Identity
    weight: float = 1.0  # its claim on the list, or for a dislike its force

    @classmethod
    def at(cls, index: Index, row: int) -> "Seed":
        part, row = index.locate(row)
        segment = part.segment
        return cls._of(
            index,
            part.corpus,
            segment.encodings,
            row,
            segment.clusters.item(row),
            points_at(part, row),
            segment.sites.codes.item(row) == EVERYWHERE,
        )

    @classmethod
    def of_documents(cls, index: Index, documents: Sequence[Document]) -> list["Seed"]:
        """For documents that the index does not hold."""
        space = index.model.space
        corpus = Corpus.of([{"id": ""} | each for each in documents], space.analyser)
        corpus = corpus.located(space.geography)
        encodings = space.encode(corpus)
        seeds = []
        for row, cluster in enumerate(index.nearest_clusters(encodings.vectors).tolist()):
            facts = corpus.facts_at(row)
            points = [point_at(place["lat"], place["lon"]) for place in facts["places"] or ()]
            seeds.append(
                cls._of(index, corpus, encodings, row, cluster, points, bool(facts["remote"]))
            )
        return seeds

    def with_meaning(self, index: Index, title: str) -> "Seed":
        """With the encoder's vector of its title, if the model has an encoder. That takes time."""
        vector = meaning_of(index.model.space, title)
        return self if vector is None else replace(self, vectors=self.vectors | {SIGNAL: vector})

    @classmethod
    def _of(
        cls,
        index: Index,
        corpus: Corpus,
        encodings: Encodings,
        row: int,
        cluster: int,
        points: Sequence[Point],
        is_remote: bool,
    ) -> "Seed":
        levels = corpus.facts["level"]
        half_text_words = index.model.space.params.likeness.half_text_words
        marks = corpus.marks[row]
        text_words = int(marks["text_words"])
        return cls(
            {name: vectors[row] for name, vectors in encodings.dense.items()},
            {name: (top.features[row], top.weights[row]) for name, top in encodings.sparse.items()},
            round(1 / (1 + (text_words / half_text_words) ** 2), 1),
            cluster,
            points,
            is_remote,
            levels.decoded[levels.codes.item(row)],
            identity_of(marks),
        )

    @classmethod
    def blend(cls, seeds: Sequence["Seed"], weight: float) -> "Seed":
        """The weighted mean of like seeds. The first gives what has no mean."""
        first = seeds[0]
        if len(seeds) == 1:
            return replace(first, weight=weight)
        shares = np.array([seed.weight for seed in seeds], np.float32)
        vectors = {
            name: quantise(shares @ np.array([seed.vectors[name] for seed in seeds]))
            for name in first.vectors
        }
        features = {
            name: _blend_features([seed.features[name] for seed in seeds], shares)
            for name in first.features
        }
        return replace(first, vectors=vectors, features=features, weight=weight)

    @property
    def is_empty(self) -> bool:
        return not any(weights[0] for _, weights in self.features.values())


def _blend_features(rows: Sequence[tuple[Array, Array]], shares: Array) -> tuple[Array, Array]:
    features, positions = np.unique([features for features, _ in rows], return_inverse=True)
    weighted = np.array([weights for _, weights in rows]) * shares[:, None]
    totals = np.bincount(positions.ravel(), weighted.ravel())
    heaviest = np.argsort(-totals, kind="stable")[: 2 * len(rows[0][0])]
    return features[heaviest], np.rint(unit_rows(totals[heaviest]) * WEIGHT_UNIT).astype(np.uint8)
