"""What a query looks for: a stored document, one that is not, or the mean of several."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from lookalike.documents import Document
from lookalike.engine.arrays import Array, unit_rows
from lookalike.engine.corpus import Corpus
from lookalike.engine.encodings import WEIGHT_UNIT, Encodings, TopFeatures, quantise
from lookalike.engine.meanings import SIGNAL, meaning_of
from lookalike.engine.sites import EVERYWHERE, Point, point_at
from lookalike.search.index import Index

Identity = Array  # of one document's marks, which tell its reposts


@dataclass(slots=True)
class Seed:
    encodings: Encodings
    row: int  # its own in the encodings
    held: tuple[bool, ...]  # for each signal, whether it has it
    brevity: float  # 1 for a bare title, and down to 0 in tenths the more its text says
    cluster: int  # as a position in the model's clusters
    points: Sequence[Point]
    is_remote: bool
    level: str | None
    identity: Identity
    weight: float = 1.0  # its claim on the list, or for a dislike its force

    @property
    def vectors(self) -> dict[str, Array]:
        return {name: vectors[self.row] for name, vectors in self.encodings.dense.items()}

    @property
    def features(self) -> dict[str, tuple[Array, Array]]:
        """By signal: the heaviest, and their weights."""
        tops = self.encodings.sparse.items()
        return {name: (top.features[self.row], top.weights[self.row]) for name, top in tops}

    @classmethod
    def at(cls, index: Index, row: int) -> "Seed":
        part, row = index.locate(row)
        rows, encodings = part.rows, part.segment.encodings
        return cls(
            encodings,
            row,
            encodings.held_by(row),
            _brevity(index, rows.text_words[row]),
            rows.cluster[row],
            part.points[rows.places[row]],
            rows.site[row] == EVERYWHERE,
            part.corpus.facts["level"].decoded[rows.level[row]],
            part.stored.marks[row : row + 1],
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
            facts, marks = corpus.facts_at(row), corpus.marks[row]
            seed = cls(
                encodings,
                row,
                encodings.held_by(row),
                _brevity(index, int(marks["text_words"])),
                cluster,
                [point_at(place["lat"], place["lon"]) for place in facts["places"] or ()],
                bool(facts["remote"]),
                facts["level"],
                corpus.marks[row : row + 1],
            )
            seeds.append(seed)
        return seeds

    def with_meaning(self, index: Index, title: str) -> "Seed":
        """With the encoder's vector of its title, if the model has an encoder. That takes time."""
        vector = meaning_of(index.model.space, title)
        return (
            self if vector is None else self._with(self.vectors | {SIGNAL: vector}, self.features)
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
        return replace(first._with(vectors, features), weight=weight)

    def _with(self, vectors: dict[str, Array], features: dict[str, tuple[Array, Array]]) -> "Seed":
        encodings = Encodings(
            {name: vector[None] for name, vector in vectors.items()},
            {name: TopFeatures(top[0][None], top[1][None]) for name, top in features.items()},
        )
        return replace(self, encodings=encodings, row=0, held=encodings.held_by(0))

    @property
    def is_empty(self) -> bool:
        return not any(weights[0] for _, weights in self.features.values())


def _brevity(index: Index, text_words: int) -> float:
    half_text_words = index.model.space.params.likeness.half_text_words
    return int(10 / (1 + (text_words / half_text_words) ** 2) + 0.5) / 10


def _blend_features(rows: Sequence[tuple[Array, Array]], shares: Array) -> tuple[Array, Array]:
    features, positions = np.unique([features for features, _ in rows], return_inverse=True)
    weighted = np.array([weights for _, weights in rows]) * shares[:, None]
    totals = np.bincount(positions.ravel(), weighted.ravel())
    heaviest = np.argsort(-totals, kind="stable")[: 2 * len(rows[0][0])]
    return features[heaviest], np.rint(unit_rows(totals[heaviest]) * WEIGHT_UNIT).astype(np.uint8)
