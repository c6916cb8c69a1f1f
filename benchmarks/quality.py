"""P@10 and NMI on the labelled sets: python -m benchmarks.quality [SET...] [--baselines]"""

import argparse

import orjson
from sklearn.metrics import normalized_mutual_info_score
from threadpoolctl import threadpool_limits

from benchmarks import data
from lookalike.documents import Change
from lookalike.engine.fit import Draft
from lookalike.engine.settings import Settings
from lookalike.search.index import Index
from lookalike.search.probes import Probe
from lookalike.search.ranking import Options, Query, rank

SEEDS = 1000


def fit(documents, **settings):
    by_id = {document["id"]: document for document in documents}
    draft = Draft(Settings(**settings))
    draft.add(
        [[Change(document_id, orjson.dumps(document)) for document_id, document in by_id.items()]]
    )
    with threadpool_limits(1):  # as in the service; more threads round differently
        return Index.of(draft.fit(lambda ids: [by_id[document_id] for document_id in ids]))


def lookalike(documents, language, k):
    """A function from a seed to its hits' ids, and each document's cluster."""
    index = fit(documents, language=language, k=k)

    def hits(seed):
        company = (seed.get("company") or "").strip().replace("\\", "\\\\").replace("|", "\\|")
        options = Options(
            filter=[f"company!={company}"] if company else [], collapse=False, per_company=0
        )
        row = index.row_of(seed["id"])
        ranking = rank(index, Query([Probe.at(index, row)], [index.marks_at(row)]), options)
        return [index.id_at(row) for row in ranking.rows]

    return hits, [index.cluster_at(index.row_of(document["id"])) for document in documents]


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
