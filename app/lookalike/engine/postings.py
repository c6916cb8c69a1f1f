"""For each feature of a signal, the rows in which it is among the heaviest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.engine.arrays import Array, row_chunks
from lookalike.engine.encodings import TopFeatures
from lookalike.paging import release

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
        packed, count = np.empty(len(top.weights) * most, "<u8"), 0
        for rows in row_chunks(len(top.weights)):
            weights = top.weights[rows, :most]
            numbers = np.arange(rows.start, rows.stop, dtype=np.uint32)[:, None]
            entries = (255 - weights).astype(np.uint32) << _ROW_BITS | numbers
            some = (top.features[rows, :most].astype(np.uint64) << 32 | entries)[weights > 0]
            packed[count : count + len(some)] = some
            count += len(some)
            release(top.features)
        release(top.weights)
        packed[:count].sort()

        entries, features = packed[:count].view("<u4").reshape(-1, 2).T
        is_first = np.ones(count, bool)
        is_first[1:] = features[1:] != features[:-1]
        starts = np.append(np.flatnonzero(is_first), count)
        return cls(features[is_first], starts, entries.copy())
