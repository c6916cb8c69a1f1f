"""Which rows are like enough to be hits at all. No preference can make a hit of another."""

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search.likeness import Shared, Shares, tightness
from lookalike.search.parts import Part
from lookalike.search.plan import Plan
from lookalike.search.seeds import Seed
from lookalike.text.tokens import WORD, kinds_of, with_kind

_LEAST_SIMILARITY = 1e-4  # A row with nothing in common is never a hit.


class Relatedness:
    def __init__(self, plan: Plan, seed: Seed, shares: Shares) -> None:
        self._params, self._seed = plan.params.likeness, seed
        # Without a title, even a short text has no letters to lean on.
        brevity = seed.brevity if seed.features["letters"][1].item(0) else 0
        min_score = plan.options.min_score
        self._least = _usual_least(plan, brevity, shares) if min_score is None else min_score
        self._least = max(self._least, _LEAST_SIMILARITY)
        is_search = min_score is None and brevity == 1
        self._doubts_letters = is_search and "encoder" not in shares
        self._keywords = self._count_keywords(seed) if is_search and not plan.options.since else 0

    @property
    def lowest(self) -> float:
        """No hit has a lesser similarity."""
        return self._params.related_for_keywords if self._keywords else self._least

    def holds(self, part: Part, rows: Array, similarities: Array, shared: Shared) -> Array:
        related = similarities >= self._least
        if self._doubts_letters and {"terms", "letters"} <= shared.keys():
            related &= self._is_no_coincidence(part, rows, shared)
        if self._keywords and "terms" in shared:
            has_all = shared["terms"][1] >= self._keywords
            related |= has_all & (similarities >= self._params.related_for_keywords)
        return related

    def _is_no_coincidence(self, part: Part, rows: Array, shared: Shared) -> Array:
        # Of a bare title the letters are all that is known, so few may do.
        is_bare = part.mark("text_words").take(rows) == 0
        # A compound that ends in the search lacks only its first run.
        runs = int(np.count_nonzero(self._seed.features["letters"][1]))
        fewest, most = self._params.least_shared_letters
        has_letters = shared["letters"][0] >= min(max(runs - 1, fewest), most)
        has_letters &= self._shares_a_telling("letters", part, rows)
        return np.asarray(is_bare | has_letters | self._shares_a_telling("terms", part, rows))

    def _shares_a_telling(self, signal: str, part: Part, rows: Array) -> Array:
        """Of "Head chef", a feature of "chef". A word's weights in title and text add up."""
        features, weights = self._seed.features[signal]
        words = with_kind(features, WORD)
        totals = (words[:, None] == words) @ weights.astype(np.int64)
        telling = features[totals >= totals.max() * self._params.telling_weight]
        held = part.segment.encodings.sparse[signal].features.take(rows, 0)
        return np.asarray(np.isin(held, telling).any(axis=1))

    def _count_keywords(self, seed: Seed) -> int:
        """How many words a search has, or 0 if they are too many to be keywords."""
        features, weights = seed.features["terms"]
        words = int(np.count_nonzero((kinds_of(features) == WORD) & (weights > 0)))
        return words if words <= self._params.keywords else 0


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
