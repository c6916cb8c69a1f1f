"""A group analysis from end to end, after Johnson and Kim, "Clustering of Cities by Craigslist Posts" (2012)."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

from lookalike.analyses import layout
from lookalike.analyses.groups import clustering, consensus, results
from lookalike.analyses.groups.clustering import Partition
from lookalike.analyses.groups.options import FEWEST_TARGETS, GroupOptions
from lookalike.analyses.groups.posts import Reader, read_posts
from lookalike.analyses.groups.prediction import predict
from lookalike.analyses.groups.profiles import Profiles, build_profiles
from lookalike.analyses.groups.selection import Selection, group_key, select
from lookalike.analyses.groups.traits import Describer
from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.engine.settings import Settings

Progress = Callable[[float, str], None]

NEIGHBOURS = 5
_STARTS = 50
_CLUSTERED_AXES = 100  # of the profiles' principal components: all of them, up to as many groups


def analyse(
    documents: Iterable[Document],
    read: Reader,
    options: GroupOptions,
    settings: Settings,
    progress: Progress = lambda done, message: None,
) -> results.Analysis:
    """`documents` is gone through once; `read` then fetches the posts that count, by id."""
    selection = select(documents, options)
    posts = read_posts(
        selection, read, options, settings, lambda done: progress(0.1 + 0.4 * done, "Reading posts")
    )
    progress(0.5, "Making profiles")
    profiles = build_profiles(
        selection, posts, options, lambda done: progress(0.5 + 0.3 * done, "Learning topics")
    )
    describer = Describer(profiles, posts.words, selection.members)
    progress(0.8, "Clustering the groups")
    return _compare(selection, profiles, describer, options)


def _compare(
    selection: Selection, profiles: Profiles, describer: Describer, options: GroupOptions
) -> results.Analysis:
    names, random = selection.names, np.random.default_rng(options.seed)
    notes = list(_notes_on_input(selection, profiles, options))
    # Rounding keeps equal profiles equal.
    points = (
        layout.principal_components(profiles.points()[: len(names)], _CLUSTERED_AXES).round(6) + 0.0
    )

    tried = clustering.partitions(points, random)
    knee = clustering.knee([partition.mean_distance for partition in tried])
    k = _choose_k(points, tried, knee, options, notes)
    labels = clustering.k_means(points, k, random, _STARTS).labels
    members = [np.flatnonzero(labels == cluster) for cluster in range(labels.max() + 1)]
    together = consensus.together(points, k, options.runs, random)
    groups = list(_groups(selection, profiles, describer, points, members, options.seed))
    mean_shift = _mean_shift(points, names, notes)
    prediction = _prediction(names, profiles, options, notes)

    return results.Analysis(
        by=options.by,
        k=k,
        knee=knee,
        notes=notes,
        blocks={
            block: sum(part.means.shape[1] for part in profiles.features if part.block == block)
            for block in profiles.blocks
        },
        groups=groups,
        clusters=[
            results.GroupCluster(
                id=cluster,
                groups=_named(rows, names),
                traits=describer.traits(rows),
                words=describer.words(rows),
            )
            for cluster, rows in enumerate(members)
        ],
        pseudo_clusters=[_named(rows, names) for rows in consensus.pseudo_clusters(together)],
        elbow=[
            results.CurvePoint(k=count, mean_distance=round(partition.mean_distance, 4))
            for count, partition in enumerate(tried, 1)
        ],
        mean_shift=mean_shift,
        consensus=results.Consensus(runs=options.runs, together=together.round(3).tolist()),
        moves=[
            results.Move(
                name=group.name,
                period=now.period,
                from_cluster=before.cluster,
                to_cluster=now.cluster,
            )
            for group in groups
            for before, now in pairwise(group.periods)
            if before.cluster != now.cluster
        ],
        prediction=prediction,
        left_out=[
            results.LeftOut(
                name=name,
                documents=size,
                reason="min_documents" if size < options.min_documents else "max_groups",
            )
            for name, size in selection.left_out
        ],
        left_out_total=selection.left_out_total,
    )


def _named(rows: Iterable[int], names: list[str]) -> list[str]:
    return sorted(names[row] for row in rows)


def _notes_on_input(
    selection: Selection, profiles: Profiles, options: GroupOptions
) -> Iterator[str]:
    if selection.left_out_total:
        yield (
            f"Groups left out: {selection.left_out_total:,}. Only those with at least {options.min_documents} "
            f"documents are compared (min_documents), up to the largest {options.max_groups} (max_groups)."
        )
    if selection.posts_per_group < options.max_documents:
        yield f"With so many groups, each profile comes from its newest {selection.posts_per_group:,} posts."
    for block in options.blocks:
        if block not in profiles.blocks:
            yield f"The block '{block}' plays no part: the groups differ in none of its features."
    if options.period and not selection.periods:
        yield f"No group has {options.min_documents} documents with a posted_at in any one {options.period}."


def _choose_k(
    points: Array, tried: list[Partition], knee: int | None, options: GroupOptions, notes: list[str]
) -> int:
    k = options.k if options.k != "auto" else knee or clustering.best_separated(points, tried)
    if knee is None:
        chosen = f" k={k} separates the groups best, by silhouette." if options.k == "auto" else ""
        notes.append(
            f"The curve of mean distance against k has no knee: no number of clusters stands out.{chosen}"
        )
    if k > (distinct := clustering.most_clusters(points)):
        notes.append(f"The groups have only {distinct} distinct profiles, so k is {distinct}.")
    return min(k, distinct)


def _groups(
    selection: Selection,
    profiles: Profiles,
    describer: Describer,
    points: Array,
    members: list[Array],
    seed: int,
) -> Iterator[results.Group]:
    names, everything = selection.names, profiles.points()
    sizes = np.diff(selection.members.indptr).tolist()
    distances = cdist(everything[: len(names)], everything[: len(names)])
    np.fill_diagonal(distances, np.inf)
    pca, tsne = layout.pca(points).round(4).tolist(), layout.tsne(points, seed).round(4).tolist()
    cluster_of = {group: cluster for cluster, rows in enumerate(members) for group in rows.tolist()}

    centres = np.array([everything[rows].mean(axis=0) for rows in members])
    nearest = cdist(everything, centres).argmin(axis=1).tolist()
    stays: list[list[results.Stay]] = [[] for _ in names]
    for row, (group, period) in enumerate(selection.periods, len(names)):
        stays[group].append(results.Stay(period=period, documents=sizes[row], cluster=nearest[row]))

    for group, name in enumerate(names):
        others = np.argsort(distances[group], kind="stable")[: min(NEIGHBOURS, len(names) - 1)]
        yield results.Group(
            name=name,
            documents=sizes[group],
            total_documents=selection.totals.item(group),
            cluster=cluster_of[group],
            features=describer.features(group),
            similar=[
                results.Neighbour(
                    name=names[other], distance=round(distances.item(group, other), 4)
                )
                for other in others.tolist()
            ],
            traits=describer.traits(np.array([group])),
            words=describer.words(np.array([group])),
            pca=pca[group],
            tsne=tsne[group],
            periods=stays[group],
        )


def _mean_shift(points: Array, names: list[str], notes: list[str]) -> results.MeanShift:
    runs = []
    for bandwidth in clustering.bandwidths(points).tolist():
        labels = clustering.mean_shift(points, bandwidth)
        sizes = np.bincount(labels)
        clusters = [
            _named(np.flatnonzero(labels == label), names) for label in np.flatnonzero(sizes > 1)
        ]
        runs.append(
            results.Shift(
                bandwidth=bandwidth, clusters=clusters, singletons=int((sizes == 1).sum())
            )
        )
    found = any(clustering.is_split(list(map(len, run.clusters)), len(names)) for run in runs)
    if not found:
        notes.append(
            "Mean shift finds little but one big cluster and singletons, at every bandwidth."
        )
    return results.MeanShift(found_clusters=found, runs=runs)


def _prediction(
    names: list[str], profiles: Profiles, options: GroupOptions, notes: list[str]
) -> results.Prediction | None:
    if not options.targets:
        return None
    places = {group_key(name): group for group, name in enumerate(names)}
    unknown = [name for name in options.targets if group_key(name) not in places]
    if unknown:
        notes.append(
            f"Targets that name no compared group: {len(unknown):,}, such as {unknown[0]!r}."
        )
    given = {group_key(name): target for name, target in options.targets.items()}
    targets = {places[key]: target for key, target in given.items() if key in places}
    if len(targets) < FEWEST_TARGETS:
        notes.append(
            f"No prediction: it needs targets for {FEWEST_TARGETS} groups, and has {len(targets)}."
        )
        return None
    return predict(profiles, targets, options.seed)
