"""For each feature of a signal, the rows in which it is among the heaviest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.encodings import TopFeatures

_ROW_BITS = 24
MOST_ROWS = 1 << _ROW_BITS


@dataclass(frozen=True)
class Postings:
    features: Array  # sorted
    starts: Array  # feature f has the entries from starts[f] up to starts[f + 1]
    entries: Array  # 255 minus the weight in the top byte, and the row below; so heaviest first

    @classmethod
    def of(cls, top: TopFeatures, share: float) -> Self:
        """Of that share of each row's features."""
        most = round(share * top.features.shape[1])
        weights = top.weights[:, :most]
        rows = np.arange(len(weights), dtype=np.uint32)[:, None]
        entries = (255 - weights).astype(np.uint32) << _ROW_BITS | rows
        packed = (top.features[:, :most].astype(np.uint64) << np.uint64(32) | entries)[weights > 0]
        packed.sort()
        features = (packed >> np.uint64(32)).astype(np.uint32)
        is_first = np.ones(len(features), bool)
        is_first[1:] = features[1:] != features[:-1]
        starts = np.append(np.flatnonzero(is_first), len(features))
        return cls(features[is_first], starts, packed.astype(np.uint32))
