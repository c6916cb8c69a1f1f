"""P@10 and NMI on the labelled sets: python -m benchmarks.quality [SET...] [--baselines]"""

import argparse

from sklearn.metrics import normalized_mutual_info_score

from benchmarks import data
from lookalike import Recommender

SEEDS = 1000


def lookalike(documents, language, k):
    """A function from a seed to its hits' ids, and each document's cluster."""
    recommender = Recommender.fit(documents, language=language, k=k)

    def hits(seed):
        company = (seed.get("company") or "").strip().replace("\\", "\\\\").replace("|", "\\|")
        others = [f"company!={company}"] if company else []
        found = recommender.similar(
            seed["id"], filter=others, collapse=False, per_company=0, prefer="none"
        )
        return [hit.id for hit in found]

    return hits, [recommender.cluster_of(document["id"]) for document in documents]


def precision(hits, documents, labels):
    seeds = documents[:SEEDS]
    return (
        sum(labels[hit] == labels[seed["id"]] for seed in seeds for hit in hits(seed))
        / len(seeds)
        / 10
    )


def measure(method, documents, labels, language, k):
    """P@10, NMI and the number of clusters."""
    hits, clusters = method(documents, language, k)
    agreement = normalized_mutual_info_score(
        [labels[document["id"]] for document in documents], clusters
    )
    return precision(hits, documents, labels), agreement, len(set(clusters))


def scores(*arguments):
    share, agreement, count = measure(*arguments)
    return f"{share:.3f}, {agreement:.3f}", count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(data.LABELLED))
    parser.add_argument(
        "--baselines", action="store_true", help="also OpenSearch and the textbook recipe"
    )
    arguments = parser.parse_args()
    header = ["Set", "Lookalike P@10, NMI", "With k=auto", "Auto k"]
    rows = []
    for name in arguments.sets:
        documents, labels = data.labelled(name)
        language, k = data.LABELLED[name], len(set(labels.values()))
        fixed = scores(lookalike, documents, labels, language, k)[0]
        rows.append([name, fixed, *scores(lookalike, documents, labels, language, "auto")])
    if arguments.baselines:
        from benchmarks.quality_baselines import add_columns

        add_columns(header, rows)
    data.print_table(header, rows)


if __name__ == "__main__":
    main()
