"""Readable names for clusters: the phrases that set each apart."""

from collections.abc import Sequence
from itertools import chain
from typing import TypedDict

import numpy as np
from scipy import sparse

from app.documents import Document
from app.model.arrays import Array, Sparse, find
from app.model.fields import fold
from app.model.phrases import MOST_WORDS, Phrases
from app.model.settings import Settings
from app.model.weights import Weights
from app.text import asides

TOP_TERMS = 10
UNNAMED = "other"
TITLE_SAY = 3.0  # how much more a phrase counts for standing in titles
WHOLE_SHARE = 0.7  # a phrase gives way to a longer one that makes up this share of its uses
LONGER_BONUS = 1.0
_CANDIDATES = 60


class WeightedTerm(TypedDict):
    term: str
    weight: float


class Description(TypedDict):
    label: str
    top_terms: list[WeightedTerm]


def describe(
    samples: Sequence[Sequence[Document]], settings: Settings, weights: Weights
) -> list[Description]:
    """One description for each cluster, from a random sample of its documents."""
    phrases = Phrases(list(chain.from_iterable(samples)), settings)
    votes = _votes(samples)
    in_texts = _telling(votes @ phrases.presence(in_title=False), phrases)
    in_titles = _telling(votes @ phrases.presence(in_title=True), phrases)
    worth = _worth(phrases, weights)
    scores = in_texts.multiply(worth**2 / 2)
    scores += in_titles.multiply(
        TITLE_SAY * np.maximum(worth, 0.5) * (1 + LONGER_BONUS * (phrases.sizes > 1))
    )
    is_role = np.isin(phrases.tokens.terms[phrases.examples], settings.tokeniser([asides.ROLES]).terms)
    scores = scores.multiply(np.where(is_role & (phrases.sizes == 1), 0.1, 1)).tocsr()

    ranked = [_best(scores[[place]], phrases) for place in range(len(samples))]
    spellings = phrases.spell(np.array([phrase for best in ranked for phrase in best], int))
    tops = [{spellings[phrase]: score for phrase, score in best.items()} for best in ranked]
    return [
        {
            "label": label,
            "top_terms": [
                {"term": term, "weight": round(score / max(top.values()), 4)} for term, score in top.items()
            ],
        }
        for label, top in zip(_distinct_labels(tops), tops, strict=True)
    ]


def _votes(samples: Sequence[Sequence[Document]]) -> Sparse:
    """Clusters × documents, each row summing to 1. A company's documents share one vote."""
    rows = []
    for sample in samples:
        names = [fold(str(document.get("company") or "")) or f"\0{n}" for n, document in enumerate(sample)]
        _, companies, sizes = np.unique(names, return_inverse=True, return_counts=True)
        rows.append(1 / sizes[companies] / len(sizes))
    starts = np.cumsum([0, *map(len, rows)])
    return sparse.csr_array((np.concatenate(rows), np.arange(starts[-1]), starts))


def _telling(shares: Sparse, phrases: Phrases) -> Sparse:
    """From the share of each cluster that uses each phrase, how well the phrase marks the cluster."""
    shares = shares.tocoo()
    inside = shares.data
    outside = (shares.sum(axis=0)[shares.col] - inside) / max(shares.shape[0] - 1, 1)
    scores = inside * np.maximum(np.log((inside + 0.03) / (outside + 0.03)), 1e-3)

    cells = shares.row.astype(np.int64) * shares.shape[1]
    order = np.argsort(cells + shares.col)
    keys = (cells + shares.col)[order]
    longer = np.flatnonzero(phrases.sizes[shares.col] > 1)
    for part in phrases.parts[shares.col[longer]].T:
        places = order[find(cells[longer] + part, keys)]
        scores[places[inside[longer] >= WHOLE_SHARE * inside[places]]] *= 0.1
    return sparse.csr_array((scores, (shares.row, shares.col)), shape=shares.shape)


def _worth(phrases: Phrases, weights: Weights) -> Array:
    """The model's weight for each phrase's weightiest word, against that of a typical word."""
    worth = np.append(weights.scales, 0)[find(phrases.tokens.terms[phrases.examples], weights.terms)]
    if not worth.any():
        return np.ones(len(worth))
    for size in range(2, phrases.sizes.max() + 1):
        chosen = phrases.sizes == size
        worth[chosen] = worth[phrases.parts[chosen]].max(axis=1)
    return np.asarray(np.clip(worth / np.median(worth[worth > 0]), 0.1, 2))


def _best(scores: Sparse, phrases: Phrases) -> dict[int, float]:
    """The top phrases and their scores, without near repeats."""
    best: dict[int, float] = {}
    said: list[set[int]] = []
    for place in np.argsort(-scores.data, kind="stable")[:_CANDIDATES].tolist():
        terms = phrases.terms_of(scores.indices[place])
        if not any(2 * len(terms & other) > min(len(terms), len(other)) for other in said):
            best[int(scores.indices[place])] = float(scores.data[place])
            said.append(terms)
            if len(best) == TOP_TERMS:
                break
    return best


def _distinct_labels(tops: Sequence[dict[str, float]]) -> list[str]:
    """A phrase names the cluster that it marks best. Another adds a word to it, or takes its next phrase."""
    labels = [UNNAMED] * len(tops)
    for place in sorted(range(len(tops)), key=lambda place: -max(tops[place].values(), default=0)):
        first, *others = tops[place] or [UNNAMED]
        longer = [f"{first}, {other}" for other in others]
        choices = [first, *(label for label in longer if len(label.split()) <= MOST_WORDS), *others]
        labels[place] = next((label for label in choices if label not in labels), first)
    return labels
