"""What a fit makes."""

from dataclasses import dataclass

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.clusters import Clusters
from lookalike.engine.segment import Segment
from lookalike.engine.settings import Settings
from lookalike.engine.space import Space


@dataclass(frozen=True)
class Overlay:
    """The changes to a segment that was too large to lay out again for so few."""

    dead_rows: Array  # of that segment, whose documents were deleted or rewritten
    segment: Segment | None  # the documents written since, if any


@dataclass(frozen=True)
class Model:
    settings: Settings  # those that shape a fit
    space: Space  # with the `Params` that it was made with
    clusters: Clusters
    segment: Segment  # the documents, as of the last fit that made no overlay
    overlay: Overlay | None = None

    def __len__(self) -> int:
        """How many documents it holds."""
        return int(np.count_nonzero(self.alive()))

    @property
    def segments(self) -> list[Segment]:
        later = self.overlay and self.overlay.segment
        return [self.segment, later] if later else [self.segment]

    def alive(self) -> Array:
        """A mask of the rows of the segments, as if these were stacked."""
        alive = np.ones(sum(map(len, self.segments)), bool)
        if self.overlay is not None:
            alive[self.overlay.dead_rows] = False
        return alive
