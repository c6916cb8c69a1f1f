"""How many of a full scan's ten hits the usual, partial scan finds."""

import random
from unittest.mock import patch

from lookalike.search.probes import Probe

from lookalike.config import Config
from lookalike.runtime.service import Service
from lookalike.search import scan
from lookalike.search.ranking import Options, Query, rank

SEEDS = 300


def recall(server, scope):
    service = Service(Config(**server.settings))
    index = service.live.wait_for("default").index
    rows = random.Random(0).sample(range(index.fitted), SEEDS)

    def hits():
        queries = [Query([Probe.at(index, row)], [index.marks_at(row)]) for row in rows]
        return [set(rank(index, query, Options(scope=scope)).rows) for query in queries]

    usual = hits()
    # Every row is scored in full, not only the pool that the vectors choose.
    with patch.multiple(scan, POOL=10**9, CLUSTER_SCAN_ROWS=10**9, COLLECTION_SCAN_ROWS=10**9):
        full = hits()
    service.close()
    return sum(len(some & every) for some, every in zip(usual, full, strict=True)) / sum(
        map(len, full)
    )
