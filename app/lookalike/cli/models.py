"""Commands that fit a model, and show its settings and clusters."""

from itertools import compress
from typing import Annotated, Any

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
from lookalike.errors import NotFound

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
def settings(
    changes: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=VALUE]...", help="Such as k=12; a value may be JSON."),
    ] = None,
    collection: CollectionOption = "default",
) -> None:
    """Show the collection's settings, after changing some."""
    from lookalike.engine.settings import Settings
    from lookalike.services import models

    with open_service() as service:
        if changes:
            models.change_settings(service, collection, dict(map(_setting, changes)))
        print_json(Settings(**service.collection(collection).settings).model_dump())


def _setting(change: str) -> tuple[str, object]:
    name, _, value = change.partition("=")
    try:
        return name, orjson.loads(value)
    except orjson.JSONDecodeError:
        return name, value


@commands.command()
def clusters(collection: CollectionOption = "default", as_json: JsonOption = False) -> None:
    """List the clusters, largest first."""
    from lookalike.services.clusters import overview

    with open_service() as service:
        reply = overview(fitted_snapshot(service, collection))
    if as_json:
        print_json(reply)
        return
    print_table(["Id", "Label", "Size", "Roles", "Top terms"], list(map(_row, reply["items"])))
    for waiting in reply["waiting_names"]:
        typer.echo(f"Waiting for a cluster that fits: {waiting['label']}")


def _row(cluster: dict[str, Any]) -> tuple[object, ...]:
    label = f"{cluster['label']} - mixed" if cluster["mixed"] else cluster["label"]
    roles = ", ".join(f"{role['role']} {role['count']}" for role in cluster["roles"][:3])
    terms = ", ".join(term["term"] for term in cluster["top_terms"][:4])
    return cluster["id"], label, cluster["size"], roles, terms


@commands.command("name")
def name_cluster(
    label: Annotated[str, typer.Argument(metavar="NAME")],
    cluster: Annotated[int | None, typer.Option(help="Give the name to this cluster.")] = None,
    delete: Annotated[
        bool, typer.Option("--delete", help="Delete it, whether it is on a cluster or waiting.")
    ] = False,
    collection: CollectionOption = "default",
) -> None:
    """Name a cluster, or delete a name."""
    from lookalike.services import clusters

    if delete == (cluster is not None):
        raise typer.BadParameter("give either --cluster or --delete")
    checked = validated(clusters.NewLabel, label=label).label
    with open_service() as service:
        snapshot = fitted_snapshot(service, collection)
        if cluster is not None:
            clusters.set_label(service, snapshot, cluster, checked)
            return
        listed = clusters.list_clusters(snapshot)
        holders = [each["id"] for each in listed if each["named"] and each["label"] == checked]
        for holder in holders:
            clusters.set_label(service, snapshot, holder, None)
        if not holders and not clusters.delete_waiting_name(service, snapshot, label):
            raise NotFound(f"There is no name {label!r}")


@commands.command()
def memberships(
    document_id: Annotated[str, typer.Argument(metavar="ID")],
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Show how a document is shared among the clusters."""
    from lookalike.services.clusters import document_cluster

    with open_service() as service:
        reply = document_cluster(fitted_snapshot(service, collection), document_id)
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
    from lookalike.services.trends import TrendOptions, cluster_trends

    options = validated(TrendOptions, interval=interval, periods=periods, filter=filters)
    with open_service() as service:
        reply = cluster_trends(fitted_snapshot(service, collection), options)
    if as_json:
        print_json(reply)
        return
    rows = [(each["id"], each["label"], each["trend"], *each["sizes"]) for each in reply["items"]]
    print_table(["Id", "Label", "Trend", *reply["periods"]], rows)
    outside = [f"{reply[key]:,} {key}" for key in ("earlier", "later", "undated") if reply[key]]
    if outside:
        typer.echo(f"Documents outside the table: {', '.join(outside)}.")
    if thin := list(compress(reply["periods"], reply["thin"])):
        typer.echo(f"Too few documents to count for a trend: {', '.join(thin)}.")
