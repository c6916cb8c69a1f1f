"""Which cluster each document was last in. It is stored, so ids outlive a model's file."""

import io
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lookalike.engine.arrays import Array, find
from lookalike.engine.lineage import Inheritance, Lineage
from lookalike.engine.model import Model

_ROW = np.dtype([("id", "u8"), ("title", "u4"), ("text", "u4"), ("cluster", "i2")])


@dataclass(frozen=True)
class Assignments:
    rows: Array  # by the hashes of the ids; `cluster` is a position in `lineage.ids`
    lineage: Lineage
    weighting_key: int  # of the settings, k aside; 0 if unknown

    @classmethod
    def of(cls, model: Model) -> Self:
        segment = model.segment
        rows = np.zeros(len(segment), _ROW)
        for name in ("id", "title", "text"):
            rows[name] = segment.corpus.marks[name]
        rows["cluster"] = segment.clusters
        key = model.settings.weighting_key()
        return cls(rows[segment.id_key_rows], model.clusters.lineage, key)

    @classmethod
    def of_format_1(cls, content: dict[str, Any]) -> Self:
        """From the plain content of a model's file, which held no hashes of titles and texts."""
        rows = np.zeros(len(content["id_keys"]), _ROW)
        rows["id"] = content["id_keys"]
        rows["cluster"] = content["labels"][content["id_key_rows"]]
        return cls(rows, _lineage(content["lineage"]), 0)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        lineage = {name: np.asarray(value) for name, value in vars(self.lineage).items()}
        np.savez(
            file, allow_pickle=False, rows=self.rows, weighting_key=self.weighting_key, **lineage
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, body: bytes) -> Self:
        with np.load(io.BytesIO(body)) as stored:
            return cls(stored["rows"], _lineage(stored), int(stored["weighting_key"]))

    def inheritance(self, marks: Array, weighting_key: int) -> Inheritance:
        """A document is known by its id unless it was rewritten, or else by its title and text."""
        by_id = find(marks["id"], np.ascontiguousarray(self.rows["id"]))
        old = self.rows[by_id]
        is_alike = (old["title"] == marks["title"]) | (old["text"] == marks["text"])
        is_unrecorded = (old["title"] == 0) & (old["text"] == 0)
        clusters = np.where((by_id >= 0) & (is_alike | is_unrecorded), old["cluster"], -1)

        if len(unknown := np.flatnonzero(clusters < 0)):
            contents, first = np.unique(_content(self.rows), return_index=True)
            by_content = find(_content(marks[unknown]), contents)
            matched = by_content >= 0
            clusters[unknown[matched]] = self.rows["cluster"][first[by_content[matched]]]
        change = 1 - np.count_nonzero(clusters >= 0) / max(len(marks), len(self.rows))
        same_settings = self.weighting_key in (0, weighting_key)
        return Inheritance(self.lineage, clusters.astype(np.intp), float(change), same_settings)


def _content(rows: Array) -> Array:
    return np.asarray(rows["title"].astype(np.uint64) << np.uint64(32) | rows["text"])


def _lineage(stored: Any) -> Lineage:
    return Lineage(
        ids=np.array(stored["ids"]),
        next_id=int(stored["next_id"]),
        elbow_k=int(stored["elbow_k"]),
        elbow=[(int(k), float(inertia)) for k, inertia in stored["elbow"]],
        change_since_elbow=float(stored["change_since_elbow"]),
    )
