"""What a seed's close neighbours hold in some fields: a likely category, or a going rate."""

from collections import defaultdict
from typing import Any

import numpy as np

from lookalike.engine.fields import NUMBER, fold, measure
from lookalike.search.filters import CURRENCY, PAY_AMOUNTS
from lookalike.search.plan import Plan
from lookalike.search.selection import Picks
from lookalike.search.values import as_text, values_of

MOST_VALUES = 10


def summarise(plan: Plan, neighbours: Picks) -> dict[str, Any]:
    found = neighbours.found[[scorer is not None for scorer in neighbours.scorers]]
    least = found["similarity"].max(initial=0) * plan.params.likeness.close_share
    close = found[found["similarity"] >= least][["similarity", "row"]].tolist()
    # A closer neighbour says more.
    votes = [max(similarity, 1e-3) ** 2 for similarity, _ in close]
    summary = {}
    for field in plan.options.summary:
        held = [values_of(plan.index, row, [field, CURRENCY]) for _, row in close]
        values = [own for own, _ in held]
        if field in PAY_AMOUNTS:
            summary[field] = _pay(values, [currency for _, currency in held], votes)
        elif _are_numbers(plan, field):
            summary[field] = _quartiles(values)
        else:
            summary[field] = {"values": _shares(values, votes)}
    return summary


def _are_numbers(plan: Plan, field: str) -> bool:
    return plan.index.kinds_of(field) == [NUMBER]


def _pay(
    amounts: list[list[Any]], currencies: list[list[Any]], votes: list[float]
) -> dict[str, Any]:
    """In the neighbours' main currency alone."""
    paid = [
        currency if amount else [] for amount, currency in zip(amounts, currencies, strict=True)
    ]
    main = [each["value"] for each in _shares(paid, votes)[:1]]
    kept = [
        amount for amount, currency in zip(amounts, currencies, strict=True) if currency == main
    ]
    return _quartiles(kept) | {"currency": main[0] if main else None}


def _quartiles(values: list[list[Any]]) -> dict[str, Any]:
    measures = [measure(value) for own in values for value in own if not isinstance(value, dict)]
    numbers = [amount for kind, amount in measures if kind == NUMBER]
    found = np.percentile(numbers, [25, 50, 75]).round(2).tolist() if numbers else [None] * 3
    return {"count": len(numbers), **dict(zip(("p25", "median", "p75"), found, strict=True))}


def _shares(values: list[list[Any]], votes: list[float]) -> list[dict[str, Any]]:
    """Among the neighbours that have the field."""
    totals: defaultdict[str, float] = defaultdict(float)
    spellings: dict[str, Any] = {}
    for own, vote in zip(values, votes, strict=True):
        for key, value in {fold(as_text(value)): value for value in own}.items():
            totals[key] += vote
            spellings.setdefault(key, as_text(value) if isinstance(value, dict) else value)
    whole = sum(vote for own, vote in zip(values, votes, strict=True) if own)
    commonest = sorted(totals, key=lambda key: -totals[key])[:MOST_VALUES]
    return [{"value": spellings[key], "share": round(totals[key] / whole, 4)} for key in commonest]
