"""How the clusters' shares of a collection move over time."""

import time
from typing import Any

import numpy as np
from pydantic import Field

from lookalike.analyses import trends
from lookalike.engine.arrays import Array
from lookalike.runtime.snapshot import Snapshot
from lookalike.search.listing import Criteria
from lookalike.services.clusters import label_of

_FURTHEST_POSTING_SECONDS = 5 * 365 * 86_400  # A date further ahead is no date.


class TrendOptions(Criteria):
    interval: trends.Interval = "month"
    periods: int = Field(
        36, ge=1, le=trends.MAX_PERIODS, description="How many of the latest periods"
    )
    include_expired: bool = Field(True, description="Ads that have expired are part of the past")


def cluster_trends(snapshot: Snapshot, options: TrendOptions) -> dict[str, Any]:
    """Shares are of all documents that pass the filters, so choosing clusters leaves them alone."""
    cluster_ids: list[int] = []
    posted, assignments = np.zeros(0), np.zeros(0, int)
    if (index := snapshot.index) is not None:
        Criteria(cluster=options.cluster).passing(index)  # refuses an unknown cluster
        passes = options.model_copy(update={"cluster": []}).passing(index)
        cluster_ids = index.cluster_ids
        posted, assignments = index.mark("posted_at")[passes], index.clusters[passes]

    now = time.time()
    is_dated = posted <= now + _FURTHEST_POSTING_SECONDS
    timeline = trends.count_by_period(
        timestamps=posted[is_dated],
        assignments=assignments[is_dated],
        clusters=len(cluster_ids),
        interval=options.interval,
        most=options.periods,
        now=now,
    )
    totals = timeline.counts.sum(axis=0)
    items = [
        {"id": cluster_id, "label": label_of(snapshot, cluster_id), **_series(sizes, totals)}
        for cluster_id, sizes in zip(cluster_ids, timeline.counts, strict=True)
        if sizes.any() and (not options.cluster or cluster_id in options.cluster)
    ]
    return {
        "interval": options.interval,
        "periods": timeline.periods,
        "totals": totals.tolist(),
        "thin": trends.are_thin(totals).tolist(),
        "earlier": timeline.earlier,
        "later": timeline.later,
        "undated": int(np.count_nonzero(~is_dated)),
        "items": sorted(items, key=lambda item: -item["change"]),
    }


def _series(sizes: Array, totals: Array) -> dict[str, Any]:
    direction, change = trends.trend(sizes, totals)
    return {
        "sizes": sizes.tolist(),
        "shares": np.round(sizes / np.maximum(totals, 1), 4).tolist(),
        "trend": direction,
        "change": round(change, 4),
    }
