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


@dataclass(frozen=True)
class TopTerms:
    """Which phrases of titles and texts set a cluster apart."""

    count: int = 10
    # These many documents are read again, shared among the clusters within these bounds.
    documents: int = 1500
    documents_per_cluster: tuple[int, int] = (30, 200)
    # An ad has said what the work is by then.
    characters: int = 2500
    most_words: int = 3
    # How much more a phrase counts in a title, and there again for having several words.
    title_weight: float = 6.0
    title_phrase_weight: float = 2.0
    # The bounds of a word's weight in the model, against that of a typical word.
    worth_range: tuple[float, float] = (0.1, 1.3)
    # A word in a title has at least this worth, since titles are not padded as texts are.
    least_title_worth: float = 0.5
    # "Manager" alone says little.
    vague_weight: float = 0.1
    # Added to both shares before they are compared, so that rare phrases do not lead.
    smoothing: float = 0.03
    # A phrase is a fragment of a longer one that makes up this share of its uses.
    fragment_share: float = 0.55
    fragment_weight: float = 0.01
    # It also gives way to a longer one with this share of its score.
    fuller_score: float = 0.6
    # Enough to leave `count` once the near repeats are gone.
    candidates: int = 60


@dataclass(frozen=True)
class Roles:
    """Which phrases of titles name the work."""

    count: int = 5
    # These many titles are counted, shared among the clusters, and at least this many of each.
    titles: int = 15_000
    titles_per_cluster: int = 200
    characters: int = 200
    # Enough for "director of human resources".
    most_words: int = 4
    # How strongly a phrase must be seen to stand alone in titles.
    alone_power: float = 0.5
    # A phrase is no role if it stands alone under this share as often as the usual role.
    least_alone: float = 0.06
    # What follows a title's first words is mostly a department, a skill or a slogan.
    later_run_weight: float = 0.1
    # Distinctness is a phrase's share of its cluster, against that plus its share elsewhere.
    distinctness_power: float = 0.5
    # A title is the same work as a role if it has a word of it with this distinctness,
    telling_word: float = 0.7
    # or has another role whose ads are this much like the role's own.
    same_work: float = 0.65
    # "Sales manager" says more than "manager" or "sales".
    phrase_weight: float = 1.7
    vague_weight: float = 0.2
    # A role after the first is listed with this share of the first one's score.
    least_score: float = 0.05
    # A role holds this share of its cluster, and two titles unless one makes up that share.
    least_share: float = 0.015
    lone_title_share: float = 0.1
    # A word that ends this share of a cluster's titles is its role,
    head_share: float = 0.5
    # unless another role holds this much of those titles.
    head_role: float = 0.45
    # The head start of a cluster's last roles.
    last_role_weight: float = 1.3
    # If the roles hold under this share of all titles, these are headlines and name no roles.
    least_held: float = 0.15


@dataclass(frozen=True)
class Describing:
    """How a cluster's roles and top terms become its label."""

    top_terms: TopTerms = TopTerms()
    roles: Roles = Roles()
    # What one company alone says counts this much; the more companies, the nearer to 1.
    lone_company_trust: float = 0.2
    # A label takes roles until they hold this share of the titles.
    label_share: float = 0.5
    label_roles: int = 3
    label_characters: int = 60
    # A role joins the label if it is this large against the first, or the cluster is mixed.
    further_role: float = 0.3
    # Of clusters with one label, one keeps it plain if the others have under this much of its role.
    rival_share: float = 0.75
    # A cluster is mixed if under this share of its titles name its first role or a kindred one.
    mixed_share: float = 0.5
    # The last label stays while each of its parts has this share of its successor's score.
    lasting_score: float = 0.7


@dataclass(frozen=True)
class Naming:
    """When a cluster is of the kind of job that a user has named."""

    # A cluster is judged by this many of its documents, and a kind keeps its heaviest terms.
    documents: int = 80
    terms: int = 100
    # The cosine of the kind's terms and the cluster's, so that a mere part of it does not fit.
    least_likeness: float = 0.7
    # This share of the cluster's documents must be like the kind, so that half of it is too few,
    most_members: float = 0.7
    # with this share of the likeness that as many of the kind's own documents have.
    member_likeness: float = 0.7
    # The cluster that has the name is asked for this share of both, so that it does not flicker.
    holder_share: float = 0.85
