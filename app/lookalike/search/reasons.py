"""Why a hit is where it is: its factors, and its terms in the spelling of real documents."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from lookalike.documents import Document
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, find
from lookalike.engine.encodings import WEIGHT_UNIT
from lookalike.engine.signals import term_features
from lookalike.search.hits import Hit
from lookalike.search.index import Index
from lookalike.search.plan import Plan
from lookalike.search.scoring import Scorer
from lookalike.search.seeds import Seed
from lookalike.search.selection import Picks
from lookalike.text.tokens import KIND_BITS, WORD, ngrams, with_kind

SHARED_TERMS = 8
_SPELT_CHARACTERS = 1_000_000  # of all the documents together


def explain(plan: Plan, hits: Sequence[Hit], picks: Picks, documents: Sequence[Document]) -> None:
    """Fills in the hits' factors and shared terms. These are spelt as in `documents`."""
    index = plan.index
    shared = []
    for hit, score, scorer in zip(hits, picks.found["score"].tolist(), picks.scorers, strict=True):
        row = hit.row
        hit.factors = {} if scorer is None else _factors(scorer, row, hit.score / max(score, 1e-6))
        is_told = scorer is not None and plan.access.reads_words(index)
        shared.append(_shared_terms(Seed.at(index, row), scorer.seed) if scorer and is_told else {})
    spellings = spell(index.model.space.analyser, set[int]().union(*shared), documents)
    for hit, terms in zip(hits, shared, strict=True):
        hit.shared_terms = [spellings[term] for term in terms if term in spellings][:SHARED_TERMS]


def own_terms(index: Index, row: int, document: Document) -> dict[str, float]:
    """A document's top terms, with weights from 0 to 1."""
    features, weights = Seed.at(index, row).features["terms"]
    squares = _by_word(features, (weights / WEIGHT_UNIT) ** 2)
    spellings = spell(index.model.space.analyser, squares, [document])
    spelt = [term for term in squares if term in spellings]
    return {spellings[term]: round(min(squares[term] ** 0.5, 1), 4) for term in spelt}


def spell(
    analyser: Analyser, words: Iterable[int], documents: Sequence[Document]
) -> dict[int, str]:
    """How the documents most often write each word's feature. Title pairs have no spelling here."""
    wanted = np.unique(np.fromiter(words, np.uint32))
    most = _SPELT_CHARACTERS // max(len(documents), 1)
    openings = [each | {"text": (each.get("text") or "")[:most]} for each in documents]
    tokens = analyser.tokenise(openings).together
    tokens = tokens.take(np.flatnonzero(tokens.kinds == WORD))
    positions, spellings = tokens.words.tolist(), tokens.spellings
    uses: Counter[tuple[int, str]] = Counter()
    for size in range(1, analyser.ngram_range[1] + 1):
        hashes, starts = ngrams(tokens.terms, tokens.texts, size)
        features = term_features(with_kind(hashes, WORD))
        found = find(features, wanted) >= 0
        for feature, start in zip(features[found].tolist(), starts[found].tolist(), strict=True):
            phrase = " ".join([spellings[word] for word in positions[start : start + size]])
            uses[feature, phrase] += 1
    return dict(pair for pair, _ in reversed(uses.most_common()))


def _factors(scorer: Scorer, row: int, turn: float) -> dict[str, float]:
    """`turn` is what a hit lost by waiting: for its company's cap, or for another interest."""
    plan = scorer.plan
    part, row = plan.index.locate(row)
    number = plan.index.parts.index(part)
    classes = plan.tables[number].classes[row]
    factors = {
        preference.name: table.item(own)
        for preference, table, own in zip(
            plan.preferences, scorer.tables[number], classes, strict=False
        )
        if plan.access.allows(preference.field)
    }
    if scorer.dislikes:
        factors["dislike"] = scorer.dislike_factors(part, np.array([row], np.uint32)).item()
    rounded = {name: round(factor, 4) for name, factor in (factors | {"turn": turn}).items()}
    return {name: factor for name, factor in rounded.items() if factor != 1}


def _shared_terms(hit: Seed, seed: Seed) -> dict[int, float]:
    (features, weights), (seed_features, seed_weights) = (
        hit.features["terms"],
        seed.features["terms"],
    )
    shared, own, other = np.intersect1d(features, seed_features, return_indices=True)
    return _by_word(shared, weights[own].astype(float) * seed_weights[other])


def _by_word(features: Array, weights: Array) -> dict[int, float]:
    """Heaviest first. A word of the title counts towards the same word of the text."""
    totals: dict[int, float] = {}
    for feature, weight in zip(features.tolist(), weights.tolist(), strict=True):
        if weight:
            word = feature & ~int(KIND_BITS)
            totals[word] = totals.get(word, 0) + weight
    return dict(sorted(totals.items(), key=lambda pair: -pair[1]))
