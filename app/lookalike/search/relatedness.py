"""Which rows are like enough to be hits at all. No preference can make a hit of another."""

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search.likeness import Shares, tightness
from lookalike.search.parts import Part
from lookalike.search.plan import Plan
from lookalike.search.seeds import Seed
from lookalike.text.tokens import WORD, kinds_of, with_kind

_LEAST_SIMILARITY = 1e-4  # A row with nothing in common is never a hit.


def least_similarity(plan: Plan, seed: Seed, shares: Shares) -> float:
    min_score = plan.options.min_score
    least = _usual_least(plan, _brevity(seed), shares) if min_score is None else min_score
    return max(least, _LEAST_SIMILARITY)


def is_search(plan: Plan, seed: Seed) -> bool:
    """Whether the seed is a bare title, to which `SearchRules` apply."""
    return plan.options.min_score is None and _brevity(seed) == 1


class SearchRules:
    """A few letters may be shared by chance, and a few keywords may lie deep in a long ad."""

    def __init__(self, plan: Plan, seed: Seed, shares: Shares, least: float) -> None:
        self._params, self._least = plan.params.likeness, least
        held = {
            name: (top[0][top[1] > 0], top[1][top[1] > 0]) for name, top in seed.features.items()
        }
        self._runs = held["letters"][0]
        self._telling = {}
        if shares["terms"] and shares["letters"] and not shares.get("encoder"):
            self._telling = {name: self._telling_features(*top) for name, top in held.items()}
        terms = held["terms"][0]
        words = terms[kinds_of(terms) == WORD]
        has_keywords = shares["terms"] and len(words) <= self._params.keywords
        self._keywords = words if has_keywords and not plan.options.since else words[:0]
        # No hit has a lesser similarity.
        self.lowest = min(self._params.related_for_keywords if len(self._keywords) else 1, least)

    def hold(self, part: Part, rows: Array, similarities: Array) -> Array:
        """For rows that are at least as alike as `lowest`."""
        related = similarities >= self._least
        if self._telling:
            # Of a bare title the letters are all that is known, so few may do.
            doubted = np.flatnonzero(related & (part.mark("text_words").take(rows) > 0))
            if len(doubted):
                related[doubted] = self._is_no_coincidence(part, rows[doubted])
        if len(self._keywords):
            related |= _count_shared(part, rows, "terms", self._keywords) >= len(self._keywords)
        return related

    def _is_no_coincidence(self, part: Part, rows: Array) -> Array:
        # A compound that ends in the search lacks only its first run.
        fewest, most = self._params.least_shared_letters
        needed = min(max(len(self._runs) - 1, fewest), most)
        has_letters = _count_shared(part, rows, "letters", self._runs) >= needed
        has_letters &= _count_shared(part, rows, "letters", self._telling["letters"]) > 0
        has_a_term = _count_shared(part, rows, "terms", self._telling["terms"]) > 0
        return np.asarray(has_letters | has_a_term)

    def _telling_features(self, features: Array, weights: Array) -> Array:
        """Of "Head chef", those of "chef". A word's weights in title and text add up."""
        words = with_kind(features, WORD)
        totals = (words[:, None] == words) @ weights.astype(np.int64)
        return np.asarray(features[totals >= totals.max() * self._params.telling_weight])


def _count_shared(part: Part, rows: Array, signal: str, wanted: Array) -> Array:
    top = part.segment.encodings.sparse[signal]
    is_shared = np.isin(top.features.take(rows, 0), wanted) & (top.weights.take(rows, 0) > 0)
    return np.asarray(is_shared.sum(axis=1))


def _brevity(seed: Seed) -> float:
    """Without a title, even a short text has no letters to lean on."""
    return seed.brevity if seed.features["letters"][1].item(0) else 0


def _usual_least(plan: Plan, brevity: float, shares: Shares) -> float:
    """The larger and tighter a collection, the more alike its unrelated documents are."""
    params, size = plan.params.likeness, plan.index.parts[0].size
    tiny = params.related_when_tiny
    least = tiny + (params.related - tiny) * min(size / params.tiny_documents, 1)
    tight = params.related_by_tightness * tightness(plan.index) ** 2
    tight *= min(size / params.small_documents, 1)
    least += (1 - brevity) * max(tight - least, 0)
    least += shares.get("encoder", 0) * (params.related_by_encoder - least)
    return max(least, params.related_for_alerts) if plan.options.since else least
