"""How good the lists are on real ads: python -m benchmarks.quality [TABLE or SET ...]

The tables are occupation, titles, broad, views and level; docs/benchmarks.md gives their methods.
"""

import argparse
import re
from collections import defaultdict
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import orjson
from sklearn.metrics import normalized_mutual_info_score

from benchmarks import data
from lookalike import Recommender
from lookalike.documents import to_timestamp
from lookalike.evaluate import metrics
from lookalike.evaluate.truths import View, steps

SEEDS = 1000
RARE_LABEL_ADS = 25
SHORT_LIST = 5
JUNIOR = re.compile(r"\b(junior|intern|trainee|apprentice|fresher)\b", re.IGNORECASE)
SENIOR = re.compile(r"\b(senior|lead|principal|director|head|chief|vp)\b", re.IGNORECASE)
# Words that two titles may share without being the same work.
CONDITIONS = """
    part full time pt ft temporary temp seasonal contract permanent day days night nights shift
    weekend weekends evening hour hours entry level needed wanted hiring now immediate job jobs
    position positions opening openings opportunity and for the with in of to at on or per up
"""


class Lookalike:
    """Each method is made from documents, and gives ids for a seed or a text."""

    def __init__(self, documents, language="auto", k="auto", **settings):
        self.recommender = Recommender.fit(documents, language=language, k=k, **settings)

    def similar(self, seed):
        """From other companies."""
        company = (seed.get("company") or "").strip().replace("\\", "\\\\").replace("|", "\\|")
        others = [f"company!={company}"] if company else []
        found = self.recommender.similar(
            seed["id"], filter=others, collapse=False, per_company=0, prefer="none"
        )
        return [hit.id for hit in found]

    def search(self, text):
        return [hit.id for hit in self.recommender.search(text, collapse=False, prefer="none")]

    def default_hits(self, document_id):
        return [hit.id for hit in self.recommender.similar(document_id)]

    def cluster_of(self, document_id):
        return self.recommender.cluster_of(document_id)


lookalike = Lookalike


def same_occupation(method, name):
    documents, labels = data.trades(name)
    alike = defaultdict(dict)
    for document in documents:
        if document["id"] in labels:
            alike[labels[document["id"]]][document["id"]] = data.company_of(document)
    trials = []
    for seed in documents:
        ads = alike.get(labels.get(seed["id"]), {})
        relevant = {key for key, company in ads.items() if company != data.company_of(seed)}
        if relevant and len(ads) <= RARE_LABEL_ADS:
            trials.append((seed, relevant))
    fitted = method(documents, data.TRADES[name])
    scores = [
        metrics.capped_recall(fitted.similar(seed), relevant, len(relevant), SHORT_LIST)
        for seed, relevant in trials[:SEEDS]
    ]
    return [fmean(scores)]


def alike_titles(method, name):
    judged = data.whole(name)
    fitted = method(judged["titles"], name.removeprefix("titles-"))
    scores = [
        metrics.capped_recall(fitted.search(each["text"]), each["relevant"], len(each["relevant"]))
        for each in judged["queries"]
    ]
    return [fmean(scores)]


def measure(method, documents, labels, language, k):
    """P@10, and for a method that clusters also NMI and the number of clusters."""
    fitted = method(documents, language, k)
    holders = defaultdict(set)
    for key, label in labels.items():
        holders[label].add(key)
    precision = fmean(
        metrics.precision(fitted.similar(seed), holders[labels[seed["id"]]])
        for seed in documents[:SEEDS]
    )
    if not hasattr(fitted, "cluster_of"):
        return [precision]
    clusters = list(map(fitted.cluster_of, labels))
    agreement = normalized_mutual_info_score(list(labels.values()), clusters)
    return [precision, float(agreement), len(set(clusters))]


def broad_labels(method, name, k=None):
    documents, labels = data.labelled(name)
    figures = measure(method, documents, labels, data.LABELLED[name], k or len({*labels.values()}))
    return figures if k == "auto" else figures[:2]


def next_views(method, name):
    documents = data.documents(name)
    views = [
        View(each["user"], each["id"], to_timestamp(each["at"])) for each in data.documents("views")
    ]
    fitted = method(documents)
    lists = [(first, fitted.default_hits(first.id), second) for first, second in steps(views)]
    words = {
        each["id"]: {*re.findall(r"\w\w+", each["title"].lower())} - {*CONDITIONS.split()}
        for each in documents
    }
    return [
        fmean(metrics.hit_rate(hits, {second.id}) for _, hits, second in lists),
        fmean(bool(words[first.id] & words[hit]) for first, hits, _ in lists for hit in hits),
    ]


def seniors_for_juniors(method, name):
    documents = [each for each in data.trades(name)[0] if each["source"] != "hn_whoishiring"]
    fitted = method(documents)
    seniors = {each["id"] for each in documents if SENIOR.search(each["title"])}
    juniors = [each["id"] for each in documents if JUNIOR.search(each["title"])]
    lists = map(fitted.default_hits, juniors)
    return [fmean(metrics.hit_rate(hits, seniors, SHORT_LIST) for hits in lists)]


class Table(NamedTuple):
    title: str
    score: object  # gives the figures of a method on a set
    sets: tuple
    baselines: tuple = ()


TABLES = {
    "occupation": Table(
        "The same occupation: hits with the seed's label among five, over the most possible",
        same_occupation,
        tuple(data.TRADES),
        ("OpenSearch", "OpenSearch tuned", "Notebook", "Hybrid"),
    ),
    "titles": Table(
        "Titles that people judged alike: relevant hits among ten, over the most possible",
        alike_titles,
        ("titles-en", "titles-de", "titles-zh"),
        ("OpenSearch", "Notebook", "Hybrid"),
    ),
    "broad": Table(
        "Broad labels: P@10, NMI, and for k=auto the number of clusters",
        broad_labels,
        tuple(data.LABELLED),
        ("OpenSearch", "OpenSearch tuned", "Textbook"),
    ),
    "views": Table(
        "What job seekers open next: among ten hits, and the share of hits with a title word",
        next_views,
        ("viewed-ads",),
    ),
    "level": Table(
        "Level: junior ads with a senior one among their first five hits",
        seniors_for_juniors,
        ("trades-rare",),
    ),
}


class Baselines:
    """Their figures do not change with Lookalike, so a file can keep them between runs."""

    def __init__(self, stack, file):
        from benchmarks.quality_baselines import methods

        self._methods, self._file = methods(stack), file
        self._kept = orjson.loads(file.read_bytes()) if file and file.exists() else {}

    def score(self, table, column, name):
        key = f"{name}: {column}"
        if key not in self._kept:
            self._kept[key] = table.score(self._methods[column], name)
            if self._file:
                self._file.write_bytes(orjson.dumps(self._kept, option=orjson.OPT_INDENT_2))
        return self._kept[key]


def columns_of(table, baselines, encoder):
    """By its heading, a function from a set's name to a cell's figures."""
    names = table.baselines if baselines else ()
    columns = {name: partial(baselines.score, table, name) for name in names}
    columns["Lookalike"] = partial(table.score, Lookalike)
    if table.score is broad_labels:
        columns["With k=auto"] = partial(broad_labels, Lookalike, k="auto")
    if encoder:
        columns["With the encoder"] = partial(table.score, partial(Lookalike, encoder=encoder))
    return columns


def print_figures(table, sets, columns):
    rows = {name: [score(name) for score in columns.values()] for name in sets}
    if table.score is broad_labels and len(sets) > 1:
        by_column = zip(*rows.values(), strict=True)
        rows["Mean"] = [list(map(fmean, zip(*cells, strict=True)))[:2] for cells in by_column]
    print(f"\n{table.title}\n")
    data.print_table(["Set", *columns], [[name, *map(cell, row)] for name, row in rows.items()])


def cell(figures):
    return ", ".join(f"{each:.3f}" if isinstance(each, float) else str(each) for each in figures)


def main():
    known = [*TABLES, *dict.fromkeys(name for table in TABLES.values() for name in table.sets)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of: {', '.join(known)}")
    parser.add_argument(
        "--baselines", action="store_true", help="also OpenSearch, the notebook and the hybrid"
    )
    parser.add_argument("--keep", type=Path, metavar="FILE", help="for the baselines' figures")
    parser.add_argument("--encoder", metavar="NAME", help="also Lookalike with this model")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"there is no {min(unknown)}; choose from {', '.join(known)}")
    wanted = set(arguments.names or TABLES)
    with ExitStack() as stack:
        baselines = Baselines(stack, arguments.keep) if arguments.baselines else None
        for key, table in TABLES.items():
            if sets := [name for name in table.sets if wanted & {key, name}]:
                print_figures(table, sets, columns_of(table, baselines, arguments.encoder))


if __name__ == "__main__":
    main()
