"""A model's clusters: finding them, and describing them."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lookalike.documents import Document
from lookalike.engine import kmeans, lineage
from lookalike.engine.arrays import Array, turns_of
from lookalike.engine.corpus import Corpus
from lookalike.engine.employers import balanced_rows
from lookalike.engine.labels import Description, Evidence, describe
from lookalike.engine.lineage import Inheritance, Lineage, Partition
from lookalike.engine.membership import fit_sharpness
from lookalike.engine.phrases import Phrase
from lookalike.engine.roles import MainRoles, find_roles
from lookalike.engine.settings import Settings
from lookalike.engine.space import Space
from lookalike.engine.top_terms import find_top_terms
from lookalike.engine.votes import Votes

Reader = Callable[[list[str]], list[Document]]


@dataclass(frozen=True)
class Clusters:
    """Each list has an entry per cluster; a cluster's position in them is not its id."""

    centres: Array  # among the space's `clustering_vectors`
    sharpness: float
    descriptions: list[Description]
    lineage: Lineage

    def by_id(self) -> dict[int, Description]:
        return dict(zip(self.lineage.ids.tolist(), self.descriptions, strict=True))


def assign_clusters(
    corpus: Corpus,
    vectors: Array,
    space: Space,
    settings: Settings,
    past: Inheritance | None,
    first_id: int,
) -> Partition:
    params = space.params
    training_rows = np.arange(len(corpus))
    if settings.k == "auto" and settings.weighting != "plain":
        training_rows = balanced_rows(corpus, params.employers)
    return lineage.cluster(vectors, training_rows, settings.k, past, first_id, params.clustering)


def nearest_clusters(vectors: Array, space: Space, clusters: Clusters) -> Array:
    """The position of the cluster that each later document joins."""
    return kmeans.nearest(space.clustering_vectors(vectors), clusters.centres)


def telling_rows(assignments: Array, closing_times: Array, space: Space) -> Array:
    """Of many rows in random order, the few that `describe_clusters` would look at."""
    params = space.params.describing
    most = max(
        params.roles.titles // (assignments.max() + 1),
        params.roles.titles_per_cluster,
        *params.top_terms.documents_per_cluster,
    )
    is_open = closing_times > time.time()
    return np.flatnonzero(turns_of((2 * assignments + is_open).astype(np.int16)) < most)


def describe_clusters(
    corpus: Corpus,
    vectors: Array,
    space: Space,
    partition: Partition,
    read: Reader,
    previous: Clusters | None,
) -> Clusters:
    """Always from the documents as they are now, so that no word of a deleted one stays.

    Closed documents speak only for a cluster that has no others. The rows are in random order.
    """
    assignments, centres, ancestry = partition
    is_open = corpus.marks["closes_at"] > time.time()
    has_open = np.bincount(assignments, is_open) > 0
    speaks = is_open | ~has_open[assignments]
    members = [np.flatnonzero(speaks & (assignments == each)) for each in range(len(centres))]

    before = previous.by_id() if previous else {}
    last = [before.get(cluster_id) for cluster_id in ancestry.ids.tolist()]
    last_labels = [each["label"] if each else None for each in last]
    last_roles = [[role["role"] for role in each["roles"]] if each else [] for each in last]
    roles = _roles(corpus, vectors, members, last_roles, space)
    top_terms = _top_terms(corpus, members, space, read)
    evidence = list(map(Evidence, roles, top_terms, (~has_open).tolist(), last_labels))
    descriptions = describe(evidence, space.params.describing)

    typical = space.params.clustering.typical_membership
    sharpness = fit_sharpness(vectors, centres, assignments, typical)
    return Clusters(centres, sharpness, descriptions, ancestry)


def _roles(
    corpus: Corpus, vectors: Array, members: list[Array], last_roles: list[list[str]], space: Space
) -> list[MainRoles]:
    params = space.params.describing
    most = params.roles.titles
    if sum(map(len, members)) > most:
        most = max(most // len(members), params.roles.titles_per_cluster)
    votes = Votes(corpus.marks, [rows[:most] for rows in members], params.lone_company_trust)
    titles = [corpus.titles[row].decode() for row in votes.rows.tolist()]
    return find_roles(titles, vectors[votes.rows], votes, last_roles, space)


def _top_terms(
    corpus: Corpus, members: list[Array], space: Space, read: Reader
) -> list[list[Phrase]]:
    params = space.params.describing
    share = params.top_terms.documents // len(members)
    most = np.clip(share, *params.top_terms.documents_per_cluster)
    votes = Votes(corpus.marks, [rows[:most] for rows in members], params.lone_company_trust)
    ids = [corpus.ids[row].decode() for row in votes.rows.tolist()]
    stored = {document["id"]: document for document in read(ids)}
    documents = [stored.get(key, {"id": key}) for key in ids]  # One may have gone meanwhile.
    languages = [corpus.facts["language"].at(row) for row in votes.rows.tolist()]
    return find_top_terms(documents, languages, votes, space)
