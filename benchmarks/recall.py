"""How many of the ten hits that scoring every ad would give the usual search finds."""

import random
from contextlib import closing
from dataclasses import replace

from lookalike.config import Config
from lookalike.runtime.service import Service
from lookalike.search import queries
from lookalike.search.index import Index
from lookalike.search.options import Options
from lookalike.search.plan import Context
from lookalike.search.ranking import search

SEEDS = 300


def index_of(server):
    with closing(Service(Config(**server.settings))) as service:
        return service.live.wait_for("default").index


def recall(index, ids=None, **options):
    """For these seeds, by default random ones, with the options' preferences and boosts."""
    rows = random.Random(0).sample(index.alive.nonzero()[0].tolist(), SEEDS)
    ids = ids or [index.id_at(row) for row in rows]
    usual = _hits(index, ids, Options(**options))
    full = _hits(_scoring_every_row(index), ids, Options(**options))
    found = sum(len(some & every) for some, every in zip(usual, full, strict=True))
    return found / sum(map(len, full))


def _scoring_every_row(index):
    space, rows = index.model.space, len(index.alive)
    candidates = replace(space.params.candidates, pool=rows, trusted=rows)
    space = replace(space, params=replace(space.params, candidates=candidates))
    return Index.of(replace(index.model, space=space))


def _hits(index, ids, options):
    asked = (queries.for_row(index, index.row_of(key), options) for key in ids)
    return [{hit.id for hit in search(index, query, options, Context(), list)} for query in asked]
