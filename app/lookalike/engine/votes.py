"""How much of each cluster uses a phrase, counted by company."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from lookalike.engine.arrays import Array, Sparse
from lookalike.engine.kmeans import membership_matrix
from lookalike.text.tokens import combine


class Votes:
    """In a cluster, a company's n documents weigh √n, and what few companies say counts less."""

    def __init__(self, marks: Array, samples: Sequence[Array], lone_company_trust: float) -> None:
        """`samples` has some rows of each cluster. Documents are numbered through them."""
        self.rows = np.concatenate(samples)
        self.clusters = np.repeat(np.arange(len(samples)), list(map(len, samples)))
        companies, ids = marks["company"][self.rows], marks["id"][self.rows]
        keys = combine(self.clusters.astype(np.uint64), np.where(companies, companies, ids))
        _, firsts, voters = np.unique(keys, return_index=True, return_inverse=True)
        self._doubt = 1 - lone_company_trust
        self._by_voter = membership_matrix(voters, len(firsts)).tocsr()
        self._by_cluster = membership_matrix(self.clusters[firsts], len(samples)).tocsr()

        roots = np.sqrt(np.bincount(voters))
        totals = self._by_cluster @ roots
        self._voter_weights = 1 / (roots * totals[self.clusters[firsts]])
        self.weights = self._voter_weights[voters]  # of the documents; 1 for each cluster

    def shares(self, presence: Sparse) -> Sparse:
        """From documents × phrases, the share of each cluster that uses each phrase."""
        uses = self._by_voter @ presence
        votes = self._by_cluster @ sparse.diags_array(self._voter_weights) @ uses
        trust = self._by_cluster @ uses.sign()
        trust.data = 1 - self._doubt / trust.data
        return votes.multiply(trust)


def shares_elsewhere(shares: Sparse) -> Array:
    """For each entry of clusters × phrases in COO form, the mean share in the other clusters."""
    totals = shares.sum(axis=0)[shares.col]
    return np.asarray((totals - shares.data) / max(shares.shape[0] - 1, 1))
