"""What a fit makes."""

from dataclasses import dataclass

from lookalike.engine.clusters import Clusters
from lookalike.engine.segment import Segment
from lookalike.engine.settings import Settings
from lookalike.engine.space import Space


@dataclass(frozen=True)
class Model:
    settings: Settings  # those that shape a fit
    space: Space  # with the `Params` that it was made with
    clusters: Clusters
    segment: Segment  # the documents
