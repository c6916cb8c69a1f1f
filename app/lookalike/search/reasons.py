"""Terms in the spelling of real documents: a document's own, and those that two share."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from lookalike.documents import Document
from lookalike.engine.arrays import Array, find
from lookalike.engine.corpus import tokenise
from lookalike.engine.model import Model
from lookalike.text.tokens import WORD, ngrams, with_kind


def weighted_terms(model: Model, features: Array, weights: Array) -> dict[int, float]:
    """Heaviest first. A word of the title counts towards the same word of the text."""
    used = weights > 0
    totals: dict[int, float] = {}
    terms = with_kind(model.space.weights.terms.take(features[used]), WORD)
    for term, weight in zip(terms.tolist(), weights[used].tolist(), strict=True):
        totals[term] = totals.get(term, 0) + weight
    return dict(sorted(totals.items(), key=lambda pair: -pair[1]))


def spell(model: Model, terms: Iterable[int], documents: Sequence[Document]) -> dict[int, str]:
    """How the documents most often write each term. Pairs of title words have no spelling here."""
    wanted = np.unique(np.fromiter(terms, np.uint64))
    tokens = tokenise(documents, model.settings)
    kept = tokens.kinds == WORD
    words, spellings = tokens.words[kept].tolist(), tokens.spellings
    uses: Counter[tuple[int, str]] = Counter()
    for size in range(1, model.settings.ngram_range[1] + 1):
        hashes, starts = ngrams(tokens.terms[kept], tokens.texts[kept], size)
        hashes = with_kind(hashes, WORD)
        found = find(hashes, wanted) >= 0
        for term, start in zip(hashes[found].tolist(), starts[found].tolist(), strict=True):
            uses[term, " ".join([spellings[word] for word in words[start : start + size]])] += 1
    return dict(pair for pair, _ in reversed(uses.most_common()))
