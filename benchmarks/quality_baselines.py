"""The columns that `benchmarks.quality --baselines` adds."""

from functools import partial

from benchmarks import data, opensearch, textbook
from benchmarks.quality import precision, scores
from tests.support import ok


def add_columns(header, rows):
    header += ["OpenSearch P@10, default / tuned", "Textbook P@10, NMI"]
    with opensearch.opensearch() as (client, _):
        for row in rows:
            name = row[0]
            documents, labels = data.labelled(name)
            opensearch.create(client, name, data.LABELLED[name])
            opensearch.load(client, name, opensearch.bulks(documents))
            both = [
                precision(partial(_hits, client, name, tuned), documents, labels)
                for tuned in (False, True)
            ]
            row.append(" / ".join(f"{value:.3f}" for value in both))
            row.append(
                scores(
                    textbook.method,
                    documents,
                    labels,
                    data.LABELLED[name],
                    len(set(labels.values())),
                )[0]
            )


def _hits(client, index, tuned, seed):
    own_company = [{"term": {"company": seed["company"]}}] if seed.get("company") else []
    query = {
        "bool": {"must": opensearch.more_like_this(seed["id"], tuned), "must_not": own_company}
    }
    return [
        hit["_id"]
        for hit in ok(client.post(f"/{index}/_search", json={"query": query, "_source": False}))[
            "hits"
        ]["hits"]
    ]
