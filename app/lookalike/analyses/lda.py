"""Latent Dirichlet allocation. tomotopy learns it; a mixture needs only its table of words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.analyses.params import LDA
from lookalike.engine.arrays import Array, Sparse, commonest
from lookalike.engine.terms import TermCounts

Report = Callable[[float], None]

_SWEEPS_PER_REPORT = 25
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
        sweeps: int | None = None,
    ) -> Self:
        """Learn from a random sample of the documents, which must hold at least one word."""
        import tomotopy

        random = np.random.default_rng(seed)
        sampler = tomotopy.LDAModel(k=k, alpha=LDA.alpha, seed=int(random.integers(1, 2**31)))
        sampler.optim_interval = 0
        names = np.array([str(column) for column in range(len(words.terms))], object)
        sampled = 0
        for row in random.permutation(np.flatnonzero(np.diff(words.row_starts))):
            cells = slice(words.row_starts[row], words.row_starts[row + 1])
            used = np.repeat(names[words.columns[cells]], words.counts[cells])
            sampler.add_doc(used.tolist())
            sampled += len(used)
            if sampled >= LDA.sample_words:
                break

        sweeps = sweeps or int(np.clip(LDA.sweep_budget / sampled, *LDA.sweeps))
        steps = sweeps // _SWEEPS_PER_REPORT
        for step in range(steps):
            # tomotopy repeats its results only with one worker.
            sampler.train(_SWEEPS_PER_REPORT, workers=1)
            report((step + 1) / steps)

        sizes = np.array(sampler.get_count_by_topics(), np.float64)
        order = np.argsort(-sizes, kind="stable")
        # A word that the sample lacks is as likely in one topic as in another.
        probabilities = np.full((len(words.terms), k), 1e-9, np.float32)
        learnt = [sampler.get_topic_word_dist(topic) for topic in order.tolist()]
        probabilities[[int(name) for name in sampler.used_vocabs]] = np.transpose(learnt)
        return cls(words.terms, probabilities, sizes[order] / sizes.sum())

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
