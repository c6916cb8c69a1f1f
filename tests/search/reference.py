"""Scores worked out from the documentation's formulas, with none of the search's code."""

import math

import numpy as np

from lookalike.engine.corpus import Corpus


class Encoded:
    """Only the documents' encodings come from the model."""

    def __init__(self, space, documents):
        corpus = Corpus.of(documents, space.analyser)
        self._ids = [document["id"] for document in documents]
        self._text_words = corpus.marks["text_words"].tolist()
        self._encodings = space.encode(corpus)
        self._params = space.params.likeness

    def similarities(self, seed_id):
        """Of every other document."""
        seed, params = self._ids.index(seed_id), self._params
        brevity = round(1 / (1 + (self._text_words[seed] / params.half_text_words) ** 2), 1)
        weighted, shares = np.zeros(len(self._ids)), np.zeros(len(self._ids))
        for name, (cosines, has) in signal_cosines(self._encodings, seed).items():
            for_text, for_title = getattr(params, name)
            share = (brevity * for_title + (1 - brevity) * for_text) * has * has[seed]
            weighted += share * cosines
            shares += share
        found = np.minimum(weighted / np.maximum(shares, 1e-9), 1).tolist()
        return {key: value for key, value in zip(self._ids, found, strict=True) if key != seed_id}


def signal_cosines(encodings, seed):
    found = {}
    for name, vectors in encodings.dense.items():
        cosines = np.maximum(vectors.astype(float) @ vectors[seed].astype(float), 0) / 127**2
        found[name] = cosines, vectors.any(axis=1)
    for name, top in encodings.sparse.items():
        cosines = np.zeros(len(top.weights))
        for feature, weight in zip(top.features[seed], top.weights[seed].tolist(), strict=True):
            cosines += weight * np.where(top.features == feature, top.weights, 0).sum(axis=1)
        found[name] = cosines / 255**2, top.weights.any(axis=1)
    return found


def kilometres(first, second):
    """By the haversine formula."""
    lat1, lon1, lat2, lon2 = map(math.radians, (*first, *second))
    north, east = math.sin((lat2 - lat1) / 2), math.sin((lon2 - lon1) / 2)
    return 2 * 6371 * math.asin(math.sqrt(north**2 + math.cos(lat1) * math.cos(lat2) * east**2))
