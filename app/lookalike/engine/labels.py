"""Readable names for clusters: the phrases that set each apart."""

from collections.abc import Sequence
from itertools import chain
from typing import TypedDict

import numpy as np
from scipy import sparse

from lookalike.documents import Document
from lookalike.engine.arrays import Array, Sparse, find
from lookalike.engine.fields import fold
from lookalike.engine.kmeans import membership_matrix
from lookalike.engine.phrases import MOST_WORDS, Phrases
from lookalike.engine.space import Space
from lookalike.engine.weights import Weights
from lookalike.text import asides

TOP_TERMS = 10
UNNAMED = "other"
TITLE_SAY = 6.0  # how much more a phrase counts for standing in titles
PHRASE_SAY = 2.0  # and again, there, for being more than one word
WHOLE_SHARE = 0.55  # a phrase gives way to a longer one that makes up this share of its uses
FULLER_SCORE = 0.6  # and to a longer one with this share of its score
SECOND_SCORE = 0.5  # a one-word label takes a second phrase with this share of its score
_CANDIDATES = 60


class WeightedTerm(TypedDict):
    term: str
    weight: float


class Description(TypedDict):
    label: str
    top_terms: list[WeightedTerm]


def describe(samples: Sequence[Sequence[Document]], space: Space) -> list[Description]:
    """One description for each cluster, from a random sample of its documents."""
    phrases = Phrases(list(chain.from_iterable(samples)), space)
    voters = _Voters(samples)
    worth = _worth(phrases, space.weights)
    in_texts = _telling(voters.shares(phrases.presence(in_title=False)), phrases)
    in_titles = _telling(voters.shares(phrases.presence(in_title=True)), phrases)
    title_worth = TITLE_SAY * np.clip(worth, 0.5, 1) * np.where(phrases.sizes > 1, PHRASE_SAY, 1)
    scores = in_texts.multiply(worth**2) + in_titles.multiply(title_worth)
    is_role = np.isin(
        phrases.tokens.terms[phrases.examples], space.analyser.tokeniser([asides.ROLES]).terms
    )
    scores = scores.multiply(np.where(is_role & (phrases.sizes == 1), 0.1, 1)).tocsr()

    ranked = [_best(scores[[place]], phrases) for place in range(len(samples))]
    spellings = phrases.spell(np.array([phrase for best in ranked for phrase in best], int))
    tops = [{spellings[phrase]: score for phrase, score in best.items()} for best in ranked]
    return [
        {
            "label": label,
            "top_terms": [
                {"term": term, "weight": round(score / max(top.values()), 4)}
                for term, score in top.items()
            ],
        }
        for label, top in zip(_distinct_labels(tops), tops, strict=True)
    ]


class _Voters:
    """Within a cluster, a company's n documents weigh √n, and what one company alone says counts little."""

    def __init__(self, samples: Sequence[Sequence[Document]]) -> None:
        numbering: dict[tuple[int, str | int], int] = {}
        voters = [
            numbering.setdefault(
                (place, fold(str(document.get("company") or "")) or row), len(numbering)
            )
            for place, sample in enumerate(samples)
            for row, document in enumerate(sample)
        ]
        self._documents = membership_matrix(np.array(voters, int), len(numbering)).tocsr()
        self._clusters = membership_matrix(
            np.array([place for place, _ in numbering], int), len(samples)
        ).tocsr()

    def shares(self, presence: Sparse) -> Sparse:
        """From documents × phrases, the share of each cluster that uses each phrase."""
        roots = np.sqrt(self._documents.sum(axis=1))
        uses = self._documents @ presence
        votes = self._clusters @ sparse.diags_array(1 / roots) @ uses
        trust = self._clusters @ uses.sign()
        trust.data = 1 - 0.8 / trust.data
        return sparse.diags_array(1 / np.maximum(self._clusters @ roots, 1)) @ votes.multiply(trust)


def _telling(shares: Sparse, phrases: Phrases) -> Sparse:
    """From the share of each cluster that uses each phrase, how well the phrase marks the cluster.

    Class-based TF-IDF: share · log(share / the mean share in the other clusters), smoothed.
    """
    shares = shares.tocoo()
    inside = shares.data
    outside = (shares.sum(axis=0)[shares.col] - inside) / max(shares.shape[0] - 1, 1)
    scores = inside * np.maximum(np.log((inside + 0.03) / (outside + 0.03)), 1e-3)

    # "Machine" is only a fragment where most of its uses are "machine learning".
    cells = shares.row.astype(np.int64) * shares.shape[1]
    order = np.argsort(cells + shares.col)
    keys = (cells + shares.col)[order]
    longer = np.flatnonzero(phrases.sizes[shares.col] > 1)
    for part in phrases.parts[shares.col[longer]].T:
        places = order[find(cells[longer] + part, keys)]
        scores[places[inside[longer] >= WHOLE_SHARE * inside[places]]] *= 0.01
    return sparse.csr_array((scores, (shares.row, shares.col)), shape=shares.shape)


def _worth(phrases: Phrases, weights: Weights) -> Array:
    """The model's weight for each phrase's weightiest word, against that of a typical word."""
    worth = np.pad(weights.scales, (0, 1))[
        find(phrases.tokens.terms[phrases.examples], weights.terms)
    ]
    if not worth.any():
        return np.ones(len(worth))
    for size in range(2, phrases.sizes.max() + 1):
        chosen = phrases.sizes == size
        worth[chosen] = worth[phrases.parts[chosen]].max(axis=1)
    return np.asarray(np.clip(worth / np.median(worth[worth > 0]), 0.1, 1.3))


def _best(scores: Sparse, phrases: Phrases) -> dict[int, float]:
    """The top phrases and their scores, without near repeats."""
    order = np.argsort(-scores.data, kind="stable")[:_CANDIDATES]
    ranked = dict(zip(scores.indices[order].tolist(), scores.data[order].tolist(), strict=True))
    terms = {phrase: phrases.terms_of(phrase) for phrase in ranked}
    best: dict[int, float] = {}
    for phrase, score in ranked.items():
        # "Site reliability engineer" stands in for "site" if it scores nearly as well.
        fuller = (other for other in ranked if terms[other] > terms[phrase])
        chosen = next((other for other in fuller if ranked[other] >= FULLER_SCORE * score), phrase)
        if len(best) < TOP_TERMS and not any(
            _repeats(terms[chosen], terms[other]) for other in best
        ):
            best[chosen] = score
    return best


def _repeats(first: set[int], second: set[int]) -> bool:
    return 2 * len(first & second) > min(len(first), len(second))


def _distinct_labels(tops: Sequence[dict[str, float]]) -> list[str]:
    """The cluster that its best phrase marks most clearly chooses first."""
    labels = [""] * len(tops)
    for place in sorted(range(len(tops)), key=lambda place: -max(tops[place].values(), default=0)):
        choices = _label_choices(tops[place])
        labels[place] = next((label for label in choices if label not in labels), choices[0])
    return labels


def _label_choices(top: dict[str, float]) -> list[str]:
    """The best phrase; failing that, the next ones, joined to it where both fit."""
    first, *others = top or [UNNAMED]
    choices = [
        f"{first}, {other}" if len(f"{first} {other}".split()) <= MOST_WORDS else other
        for other in others
    ]
    is_vague = len(first.split()) == 1 and any(
        top[other] >= SECOND_SCORE * top[first] for other in others
    )
    return choices if is_vague else [first, *choices]
