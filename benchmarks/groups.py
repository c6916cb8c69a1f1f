"""Group analyses on Craigslist posts: python -m benchmarks.groups [PART ...]"""

import argparse
import random
import time
from collections import defaultdict
from itertools import combinations
from statistics import mean

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import data
from lookalike.analyses.groups.analysis import analyse
from lookalike.analyses.groups.options import GroupOptions
from lookalike.engine.settings import Settings

K = 15
PAPER = {"text": "topics", "scaling": "max"}


def run(documents, **options):
    by_id = {document["id"]: document for document in documents}
    return analyse(
        documents, lambda ids: [by_id[key] for key in ids], GroupOptions(**options), Settings()
    )


def twin_share(documents, seed, **options):
    """With each city dealt at random into two groups, the share whose nearest is its twin."""
    shuffled = random.Random(seed).sample(documents, len(documents))
    shuffled.sort(key=lambda document: document["city"])
    halves = [
        document | {"city": f"{document['city']}/{turn % 2}"}
        for turn, document in enumerate(shuffled)
    ]
    groups = run(halves, seed=seed, **options).groups
    return mean(group.name[:-1] == group.similar[0].name[:-1] for group in groups), len(groups)


def seed_agreement(documents, seeds, **options):
    """For every two seeds, the Jaccard index of the pairs that share a pseudo-cluster."""
    pairs = [
        {
            pair
            for names in run(documents, k=K, seed=seed, **options).pseudo_clusters
            for pair in combinations(names, 2)
        }
        for seed in range(seeds)
    ]
    return [len(one & other) / len(one | other) for one, other in combinations(pairs, 2)]


def plain_recipe(documents):
    """The paper's steps, with scikit-learn's defaults wherever the paper names no setting."""
    from sklearn.cluster import KMeans, MeanShift, estimate_bandwidth
    from sklearn.decomposition import PCA, LatentDirichletAllocation
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
    from sklearn.manifold import TSNE

    cities = defaultdict(list)
    for row, document in enumerate(documents):
        cities[document["city"]].append(row)
    counter = CountVectorizer(
        token_pattern=r"\b[a-z]{5,}\b", min_df=10, stop_words=[*ENGLISH_STOP_WORDS, *cities]
    )
    counts = counter.fit_transform(
        f"{document['title']} {document['text']}" for document in documents
    )
    counts = counts[:, np.argsort(-counts.sum(axis=0).A1)[20:]]
    mixtures = LatentDirichletAllocation(30, random_state=0).fit_transform(counts)
    numbers = [
        (
            len(each["text"]),
            len(each["title"]),
            each["images"],
            not each.get("price"),
            each.get("price") or np.nan,
        )
        for each in documents
    ]
    table = np.hstack([numbers, mixtures])
    points = np.array([np.nanmean(table[rows], axis=0) for rows in cities.values()])
    points /= points.max(axis=0)
    curve = [KMeans(k, random_state=0).fit(points).inertia_ for k in range(1, 31)]
    runs = [KMeans(K, random_state=seed).fit_predict(points) for seed in range(100)]
    together = np.mean([labels == labels[:, None] for labels in runs], axis=0)
    widths = estimate_bandwidth(points) * np.geomspace(0.5, 2, 12)
    shifts = [MeanShift(bandwidth=width).fit_predict(points) for width in widths]
    return (
        curve,
        together,
        shifts,
        PCA(2).fit_transform(points),
        TSNE(perplexity=12).fit_transform(points),
    )


def cpu_seconds(work):
    started = time.process_time()
    work()
    return time.process_time() - started


def twins(seeds):
    documents = data.documents("craigslist-housing")
    rows = [
        (seed, "{:.1%} of {}".format(*twin_share(documents, seed, k=K)))
        for seed in range(min(seeds, 3))
    ]
    data.print_table(["Seed", "Halves whose nearest group is their twin"], rows)


def agreement(seeds):
    documents, rows = data.documents("craigslist-housing"), []
    for name in ("blocks", "max"):
        shares = seed_agreement(documents, seeds, scaling=name)
        rows.append((name, len(shares), f"{min(shares):.2f}", f"{mean(shares):.2f}"))
    data.print_table(["Scaling", "Pairs of seeds", "Least Jaccard", "Mean Jaccard"], rows)


def speed(_):
    documents = data.documents("craigslist-housing")
    times = {
        "scikit-learn, the paper's recipe": cpu_seconds(lambda: plain_recipe(documents)),
        "Lookalike, the paper's recipe": cpu_seconds(lambda: run(documents, k=K, **PAPER)),
        "Lookalike, default": cpu_seconds(lambda: run(documents, k=K)),
    }
    plain = next(iter(times.values()))
    rows = [(name, f"{seconds:.1f}", f"{seconds / plain:.2f}") for name, seconds in times.items()]
    data.print_table(["Analysis", "CPU seconds", "Of scikit-learn's"], rows)


def categories(_):
    documents = data.documents("craigslist-headings")
    rows = [
        (", ".join(blocks), "{:.1%} of {}".format(*twin_share(documents, 0, blocks=blocks)))
        for blocks in (["categories"], ["text"], ["shape", "categories", "text"])
    ]
    data.print_table(["Blocks", "Halves whose nearest group is their twin"], rows)
    print()
    clusters = run(documents).clusters
    rows = [
        (", ".join(each.groups), "; ".join(trait.description for trait in each.traits))
        for each in clusters
    ]
    data.print_table(["Cluster", "Set apart by"], rows)


def main():
    parts = {"twins": twins, "seeds": agreement, "speed": speed, "categories": categories}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    parser.add_argument("--seeds", type=int, default=6)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}")
    with threadpool_limits(1):
        for name in arguments.parts or parts:
            parts[name](arguments.seeds)
            print(flush=True)


if __name__ == "__main__":
    main()
