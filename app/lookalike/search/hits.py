"""What a search returns, and the one place that turns it into JSON."""

from dataclasses import dataclass
from typing import Any

import orjson

from lookalike.documents import Document


@dataclass(slots=True)
class Hit:
    id: str
    similarity: float  # its likeness to the seed, from 0 to 1
    score: float  # the similarity times the factors; it orders the list
    cluster: int
    distance_km: float | None
    fields: Document  # those that were asked for
    row: int  # in the index that was searched
    factors: dict[str, float] | None = None  # with `explain`, those that are not 1
    shared_terms: list[str] | None = None  # with `explain`

    def as_dict(self) -> dict[str, Any]:
        shown = {
            "id": self.id,
            **self.fields,
            "similarity": self.similarity,
            "score": self.score,
            "cluster": self.cluster,
        }
        if self.distance_km is not None:
            shown["distance_km"] = self.distance_km
        if self.factors is not None:
            shown |= {"factors": self.factors, "shared_terms": self.shared_terms}
        return shown


class Hits(list[Hit]):
    """The hits, best first, and what is known of the list as a whole."""

    cluster: int | None = None  # the seed's
    widened: bool = False  # whether a hit is from another cluster than its seed, under "auto"
    cursor: str = "0-0"
    missing: list[str] | None = None
    summary: dict[str, Any] | None = None
    warnings: list[str] | None = None

    def as_dict(self, cluster_label: str | None = None) -> dict[str, Any]:
        cluster = None if self.cluster is None else {"id": self.cluster, "label": cluster_label}
        reply = {
            "cluster": cluster,
            "widened": self.widened,
            "items": [hit.as_dict() for hit in self],
            "cursor": self.cursor,
        }
        for name in ("missing", "summary", "warnings"):
            if (value := getattr(self, name)) is not None:
                reply[name] = value
        return reply

    def to_json(self, cluster_label: str | None = None) -> bytes:
        return orjson.dumps(self.as_dict(cluster_label))
