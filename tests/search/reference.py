"""Scores worked out from the documentation's formulas, with none of the search's code."""

import math

import numpy as np

from lookalike.engine.corpus import Corpus


def similarities(space, documents, seed_id):
    """Of every other document to the seed. Only the encodings come from the model."""
    corpus = Corpus.of(documents, space.analyser)
    encodings = space.encode(corpus)
    seed = [document["id"] for document in documents].index(seed_id)
    params = space.params.likeness
    brevity = 1 / (1 + (int(corpus.marks["text_words"][seed]) / params.half_text_words) ** 2)
    weighted, shares = np.zeros(len(documents)), np.zeros(len(documents))
    for name, (cosines, has) in signal_cosines(encodings, seed).items():
        for_text, for_title = getattr(params, name)
        share = (brevity * for_title + (1 - brevity) * for_text) * has * has[seed]
        weighted += share * cosines
        shares += share
    found = np.minimum(weighted / np.maximum(shares, 1e-9), 1).tolist()
    pairs = zip(documents, found, strict=True)
    return {document["id"]: value for document, value in pairs if document["id"] != seed_id}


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
