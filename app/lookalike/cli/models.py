"""Commands that fit a model or ask it."""

from typing import Annotated

import orjson
import typer

from lookalike.cli.common import (
    CollectionOption,
    FilterOption,
    JsonOption,
    finish,
    fitted_snapshot,
    open_service,
    print_json,
    print_table,
    validated,
)

commands = typer.Typer()


@commands.command()
def refit(
    collection: CollectionOption = "default",
    k: Annotated[str | None, typer.Option(help='Set the number of clusters, or "auto".')] = None,
    language: Annotated[
        str | None, typer.Option(help="Set the language, as an ISO 639-1 code.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Learn the vocabulary and weights again.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Fit a model that covers every write so far."""
    from lookalike.services import models

    changes = {"k": int(k) if k and k.isdecimal() else k, "language": language}
    with open_service() as service:
        if changes := {name: value for name, value in changes.items() if value is not None}:
            models.change_settings(service, collection, changes)
        state = finish(service, models.refit(service, collection, full))
    if as_json:
        print_json(state)
    else:
        typer.echo(
            f"Model {state['version']}: {state['documents']:,} documents in {state['k']} clusters."
        )


@commands.command()
def similar(
    document_id: Annotated[str, typer.Argument(metavar="ID")],
    collection: CollectionOption = "default",
    limit: int | None = None,
    offset: int | None = None,
    scope: Annotated[str | None, typer.Option(help="auto, cluster or all.")] = None,
    filters: FilterOption = None,
    near: Annotated[str | None, typer.Option(help="Such as 53.8,-1.55.")] = None,
    radius_km: float | None = None,
    per_company: int | None = None,
    min_score: float | None = None,
    collapse: Annotated[bool, typer.Option(help="Show a reposted ad once.")] = True,
    explain: Annotated[bool, typer.Option("--explain", help="Show the shared terms.")] = False,
    as_json: JsonOption = False,
) -> None:
    """List the documents most like one."""
    from lookalike.search.ranking import Options
    from lookalike.services.similar import to_document

    options = validated(
        Options,
        limit=limit,
        offset=offset,
        scope=scope,
        filter=filters,
        near=near,
        radius_km=radius_km,
        per_company=per_company,
        min_score=min_score,
        collapse=collapse,
        explain=explain,
    )
    with open_service() as service:
        reply = orjson.loads(
            to_document(service, fitted_snapshot(service, collection), document_id, options)
        )
    if as_json:
        print_json(reply)
        return
    header = ["Score", "Id", "Title", "Company", "City"] + ["Shared terms"] * explain
    rows = [
        [f"{hit['score']:.3f}", hit["id"], hit["title"], hit["company"], hit["city"]]
        + [", ".join(hit.get("shared_terms", ()))] * explain
        for hit in reply["items"]
    ]
    print_table(header, rows, f"Cluster {reply['cluster']['id']}: {reply['cluster']['label']}")


@commands.command()
def clusters(collection: CollectionOption = "default", as_json: JsonOption = False) -> None:
    """List the clusters, largest first."""
    from lookalike.services.clusters import list_clusters

    with open_service() as service:
        found = list_clusters(fitted_snapshot(service, collection))
    if as_json:
        print_json({"items": found})
        return
    rows = [
        (
            each["id"],
            each["label"],
            each["size"],
            ", ".join(term["term"] for term in each["top_terms"][:6]),
        )
        for each in found
    ]
    print_table(["Id", "Label", "Size", "Top terms"], rows)


@commands.command()
def memberships(
    document_id: Annotated[str, typer.Argument(metavar="ID")],
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show how a document is shared among the clusters."""
    from lookalike.services.clusters import document_cluster

    with open_service() as service:
        reply = document_cluster(service, fitted_snapshot(service, collection), document_id)
    if as_json:
        print_json(reply)
        return
    rows = [
        (each["id"], each["label"], f"{each['probability']:.0%}") for each in reply["memberships"]
    ]
    print_table(["Id", "Label", "Share"], rows)


@commands.command()
def trends(
    collection: CollectionOption = "default",
    interval: Annotated[str, typer.Option(help="day, week or month.")] = "month",
    periods: Annotated[int, typer.Option(help="How many of the latest periods.")] = 6,
    filters: FilterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show cluster sizes over time, and which are rising or falling."""
    from lookalike.services.clusters import TrendOptions, cluster_trends

    options = validated(TrendOptions, interval=interval, periods=periods, filter=filters)
    with open_service() as service:
        reply = cluster_trends(fitted_snapshot(service, collection), options)
    if as_json:
        print_json(reply)
        return
    rows = [(each["id"], each["label"], each["trend"], *each["sizes"]) for each in reply["items"]]
    print_table(["Id", "Label", "Trend", *reply["periods"]], rows)
