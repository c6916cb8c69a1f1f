"""The tuned numbers, by stage. A model is saved with those that it was made with.

They were chosen on the sets that docs/benchmarks.md names. What a user may set is in `settings`.
"""

from dataclasses import dataclass, field

from lookalike.engine.cluster_params import Clustering, Describing, Naming


@dataclass(frozen=True)
class Weighting:
    """How much each term of a document weighs."""

    # Weights and the projection are learnt from this many documents; more changes little.
    sample_documents: int = 15_000
    # These many are read again, to learn which words of titles are names.
    name_documents: int = 6000
    # A word is a name if it is the ad's own place or company in this share of its titles.
    name_share: float = 0.4
    # From this size, a term of a single document is left out of the learnt vocabulary.
    pruning_documents: int = 500
    title_features: int = 15_000
    # The title's block, against 1 for the whole document's.
    title_weight: float = 0.6
    # Two words of a title are also counted singly.
    pair_weight: float = 0.7
    # Names, seniority and conditions keep a little weight, to break ties.
    aside_weight: float = 0.15
    # A title that much of the collection shares has a shorter TF-IDF row, and counts for less.
    full_title_length: float = 9.0
    # How strongly coherence moves a weight, under `weighting` "auto" and "titles".
    coherence_power: float = 0.35
    titles_coherence_power: float = 0.5
    # A word that tells nothing of the title still counts a little.
    coherence_floor: float = 0.001
    # The coherence of a word that this many companies use is halved, as it may be chance.
    coherence_prior_companies: int = 3


@dataclass(frozen=True)
class Employers:
    """How an employer's own words are told from its trade's."""

    # With fewer companies the two cannot be told apart, and each document counts for itself.
    fewest_companies: int = 20
    # This many times √n of a company's n documents shape the automatic clusters.
    clustering_votes: int = 2
    # An employer is large with this many different titles and this share of the documents.
    large_titles: int = 5
    large_share: float = 0.005
    # A word is boilerplate if this much more of a company's documents use it than of others'.
    boilerplate_share: float = 0.5
    # Divided by √documents, since more is asked of a company with few.
    boilerplate_margin: float = 0.7
    # Boilerplate that other companies share to this degree is a trade's words.
    trade_likeness: float = 0.5


@dataclass(frozen=True)
class Projection:
    """How weighted terms become a short vector."""

    dimensions: int = 128
    power_iterations: int = 3
    # The main axes all but miss a term that under this share of the documents use.
    rare_share: float = 1 / 300
    rare_sample_documents: int = 200_000
    # What such a term adds, against about 0.5 for the projected length of a usual document.
    rare_pull: float = 0.16
    # A term that projects to this length needs no pull.
    captured_length: float = 0.25
    # Under this size, clusters are found on fewer axes, and on those that documents share.
    small_documents: int = 500
    small_dimensions: int = 64
    blur_documents: int = 32


@dataclass(frozen=True)
class Refitting:
    """When a fit keeps the last weights and projection, which keeps lists steady."""

    # Under this size each document tells much about the words, and learning them costs little.
    keep_space_documents: int = 200
    # The share of documents that may have been written or deleted since they were learnt.
    keep_space_change: float = 0.1
    # The share of documents that may be new and mostly of unknown words: enough for a cluster.
    keep_space_unknown: float = 0.005


@dataclass(frozen=True)
class Candidates:
    """How much of a large collection a query looks at, in its first round."""

    cell_rows: int = 250
    # Past this many rows, all the numbers of rows and entries below grow by this power of the size.
    usual_rows: int = 100_000
    size_power: float = 0.6
    # Passing rows of the nearest cells.
    scanned_rows: int = 5000
    # Cells are made of words, so an encoder's neighbours lie in this many times more of them.
    scan_for_encoder: int = 4
    # Entries of the postings of the seed's terms and letters, heaviest first.
    postings: int = 18_000
    # Of a row's heaviest features, the share that is entered in the postings.
    posted_share: float = 0.5
    # Of the rows that only the postings give, this many of the likest are given their factors.
    posted_rows: int = 600
    # Rows whose vectors are read.
    shortlist: int = 1050
    # Rows with like vectors also share features that the postings miss, so vectors count for more.
    vector_stress: float = 1.6
    # Rows that are scored in full.
    pool: int = 224
    # Of the pool, this many of the best are safe from rows outside it.
    trusted: int = 64
    # A pool with fewer related rows has reached the end of them. Further rounds trust this share.
    fewest_related: int = 32
    # A row whose rough similarity is under this share of the least that is wanted is passed over.
    least_estimate: float = 0.3
    # Each further round looks this many times as far.
    growth: int = 4


@dataclass(frozen=True)
class Likeness:
    """The signals' shares of the similarity: for a seed with a full text, and for a bare title."""

    vector: tuple[float, float] = (0.3, 0.16)
    terms: tuple[float, float] = (0.42, 0.22)
    letters: tuple[float, float] = (0.28, 0.62)
    # Beside the others, where there is an encoder: it adds little to a whole ad, much to a title.
    encoder: tuple[float, float] = (0.35, 1.8)
    # Unrelated titles are this alike to an encoder, at most.
    related_by_encoder: float = 0.25
    # The mean title is learnt as if the collection had this many more, of every trade.
    usual_titles: int = 280
    # A seed with this many words of text is halfway between the two.
    half_text_words: int = 3
    # A document's heaviest terms and runs of title letters; more are no better.
    top_terms: int = 64
    top_letters: int = 32
    # A long, common word such as "engineer" has many runs, so rare runs need the stress.
    letters_idf_power: float = 1.75
    # What the letters of a name, or of a word for seniority or conditions, count in a title.
    aside_letters: float = 0.45
    # Below this, a document is no hit unless `min_score` says so.
    related: float = 0.1
    # Among a handful of documents, no vector adds to what two share in their own words.
    related_when_tiny: float = 0.05
    tiny_documents: int = 100
    # A large, tight collection asks more: this times its squared tightness. In a small one the
    # vectors are the terms over again, and it does not.
    related_by_tightness: float = 0.38
    small_documents: int = 1000
    # An ad must share one of a search's telling terms, which weigh this share of its heaviest.
    telling_weight: float = 0.5
    # Failing that, it must share all runs of letters but one, within these bounds: "driver" and
    # "driven" share three, "dentist" and "scientist" four of six.
    least_shared_letters: tuple[int, int] = (4, 5)
    # A search of up to this many words finds any document that has them all among its top terms.
    keywords: int = 4
    related_for_keywords: float = 0.02
    # An alert is sent unasked, so more is asked of it.
    related_for_alerts: float = 0.2
    # A neighbour is close, for a summary, with this share of the best one's similarity.
    close_share: float = 0.6
    summary_neighbours: int = 50


@dataclass(frozen=True)
class Preferences:
    """Each strength is the share of its score that the least preferred document loses."""

    # Times how loosely the collection's documents lie around their centres: the noisier two
    # vectors are, the more their sharing a cluster adds.
    cluster: float = 0.75
    # A bare title says little of its cluster, and keeps this share of that strength.
    cluster_for_titles: float = 0.1
    place: float = 0.6
    # Related titles differ far more in similarity than related ads do, so among bare titles the
    # distant keep their share this many times over again.
    place_for_titles: float = 2.2
    # How near a document counts whose place is not known: above the distant, well below the near.
    unknown_place_fit: float = 0.1
    level: float = 0.6
    fresh: float = 0.15
    dislike: float = 0.8
    # How well the next level up or down fits, and a level that is not stated; two apart is 0.
    next_level_fit: float = 0.6
    unknown_level_fit: float = 0.75
    # At this distance, half of the preference for the near is lost.
    distance_km: float = 20.0
    # At this age, half of the preference for the fresh is lost.
    age_days: float = 30.0


@dataclass(frozen=True)
class Taste:
    """How feedback becomes interests."""

    view: float = 1.0
    like: float = 3.0
    apply: float = 5.0
    half_life_days: float = 30.0
    # So that within one visit, too, the latest counts most.
    fade_per_document: float = 0.97
    likes: int = 50
    dislikes: int = 50
    interests: int = 6
    # The newest like's interest has at least this share of the strongest one's claim on the list.
    newest_share: float = 0.4
    # A place counts as the user's with this share of the weight of their main one.
    origin_share: float = 0.3
    # Two likes of one cluster with vectors this alike are one interest.
    same_interest: float = 0.4
    # A pasted text's first line is its title if it is this short, and this like the rest.
    headline_characters: int = 100
    headline_fit: float = 0.2


@dataclass(frozen=True)
class Params:
    weighting: Weighting = Weighting()
    employers: Employers = Employers()
    projection: Projection = Projection()
    clustering: Clustering = field(default_factory=Clustering)
    describing: Describing = field(default_factory=Describing)
    naming: Naming = field(default_factory=Naming)
    refitting: Refitting = Refitting()
    candidates: Candidates = Candidates()
    likeness: Likeness = Likeness()
    preferences: Preferences = Preferences()
    taste: Taste = Taste()
