"""Latent Dirichlet allocation, by collapsed variational Bayes (CVB0; Asuncion et al., 2009).

It keeps a share of each topic where Gibbs sampling draws one, and so settles in fewer sweeps.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from lookalike.analyses.params import LDA
from lookalike.compiled import compiled
from lookalike.engine.arrays import Array, Sparse, commonest
from lookalike.engine.terms import TermCounts

Report = Callable[[float], None]

# This many words × topics are worked on at once, to stay in the processor's cache.
_MIXING_CELLS = 200_000


@dataclass(frozen=True)
class TopicModel:
    terms: Array  # sorted
    probabilities: Array  # terms × topics; each column sums to 1
    shares: Array  # of all the words, falling

    @classmethod
    def fit(
        cls,
        words: TermCounts,
        k: int,
        seed: int,
        report: Report = lambda _: None,
        sweeps: int = LDA.sweeps,
    ) -> Self:
        """Learn from a random sample of the documents, which must hold at least one word."""
        random = np.random.default_rng(seed)
        shuffled = words.matrix[random.permutation(np.flatnonzero(np.diff(words.row_starts)))]
        enough = np.searchsorted(np.cumsum(shuffled.sum(axis=1)), LDA.sample_words)
        sample = shuffled[: enough + 1]

        starts = int(np.clip(LDA.start_budget // sample.sum(), 1, LDA.most_starts))
        progress = iter(np.linspace(0, 1, starts * sweeps + 1)[1:].tolist())
        tries = (
            _learn(sample, k, sweeps, random, lambda: report(next(progress))) for _ in range(starts)
        )
        _, by_word = max(tries, key=lambda tried: _log_likelihood(*tried))
        by_word = by_word[:, np.argsort(-by_word.sum(axis=0), kind="stable")]
        probabilities = (by_word + LDA.beta) / (by_word + LDA.beta).sum(axis=0)
        shares = by_word.sum(axis=0) / by_word.sum()
        return cls(words.terms, probabilities.astype(np.float32), shares)

    def mixtures(self, counts: Sparse) -> Array:
        """A row that sums to 1 for each row of counts of `terms`. Without a word it is even."""
        sizes = np.diff(counts.indptr)
        k = len(self.shares)
        mixed = np.full((len(sizes), k), 1 / k, np.float32)
        waiting = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        while len(waiting):
            # Documents of like length are padded to the longest of them.
            steps = np.arange(sizes[waiting[0]])
            batch_size = max(_MIXING_CELLS // (len(steps) * k), 1)
            rows, waiting = np.split(waiting, [batch_size])
            is_real = steps < sizes[rows, None]
            cells = (counts.indptr[rows, None] + steps) * is_real
            probabilities = self.probabilities[counts.indices[cells]]
            mixed[rows] = _mix(probabilities, counts.data[cells] * is_real)
        return mixed

    def top_columns(self) -> list[Array]:
        """Each topic's terms: chosen by relevance (Sievert and Shirley, 2014), likeliest first."""
        overall = self.probabilities @ self.shares
        relevance = self.probabilities / overall[:, None] ** (1 - LDA.relevance)
        relevance[self.probabilities < self.probabilities.max(axis=0) / 100] = 0
        chosen = []
        for weights, scores in zip(self.probabilities.T, relevance.T, strict=True):
            best = commonest(scores, scores > 0, LDA.top_terms)
            chosen.append(best[np.argsort(-weights[best], kind="stable")])
        return chosen


def usual_topic_count(documents: int) -> int:
    return int(np.clip(round((documents / 2) ** 0.5), 2, LDA.most_topics))


def _learn(
    sample: Sparse, k: int, sweeps: int, random: np.random.Generator, on_sweep: Callable[[], None]
) -> tuple[Array, Array]:
    """The uses of each topic by each document, and by each word."""
    # With the same types each time, the loop is compiled once.
    row_starts, columns = sample.indptr.astype(np.uint32), sample.indices.astype(np.uint32)
    counts = sample.data.astype(np.float32)
    # A cell is one word of one document. Each starts wholly in a random topic.
    beliefs = np.eye(k, dtype=np.float32)[random.integers(k, size=len(counts))]
    cells = np.arange(len(counts) + 1)
    by_document = sparse.csr_array((counts, cells[:-1], row_starts)) @ beliefs
    by_word = sparse.csc_array((counts, columns, cells), (sample.shape[1], len(counts))) @ beliefs

    alpha = np.float32(LDA.alpha)
    betas = np.geomspace(LDA.first_beta, LDA.beta, round(LDA.cooling_share * sweeps))
    for sweep in range(sweeps):
        beta = np.float32(betas[sweep] if sweep < len(betas) else LDA.beta)
        sizes = by_document.sum(axis=0) + beta * len(by_word)
        _sweep(row_starts, columns, counts, beliefs, by_document, by_word, sizes, alpha, beta)
        on_sweep()
    # Rounding may leave a little less than nothing.
    return np.maximum(by_document, 0, dtype=float), np.maximum(by_word, 0, dtype=float)


def _log_likelihood(by_document: Array, by_word: Array) -> float:
    """Of these uses, but for terms that are the same for any topics."""
    from scipy.special import gammaln

    words = gammaln(by_word + LDA.beta).sum() - gammaln((by_word + LDA.beta).sum(axis=0)).sum()
    return float(words + gammaln(by_document + LDA.alpha).sum())


@partial(compiled, fastmath=True)
def _sweep(
    row_starts: Array,
    columns: Array,
    counts: Array,
    beliefs: Array,
    by_document: Array,
    by_word: Array,
    sizes: Array,
    alpha: np.float32,
    beta: np.float32,
) -> None:
    """Renews each cell's shares of the topics from all other uses, and keeps their sums right.

    share ∝ (the document's uses of the topic + alpha) × (the word's + beta) / the topic's size
    """
    odds, zero = np.empty_like(sizes), np.float32(0)
    for row in range(len(by_document)):
        for cell in range(row_starts[row], row_starts[row + 1]):
            word, count, total = columns[cell], counts[cell], zero
            for topic in range(len(sizes)):
                in_document = max(by_document[row, topic] - beliefs[cell, topic], zero) + alpha
                in_word = max(by_word[word, topic] - beliefs[cell, topic], zero) + beta
                odds[topic] = in_document * in_word / sizes[topic]
                total += odds[topic]
            for topic in range(len(sizes)):
                change = odds[topic] / total - beliefs[cell, topic]
                beliefs[cell, topic] += change
                by_document[row, topic] += count * change
                by_word[word, topic] += count * change


def _mix(probabilities: Array, counts: Array) -> Array:
    """Expectation-maximisation with the topics fixed.

    `probabilities` is documents × words × topics, and `counts` documents × words.
    """
    mixed = np.ones((len(counts), 1, probabilities.shape[2]), np.float32)
    uses = counts[:, None, :].astype(np.float32)
    by_topic = probabilities.transpose(0, 2, 1)
    for _ in range(LDA.mixing_rounds):
        surprise = uses / (mixed @ by_topic)
        mixed = mixed * (surprise @ probabilities) + np.float32(LDA.alpha)
    return np.asarray(mixed[:, 0] / mixed.sum(axis=2))
