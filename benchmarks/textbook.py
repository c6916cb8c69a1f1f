"""The textbook recipe: TF-IDF of 1 to 3 words, k-means, and cosines within the cluster."""

import resource
import time

from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks import data
from lookalike.text.languages import stop_words_of


def stop_words(language):
    return "english" if language == "en" else sorted(stop_words_of(language))


def text_of(document):
    return f"{document.get('title', '')} {document.get('text', '')}"


def fit(documents, language, k):
    vectorizer = TfidfVectorizer(
        ngram_range=(1, 3), sublinear_tf=True, max_features=5000, stop_words=stop_words(language)
    )
    matrix = vectorizer.fit_transform(map(text_of, documents))
    return matrix, KMeans(k, n_init=1, max_iter=100, random_state=0).fit_predict(matrix)


def cost(k=30):
    """Seconds and peak megabytes on the 100,000 ads. Run it in a process of its own."""
    documents = data.documents("ads-100k")
    started = time.perf_counter()
    fit(documents, "en", k)
    return time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
