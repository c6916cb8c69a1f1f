"""LDA topics. tomotopy learns them; a mixture needs only their table of words and numpy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lookalike.analyses.bags import Bags, count_words, document_frequencies, meaningful_words
from lookalike.documents import Document
from lookalike.engine.arrays import Array, Sparse, commonest, find
from lookalike.engine.labels import WeightedTerm
from lookalike.engine.settings import Settings

MOST_TERMS = 10_000
TOP_TERMS = 10
ALPHA = 0.1  # how many uses of each topic a document is granted before its words are seen
RELEVANCE = 0.6  # 1 ranks a topic's words by probability, 0 by how much they belong to it alone

# Gibbs sampling costs words × sweeps. Little text can afford, and needs, more sweeps.
TEACHING_WORDS = 1_000_000
_SWEEPS = (150, 1000)
_SWEEPS_PER_REPORT = 25
_MIXING_ROUNDS = 25
_MIXING_CELLS = (
    200_000  # words × topics that are worked on at once, to stay in the processor's cache
)


@dataclass(frozen=True)
class Topics:
    terms: Array  # sorted
    probabilities: Array  # terms × topics; each column sums to 1
    shares: Array  # of all the words, falling
    top_terms: list[list[WeightedTerm]]

    def mixtures(self, counts: Sparse) -> Array:
        """A row that sums to 1 for each row of counts of `terms`. Without a known word it is even."""
        sizes = np.diff(counts.indptr)
        k = len(self.shares)
        mixed = np.full((len(sizes), k), 1 / k, np.float32)
        order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        while len(order):
            # Documents of like length are padded to the longest of them.
            steps = np.arange(sizes[order[0]])
            rows, order = np.split(order, [max(_MIXING_CELLS // (len(steps) * k), 1)])
            real = steps < sizes[rows, None]
            cells = (counts.indptr[rows, None] + steps) * real
            mixed[rows] = _mix(self.probabilities[counts.indices[cells]], counts.data[cells] * real)
        return mixed

    def mixture_of(self, document: Document, settings: Settings) -> Array | None:
        """None if the topics know none of its words."""
        words = count_words(meaningful_words([document], settings), 1)
        places = find(words.terms[words.columns], self.terms)
        known = places >= 0
        if not known.any():
            return None
        return np.asarray(
            _mix(self.probabilities[places[known]][None], words.counts[known][None])[0]
        )


def _mix(probabilities: Array, counts: Array) -> Array:
    """Expectation-maximisation with the topics fixed. Shapes: documents × words × topics, documents × words."""
    mixed = np.ones((len(counts), 1, probabilities.shape[2]), np.float32)
    uses = counts[:, None, :].astype(np.float32)
    by_topic = probabilities.transpose(0, 2, 1)
    for _ in range(_MIXING_ROUNDS):
        mixed = mixed * (uses / (mixed @ by_topic) @ probabilities) + np.float32(ALPHA)
    return np.asarray(mixed[:, 0] / mixed.sum(axis=2))


def topical_words(bags: Bags) -> Bags:
    """Without the rare words, and without those that so many documents use that they would head every topic."""
    documents = bags.counts.shape[0]
    uses = document_frequencies(bags.counts)
    eligible = (uses >= np.clip(documents // 500, 2, 10)) & (uses <= max(documents / 4, 20))
    return bags.with_words(commonest(uses, eligible if eligible.any() else uses > 0, MOST_TERMS))


def usual_topic_count(documents: int) -> int:
    return int(np.clip(round((documents / 2) ** 0.5), 2, 30))


def fit_topics(
    bags: Bags, k: int, seed: int, report: Callable[[float], None] = lambda _: None
) -> Topics:
    """Learn from a random sample of the documents, which must hold at least one word."""
    import tomotopy

    random = np.random.default_rng(seed)
    # tomotopy repeats its results only with one worker.
    sampler = tomotopy.LDAModel(k=k, alpha=ALPHA, seed=int(random.integers(1, 2**31)))
    sampler.optim_interval = 0
    counts, words = bags.counts, 0
    names = np.array([str(column) for column in range(len(bags.terms))], object)
    for row in random.permutation(np.flatnonzero(np.diff(counts.indptr))):
        cells = slice(counts.indptr[row], counts.indptr[row + 1])
        used = np.repeat(names[counts.indices[cells]], counts.data[cells])
        sampler.add_doc(used.tolist())
        if (words := words + len(used)) >= TEACHING_WORDS:
            break
    steps = int(np.clip(_SWEEPS[0] * TEACHING_WORDS / 4 / words, *_SWEEPS)) // _SWEEPS_PER_REPORT
    for step in range(steps):
        sampler.train(_SWEEPS_PER_REPORT, workers=1)
        report((step + 1) / steps)

    sizes = np.array(sampler.get_count_by_topics(), np.float64)
    order = np.argsort(-sizes, kind="stable")
    # A word that the sample lacks is as likely in one topic as in another.
    probabilities = np.full((len(bags.terms), k), 1e-9, np.float32)
    learnt = [sampler.get_topic_word_dist(topic) for topic in order.tolist()]
    probabilities[[int(name) for name in sampler.used_vocabs]] = np.transpose(learnt)
    shares = sizes[order] / sizes.sum()
    return Topics(
        bags.terms, probabilities, shares, _top_terms(probabilities, shares, bags.spellings)
    )


def _top_terms(
    probabilities: Array, shares: Array, spellings: list[str]
) -> list[list[WeightedTerm]]:
    """Chosen by relevance (Sievert and Shirley, 2014); listed by their probability within the topic."""
    relevance = probabilities / (probabilities @ shares)[:, None] ** (1 - RELEVANCE)
    relevance[probabilities < probabilities.max(axis=0) / 100] = 0
    described: list[list[WeightedTerm]] = []
    for weights, scores in zip(probabilities.T, relevance.T, strict=True):
        best = commonest(scores, scores > 0, TOP_TERMS)
        best = best[np.argsort(-weights[best], kind="stable")]
        described.append(
            [{"term": spellings[word], "weight": round(float(weights[word]), 5)} for word in best]
        )
    return described
