"""Readable names for clusters: the phrases that set each apart."""

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from app.documents import Document
from app.model.arrays import find
from app.model.corpus import tokenise
from app.model.settings import Settings
from app.model.weights import Weights
from app.text.tokens import WORD

TOP_TERMS = 10
UNNAMED = "other"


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
    descriptions: list[Description] = []
    for sample in samples:
        tokens = tokenise(sample, settings)
        terms = tokens.terms[tokens.kinds == WORD]
        features = find(terms, weights.terms)
        uses = Counter(features[features >= 0].tolist())
        best = sorted(uses, key=lambda feature: -np.sqrt(uses[feature]) * weights.scales[feature])[:TOP_TERMS]
        spellings = tokens.commonest_spellings()
        top: list[WeightedTerm] = [
            {"term": spellings[int(weights.terms[feature])], "weight": round(1 - rank / TOP_TERMS, 4)}
            for rank, feature in enumerate(best)
        ]
        descriptions.append({"label": top[0]["term"] if top else UNNAMED, "top_terms": top})
    return descriptions
