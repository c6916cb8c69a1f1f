"""A model's clusters: finding them, and naming them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lookalike.documents import Document
from lookalike.engine import lineage
from lookalike.engine.arrays import Array
from lookalike.engine.corpus import Corpus
from lookalike.engine.employers import balanced_rows
from lookalike.engine.labels import Description, describe
from lookalike.engine.lineage import Inheritance, Lineage
from lookalike.engine.membership import fit_sharpness
from lookalike.engine.settings import Settings
from lookalike.engine.space import Space

Reader = Callable[[list[str]], list[Document]]

LABEL_DOCUMENTS = 3000  # read again to name the clusters
LABEL_DOCUMENTS_PER_CLUSTER = (40, 300)


@dataclass(frozen=True)
class Clusters:
    """Each list has an entry per cluster; a cluster's position in them is not its id."""

    centres: Array  # among the space's `clustering_vectors`
    sharpness: float
    descriptions: list[Description]
    lineage: Lineage


def assign_clusters(
    corpus: Corpus,
    vectors: Array,
    space: Space,
    settings: Settings,
    past: Inheritance | None,
    first_id: int,
) -> tuple[Array, Array, Lineage]:
    """Each row's cluster, the centres, and their ids."""
    training_rows = np.arange(len(corpus))
    if settings.k == "auto" and settings.weighting != "plain":
        training_rows = balanced_rows(corpus, space.params.employers)
    return lineage.cluster(vectors, training_rows, settings.k, past, first_id, space.params.clustering)


def describe_clusters(
    corpus: Corpus, vectors: Array, space: Space, found: tuple[Array, Array, Lineage], read: Reader
) -> Clusters:
    """Always from the documents as they are now, so that no word of a deleted one stays."""
    assigned, centres, ancestry = found
    most = np.clip(LABEL_DOCUMENTS // len(centres), *LABEL_DOCUMENTS_PER_CLUSTER)
    members = [np.flatnonzero(assigned == cluster)[:most] for cluster in range(len(centres))]
    samples = [read([corpus.ids[row].decode() for row in rows.tolist()]) for rows in members]
    sharpness = fit_sharpness(vectors, centres, assigned, space.params.clustering.typical_membership)
    return Clusters(centres, sharpness, describe(samples, space), ancestry)
