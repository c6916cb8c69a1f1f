"""Counting fields and values, and finding words, across a model and later writes."""

from collections import Counter

import numpy as np
import orjson
import pytest

from lookalike import Recommender
from lookalike.documents import Change
from lookalike.engine.analyser import values_at
from lookalike.search.conditions import parse_filter
from lookalike.search.parts import FACT_KINDS
from lookalike.search.values import field_counts, value_counts
from tests.support import ads

FITTED = [
    *ads(30),
    {"id": "a", "title": "Senior chef", "text": "Pay: up to £30,000 a year", "city": "leeds"},
    {"id": "b", "title": "Ward cook", "lat": 0, "lon": 10, "remote": False},
    {"id": "c", "title": "Koch", "text": "Wir suchen einen Koch für die Küchen in unserem Haus"},
]
LATER = [
    {"id": "0", "title": "Night chef", "city": "LEEDS", "remote": True},
    {"id": "d", "title": "Ward nurse", "text": "Triage of 12 patients", "city": "Bath"},
]
LIVING = list({ad["id"]: ad for ad in FITTED + LATER}.values())


@pytest.fixture(scope="module")
def index():
    changes = [Change(ad["id"], orjson.dumps(ad), 100) for ad in LATER]
    return Recommender.fit(FITTED).index.extended(changes)


def test_a_fact_counts_where_it_has_a_value(index):
    facts = [{"facts": index.facts_at(row)} for row in np.flatnonzero(index.alive)]
    counts = field_counts(index, index.alive)
    assert counts["facts.pay.max"] == 1 and "facts.pay.min" not in counts
    for field in FACT_KINDS:
        assert counts.get(field, 0) == sum(bool(values_at(each, field)) for each in facts), field


def test_spellings_of_a_value_count_together_under_the_commonest(index):
    expected = Counter(ad["city"].title() for ad in LIVING if "city" in ad)
    assert value_counts(index, "city", index.alive) == (expected, 5)
    commonest, total = value_counts(index, "city", index.alive, limit=2)
    assert (list(commonest.values()), total) == (sorted(expected.values())[:-3:-1], 5)
    assert value_counts(index, "city", index.alive, containing="ATH") == ({"Bath": 1}, 1)
    assert value_counts(index, "city", index.alive, containing="Rome") == ({}, 0)


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        ("text~12 patient", {"d"}),
        ("text~Küche", {"c"}),
        ("text~chefs", {"a", "0"}),
        ("text~chef unheard", set()),
        ("title~cooks ward", {"b"}),
        ("facts.places.name=Bath", {"d"}),
        ("facts.pay.max>=30000", {"a"}),
    ],
)
def test_the_rows_that_a_condition_finds(index, condition, ids):
    rows = np.flatnonzero(parse_filter(condition).mask(index) & index.alive)
    assert set(map(index.id_at, rows.tolist())) == ids
