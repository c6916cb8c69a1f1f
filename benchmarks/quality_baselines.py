"""The methods that `benchmarks.quality --baselines` adds."""

from functools import cache, partial

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks import data, opensearch, textbook
from lookalike.evaluate.metrics import LIST_LENGTH
from tests.support import ok

HYBRID_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def methods(stack):
    """By name. OpenSearch starts when it is first needed, and stops with the stack."""
    client = cache(lambda: stack.enter_context(opensearch.opensearch())[0])
    return {
        "OpenSearch": partial(OpenSearch, client, False),
        "OpenSearch tuned": partial(OpenSearch, client, True),
        "Notebook": Notebook,
        "Hybrid": Hybrid,
        "Textbook": Textbook,
    }


class OpenSearch:
    def __init__(self, client, tuned, documents, language, k=None):
        self._client, self._tuned = client(), tuned
        ok(self._client.delete("/ads?ignore_unavailable=true"))
        opensearch.create(self._client, "ads", language)
        keyed = [each | {"company": data.company_of(each)} for each in documents]
        opensearch.load(self._client, "ads", opensearch.bulks(keyed))

    def similar(self, seed):
        like = opensearch.more_like_this(seed["id"], self._tuned)
        own_company = {"term": {"company": data.company_of(seed)}}
        return self._ids({"bool": {"must": like, "must_not": own_company}})

    def search(self, text):
        return self._ids({"match": {"title": text}})

    def _ids(self, query):
        reply = ok(self._client.post("/ads/_search", json={"query": query, "_source": False}))
        return [hit["_id"] for hit in reply["hits"]["hits"]]


class Cosines:
    """A method that scores every document."""

    def __init__(self, documents):
        self.ids = [each["id"] for each in documents]
        self.rows = {key: row for row, key in enumerate(self.ids)}
        self._companies = np.unique(list(map(data.company_of, documents)), return_inverse=True)[1]

    def similar(self, seed):
        row = self.rows[seed["id"]]
        is_other = self._companies != self._companies[row]
        return self._best(np.where(is_other, self.to_row(row), -np.inf))

    def search(self, text):
        return self._best(self.to_text(text))

    def _best(self, scores):
        best = np.argsort(-scores, kind="stable")[:LIST_LENGTH]
        return [self.ids[row] for row in best if scores[row] > -np.inf]


class Notebook(Cosines):
    """For ads, TF-IDF of title and text beside the title's own. For titles, of their letters."""

    def __init__(self, documents, language):
        super().__init__(documents)
        self.titles = [each.get("title", "") for each in documents]
        self.has_texts = any(each.get("text") for each in documents)
        if self.has_texts:
            words = TfidfVectorizer(sublinear_tf=True, stop_words=textbook.stop_words(language))
            whole = words.fit_transform(map(textbook.text_of, documents))
            blocks = [whole, 0.7 * words.fit_transform(self.titles)]
            self._matrix = normalize(sparse.hstack(blocks, format="csr"))
        else:
            runs = (1, 2) if language == "zh" else (3, 4)  # A Chinese word has about two letters.
            self._letters = TfidfVectorizer(analyzer="char_wb", ngram_range=runs)
            self._matrix = self._letters.fit_transform(self.titles)

    def to_row(self, row):
        return self._matrix @ self._matrix[row].toarray().ravel()

    def to_text(self, text):
        return self._matrix @ self._letters.transform([text]).toarray().ravel()


class Hybrid(Notebook):
    """The notebook, mixed with the centred vectors that a pretrained model gives the titles."""

    def __init__(self, documents, language):
        super().__init__(documents, language)
        distinct, positions = np.unique(self.titles, return_inverse=True)
        vectors = encode(distinct.tolist())[positions]
        self._centre = vectors.mean(axis=0)
        self._vectors = normalize(vectors - self._centre)
        self._share = 0.3 if self.has_texts else 0.7

    def to_row(self, row):
        return self._mixed(super().to_row(row), self._vectors[row])

    def to_text(self, text):
        return self._mixed(super().to_text(text), normalize(encode([text]) - self._centre)[0])

    def _mixed(self, cosines, vector):
        return (1 - self._share) * cosines + self._share * (self._vectors @ vector)


class Textbook(Cosines):
    def __init__(self, documents, language, k):
        super().__init__(documents)
        self._matrix, self._clusters = textbook.fit(documents, language, k)

    def to_row(self, row):
        cosines = self._matrix @ self._matrix[row].toarray().ravel()
        return np.where(self._clusters == self._clusters[row], cosines, -np.inf)

    def cluster_of(self, document_id):
        return self._clusters[self.rows[document_id]]


def encode(titles):
    """In lower case, since the model splits a word in capitals into meaningless pieces."""
    return _model().encode([title.lower() for title in titles], normalize_embeddings=True)


@cache
def _model():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(HYBRID_MODEL, device="cpu")
