"""The tuned numbers of clustering and of describing clusters. They are groups of `Params`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class KMeans:
    """How centres are found, and how many."""

    # One start in a few ends badly; more than three gain nothing.
    starts: int = 3
    # The starts and the elbow use this many points, and at least this many for each centre.
    start_points: int = 6000
    start_points_per_centre: int = 20
    # A start finds k centres too many, within these bounds, and merges them away.
    spare_centres: tuple[int, int] = (10, 50)
    # k-means++ takes the best of this many draws for each centre; more only cost time.
    draws: int = 3
    # The fine clustering is merged and refined afterwards, so it need not settle.
    fine_rounds: int = 10
    # The elbow's curve runs to this many times √documents, within these bounds.
    elbow_reach: float = 1.3
    elbow_range: tuple[int, int] = (30, 160)
    # Under this size the elbow is too faint, and k is the number of communities.
    elbow_documents: int = 50
    # Under this size, too, if the likeness between them is under this share of that within.
    community_documents: int = 500
    community_overlap: float = 0.15
    # A pair counts for a community if it is (points / 24) ^ 0.2 times as alike as the average
    # pair, and a little more: the more points, the smaller the share that one trade holds.
    community_points: int = 24
    community_power: float = 0.2
    community_margin: float = 0.005


@dataclass(frozen=True)
class Clustering:
    """How clusters follow on from those of the last fit."""

    kmeans: KMeans = KMeans()
    # Centres are learnt from this many documents; more changes little.
    sample_documents: int = 30_000
    # Under this size, good clusters matter more than lasting ones.
    lasting_documents: int = 50
    # With this share of the documents new or gone, the old clusters are a poor start.
    restart_change: float = 0.3
    # After this share of change, an automatic k is chosen again.
    elbow_change: float = 0.2
    # A k that is set further from the old one is clustered afresh.
    largest_k_step: int = 2
    # Of the documents, the most that a small change sends to another cluster.
    moving_share: float = 0.025
    # Centres that start from the old clusters have not far to go.
    evolving_rounds: int = 10
    # A split must lower the summed inertia by this much, or it only parts equal documents.
    least_split_gain: float = 1e-3
    # A document alone in its cluster joins another that it resembles at least this much.
    loner_likeness: float = 0.02
    # The median document's membership of its own cluster, which leaves room for a second trade.
    typical_membership: float = 0.9
