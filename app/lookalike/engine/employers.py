"""Evidence about words, counted by company: what one employer repeats is one opinion."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse, turns_of
from lookalike.engine.corpus import Corpus
from lookalike.engine.kmeans import membership_matrix
from lookalike.engine.params import Employers
from lookalike.engine.products import squared_lengths
from lookalike.engine.terms import TermCounts
from lookalike.text.tokens import combine


@dataclass(frozen=True)
class Sample:
    """Documents to learn from, without reposts."""

    words: TermCounts
    companies: Array  # numbered from 0; a document without one has a number to itself
    titles: Array  # hashes

    @classmethod
    def of(cls, corpus: Corpus, most: int, params: Employers) -> Self:
        """The corpus's rows are in random order, so its first rows are a sample."""
        marks = corpus.marks[:most]
        prints = np.ascontiguousarray(marks["fingerprint"]).view(np.uint64).reshape(len(marks), -1)
        # Light edits mostly leave a fingerprint's first bins alone; a short text fills too few.
        filled = np.count_nonzero(np.ascontiguousarray(prints[:, :1]).view(np.uint8), axis=1)
        texts = np.where(filled >= 4, prints[:, 0], prints.sum(axis=1, dtype=np.uint64))
        rows = np.sort(np.unique(combine(marks["job"], texts), return_index=True)[1])
        marks = marks[rows]
        named = marks["company"] != 0
        if len(np.unique(marks["company"][named])) < params.fewest_companies:
            named[:] = False
        companies = np.unique(np.where(named, marks["company"], marks["id"]), return_inverse=True)[
            1
        ]
        return cls(corpus.words.take(rows), companies, marks["job"])

    @property
    def document_weights(self) -> Array:
        """The weight of each document: a company's n documents together weigh √n."""
        return np.asarray(np.bincount(self.companies)[self.companies] ** -0.5, np.float32)

    def by_company(self, rows: Sparse) -> Sparse:
        return membership_matrix(self.companies, self.companies.max() + 1).tocsr() @ rows

    def spread(self, used: Sparse) -> Array:
        """For each feature, the chance that two documents with it are from different companies."""
        uses = used.sum(axis=0).astype(np.float64)
        across = uses**2 - self.by_company(used).power(2).sum(axis=0)
        return np.asarray((across + 1) / (uses**2 - uses + 1))

    def coherence(self, used: Sparse, titles: Sparse, prior_companies: int) -> Array:
        """For each feature, how much more alike its documents' titles are than any two titles.

        The mean cosine over pairs of documents from different companies, without visiting them:
        with `t` a document's unit title vector, they sum to |Σ t|² − Σ over companies of |Σ t|².
        """
        document_weights = self.document_weights
        votes = (sparse.diags_array(document_weights) @ used).tocsr()
        totals = self.by_company(votes)
        pairs = votes.sum(axis=0).astype(np.float64) ** 2 - totals.power(2).sum(axis=0)
        alike = squared_lengths(votes.T.tocsr(), titles) - self._alike_within(votes, titles)
        background = ((document_weights @ titles / document_weights.sum()) ** 2).sum()
        companies = np.bincount(totals.indices, minlength=used.shape[1])
        excess = np.maximum(alike / np.maximum(pairs, 1e-6) - background, 0)
        return np.asarray(excess * (companies > 1) * companies / (companies + prior_companies))

    def _alike_within(self, votes: Sparse, titles: Sparse) -> Array:
        order = np.argsort(self.companies, kind="stable")
        users, companies = votes[order].T.tocsr(), self.companies[order]
        # Cut each feature's row of documents wherever the company changes.
        is_first = np.diff(companies[users.indices], prepend=-1) != 0
        is_first[users.indptr[:-1][np.diff(users.indptr) > 0]] = True
        starts = np.append(np.flatnonzero(is_first), users.nnz)
        runs = sparse.csr_array(
            (users.data, users.indices, starts), shape=(len(starts) - 1, len(order))
        )
        titles = titles[order]
        each_title = sparse.eye_array(len(order), format="csr")
        # This is right for a run of one, as most are.
        squares = runs.power(2) @ squared_lengths(each_title, titles)
        longer = np.flatnonzero(np.diff(starts) > 1)
        squares[longer] = squared_lengths(runs[longer], titles)
        return np.bincount(
            np.searchsorted(users.indptr, starts[:-1], "right") - 1, squares, votes.shape[1]
        )

    def boilerplate(self, rows: Sparse, names_work: Array, params: Employers) -> Sparse:
        """A row for each large employer: its mean weights for the features that are its habit.

        An employer is left out if its habits are a trade's words: if other companies share them,
        or if one of them is a title term that `names_work`.
        """
        sizes = np.bincount(self.companies)
        jobs = np.unique(combine(self.companies.astype(np.uint64), self.titles), return_index=True)[
            1
        ]
        varied = np.bincount(self.companies[jobs]) >= params.large_titles
        large = np.flatnonzero(varied & (sizes >= params.large_share * len(self.companies)))
        used = rows.sign()
        own = self.by_company(used)[large].tocoo()
        size = sizes[large][own.row]
        elsewhere = (used.sum(axis=0)[own.col] - own.data) / (len(self.companies) - size)
        margin = params.boilerplate_margin / np.sqrt(size)
        is_habit = own.data / size - elsewhere > params.boilerplate_share + margin
        own.data = is_habit.astype(np.float32)
        means = sparse.diags_array(1 / sizes.astype(np.float32)) @ self.by_company(rows)
        habits = means[large].multiply(own).tocsr()
        # The likest company is the employer itself; the second may be it under another name.
        likest = np.sort((habits @ means.T).toarray())[:, -3:]
        return habits[
            (likest[:, 0] < params.trade_likeness * likest[:, -1]) & (habits @ names_work == 0)
        ]


def balanced_rows(corpus: Corpus, params: Employers) -> Array:
    """Every row, but of a company's n only a multiple of √n: its size earns it no cluster."""
    companies = corpus.marks["company"]
    named, numbers, sizes = np.unique(companies, return_inverse=True, return_counts=True)
    if np.count_nonzero(named) < params.fewest_companies:
        return np.arange(len(corpus))
    return np.flatnonzero(
        (companies == 0) | (turns_of(numbers) < params.clustering_votes * np.sqrt(sizes[numbers]))
    )
