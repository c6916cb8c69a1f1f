"""Which rows are like enough to be hits at all. No preference can make a hit of another."""

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.search.likeness import Shares, tightness
from lookalike.search.parts import Part
from lookalike.search.plan import Plan
from lookalike.search.seeds import Seed
from lookalike.text.tokens import KIND_BITS, WORD

_LEAST_SIMILARITY = 1e-4


class Relatedness:
    def __init__(self, plan: Plan, seed: Seed, shares: Shares) -> None:
        options, params = plan.options, plan.params.likeness
        self._least_letters = 0  # if not 0, a hit needs that many runs of letters, or a term
        self._keywords = 0  # if not 0, that many shared terms make a hit
        self._for_keywords = params.related_for_keywords
        if options.min_score is not None:
            self.least = max(options.min_score, _LEAST_SIMILARITY)
            return

        has_title = seed.features["letters"][1].item(0) > 0
        short = seed.brevity * has_title
        size = min(plan.index.parts[0].size / params.small_documents, 1)
        tight = params.related_by_tightness * size * tightness(plan.index) ** 2
        self.least = params.related + (1 - short) * max(tight - params.related, 0)
        self.least += shares.get("encoder", 0) * (params.related_by_encoder - self.least)
        if options.since is not None:
            self.least = max(self.least, params.related_for_alerts)
        if short > 0.5 and "encoder" not in shares:
            self._least_letters = params.least_shared_letters
        if short == 1 and options.since is None:
            features, weights = seed.features["terms"]
            words = np.count_nonzero((features & np.uint32(KIND_BITS) == WORD) & (weights > 0))
            self._keywords = int(words) if words <= params.keywords else 0

    @property
    def lowest(self) -> float:
        """No hit has a lesser similarity."""
        return self._for_keywords if self._keywords else self.least

    def holds(
        self, part: Part, rows: Array, similarities: Array, shared: dict[str, Array]
    ) -> Array:
        related = similarities >= self.least
        if self._least_letters and {"terms", "letters"} <= shared.keys():
            # Of a bare title the letters are all that is known, so few may do.
            is_bare = part.mark("text_words").take(rows) == 0
            related &= is_bare | (shared["terms"] > 0) | (shared["letters"] >= self._least_letters)
        if self._keywords and "terms" in shared:
            related |= (shared["terms"] >= self._keywords) & (similarities >= self._for_keywords)
        return related
