"""The notebook recipe: TF-IDF of 1 to 3 words, k-means, and cosines within the cluster."""

import resource
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import data
from lookalike.text.languages import stop_words_of


def fit(documents, language, k):
    stop_words = "english" if language == "en" else sorted(stop_words_of(language))
    vectorizer = TfidfVectorizer(
        ngram_range=(1, 3), sublinear_tf=True, max_features=5000, stop_words=stop_words
    )
    matrix = vectorizer.fit_transform(
        f"{each.get('title', '')} {each.get('text', '')}" for each in documents
    )
    return matrix, KMeans(k, n_init=1, max_iter=100, random_state=0).fit_predict(matrix)


def method(documents, language, k):
    """For `benchmarks.quality`."""
    matrix, clusters = fit(documents, language, k)
    rows = {document["id"]: row for row, document in enumerate(documents)}
    companies = np.array([each.get("company") or f"none {each['id']}" for each in documents])

    def hits(seed):
        row = rows[seed["id"]]
        others = np.flatnonzero((clusters == clusters[row]) & (companies != companies[row]))
        likeness = matrix[others] @ matrix[row].toarray().ravel()
        return [documents[other]["id"] for other in others[np.argsort(-likeness)[:10]]]

    return hits, clusters


def cost(k=30):
    """Seconds and peak megabytes on the 100,000 ads. Run it in a process of its own."""
    documents = data.documents("ads-100k")
    started = time.perf_counter()
    fit(documents, "en", k)
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
