"""A group analysis from end to end.

It follows Johnson and Kim, "Clustering of Cities by Craigslist Posts" (2012).
"""

import operator
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from scipy.spatial.distance import cdist

from lookalike.analyses import layout
from lookalike.analyses.groups import clustering, consensus, quotes, results
from lookalike.analyses.groups.measures import Measures, measure
from lookalike.analyses.groups.options import FEWEST_TARGETS, GroupOptions
from lookalike.analyses.groups.periods import follow
from lookalike.analyses.groups.prediction import predict
from lookalike.analyses.groups.profiles import Profiles, build_profiles
from lookalike.analyses.groups.selection import Reader, Selection, group_key, select
from lookalike.analyses.groups.traits import Describer, reason_of
from lookalike.analyses.params import COMPARING, DESCRIBING
from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.engine.fit import Caller
from lookalike.engine.kmeans import elbow_of
from lookalike.engine.settings import Settings

Progress = Callable[[float, str], None]


def analyse(
    documents: Iterable[Document],
    read: Reader,
    options: GroupOptions,
    settings: Settings,
    progress: Progress = lambda done, message: None,
    call: Caller = operator.call,
) -> results.WitnessedAnalysis:
    """`documents` is gone through once; `read` then fetches those that count, by id."""

    def reading(done: float) -> None:
        progress(0.1 + 0.4 * done, "Reading documents")

    def learning(done: float) -> None:
        progress(0.5 + 0.3 * done, "Learning topics")

    selection = select(documents, options)
    measures = measure(selection, read, options, settings.analyser, reading, call)
    progress(0.5, "Making profiles")
    profiles = build_profiles(selection, measures, options, learning)
    progress(0.8, "Clustering the groups")
    return _compare(selection, measures, profiles, options)


def _compare(
    selection: Selection, measures: Measures, profiles: Profiles, options: GroupOptions
) -> results.WitnessedAnalysis:
    names = selection.names
    random = np.random.default_rng(options.seed)
    notes = [*_notes_on_selection(selection, options), *profiles.notes]
    points = layout.principal_components(profiles.points()[: len(names)], COMPARING.axes)
    # Rounding keeps equal profiles equal, and adding zero makes -0 equal to 0.
    points = points.round(6) + 0.0

    curve = clustering.distance_curve(points, random)
    knee = clustering.knee(curve)
    k = _choose_k(points, curve, knee, options, notes)
    assignments = clustering.k_means(points, k, random, COMPARING.final_starts)
    together = consensus.together(points, k, options.runs, random)
    stays, moves = follow(selection, profiles, assignments)

    describer = Describer(profiles, measures.bags, selection.group_members)
    groups = list(_groups(selection, profiles, describer, points, assignments, stays, options.seed))
    clusters = list(_clusters(names, describer, assignments))
    mean_shift = _mean_shift(points, names, notes)
    prediction = _prediction(names, profiles, options, notes)
    return results.WitnessedAnalysis(
        by=options.by,
        k=k,
        knee=knee,
        notes=notes,
        blocks=profiles.blocks,
        groups=groups,
        clusters=clusters,
        pseudo_clusters=[_named(rows, names) for rows in consensus.pseudo_clusters(together)],
        elbow=[
            results.CurvePoint(k=count, mean_distance=round(distance, 4))
            for count, distance in enumerate(curve, 1)
        ],
        mean_shift=mean_shift,
        consensus=results.Consensus(runs=options.runs, together=together.round(3).tolist()),
        moves=moves,
        prediction=prediction,
        left_out=list(_left_out(selection, options)),
        left_out_total=selection.left_out_total,
        witnesses=list(quotes.witnesses(selection, measures, profiles, groups, clusters)),
        left_out_witnesses=[group.witnesses for group in selection.left_out],
    )


def _named(rows: Iterable[int], names: list[str]) -> list[str]:
    return sorted(names[row] for row in rows)


def _notes_on_selection(selection: Selection, options: GroupOptions) -> Iterator[str]:
    if selection.left_out_total:
        yield (
            f"Groups left out: {selection.left_out_total:,}. Only those with at least "
            f"{options.min_documents} documents are compared, "
            f"up to the largest {options.max_groups}."
        )
    if selection.documents_per_group < options.max_documents:
        newest = selection.documents_per_group
        yield f"With so many groups, each profile comes from its newest {newest:,} documents."
    if options.period and not selection.periods:
        yield (
            f"No group has {options.min_documents} documents with a posted_at "
            f"in any one {options.period}."
        )


def _left_out(selection: Selection, options: GroupOptions) -> Iterator[results.LeftOut]:
    for name, size, _ in selection.left_out:
        is_small = size < options.min_documents
        yield results.LeftOut(
            name=name, documents=size, reason="min_documents" if is_small else "max_groups"
        )


def _choose_k(
    points: Array, curve: list[float], knee: int | None, options: GroupOptions, notes: list[str]
) -> int:
    k = options.k if options.k != "auto" else knee or max(elbow_of(curve), 2)
    if knee is None:
        note = "The curve of mean distance against k has no knee: no number of clusters stands out."
        notes.append(f"{note} It bends most at {k}." if options.k == "auto" else note)
    distinct = clustering.most_clusters(points)
    if k > distinct:
        notes.append(f"The groups have only {distinct} distinct profiles, so k is {distinct}.")
    return min(k, distinct)


def _groups(
    selection: Selection,
    profiles: Profiles,
    describer: Describer,
    points: Array,
    assignments: Array,
    stays: list[list[results.Stay]],
    seed: int,
) -> Iterator[results.Group]:
    names = selection.names
    whole = profiles.points()[: len(names)]
    distances = cdist(whole, whole)
    np.fill_diagonal(distances, np.inf)
    neighbours = min(DESCRIBING.neighbours, len(names) - 1)
    pca = layout.pca(points).round(4).tolist()
    tsne = layout.tsne(points, seed).round(4).tolist()

    def near(group: int, other: int) -> results.NearGroup:
        traits = describer.shared_traits(group, other)
        words = describer.shared_words(group, other)
        return results.NearGroup(
            name=names[other],
            distance=round(distances.item(group, other), 4),
            reason=reason_of(traits, words),
            shared_traits=traits,
            shared_words=words,
        )

    for group, name in enumerate(names):
        nearest = np.argsort(distances[group], kind="stable")[:neighbours]
        yield results.Group(
            name=name,
            documents=len(selection.rows_of(group)),
            total_documents=selection.totals.item(group),
            cluster=assignments.item(group),
            features=describer.features(group),
            similar=[near(group, other) for other in nearest.tolist()],
            traits=describer.traits(np.array([group])),
            words=describer.words(np.array([group])),
            pca=pca[group],
            tsne=tsne[group],
            periods=stays[group],
        )


def _clusters(
    names: list[str], describer: Describer, assignments: Array
) -> Iterator[results.GroupCluster]:
    for cluster in range(assignments.max() + 1):
        groups = np.flatnonzero(assignments == cluster)
        yield results.GroupCluster(
            id=cluster,
            groups=_named(groups, names),
            traits=describer.traits(groups),
            words=describer.words(groups),
        )


def _mean_shift(points: Array, names: list[str], notes: list[str]) -> results.MeanShift:
    runs = []
    for bandwidth in clustering.bandwidths(points).tolist():
        assignments = clustering.mean_shift(points, bandwidth)
        sizes = np.bincount(assignments)
        clusters = [
            _named(np.flatnonzero(assignments == cluster), names)
            for cluster in np.flatnonzero(sizes > 1)
        ]
        singletons = int(np.count_nonzero(sizes == 1))
        runs.append(results.Shift(bandwidth=bandwidth, clusters=clusters, singletons=singletons))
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
    groups = {group_key(name): group for group, name in enumerate(names)}
    unknown = [name for name in options.targets if group_key(name) not in groups]
    if unknown:
        notes.append(
            f"Targets that name no compared group: {len(unknown):,}, such as {unknown[0]!r}."
        )
    given = {group_key(name): target for name, target in options.targets.items()}
    targets = {groups[key]: target for key, target in given.items() if key in groups}
    if len(targets) < FEWEST_TARGETS:
        notes.append(
            f"No prediction: it needs targets for {FEWEST_TARGETS} groups, and has {len(targets)}."
        )
        return None
    return predict(profiles, targets, options.seed)
