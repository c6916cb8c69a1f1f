"""Commands that analyse a collection: its groups, its topics and its map."""

from collections import defaultdict
from collections.abc import Callable
from statistics import median
from typing import TYPE_CHECKING, Annotated, Any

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
    printable,
    validated,
)
from lookalike.errors import InvalidInput

if TYPE_CHECKING:
    from lookalike.runtime.service import Service
    from lookalike.store.tasks import Task

commands = typer.Typer()

SeedOption = Annotated[int | None, typer.Option(help="Drives every random step; 0 by default.")]


@commands.command()
def groups(
    by: Annotated[str, typer.Option(help="The field whose values make the groups.")] = "city",
    collection: CollectionOption = "default",
    k: Annotated[str, typer.Option(help='The number of clusters, or "auto".')] = "auto",
    seed: SeedOption = None,
    blocks: Annotated[
        list[str] | None,
        typer.Option("--block", help="shape, categories or text; repeatable. All by default."),
    ] = None,
    text: Annotated[str | None, typer.Option(help="vectors (the default) or topics.")] = None,
    topics: Annotated[int | None, typer.Option(help="The most topics per category.")] = None,
    scaling: Annotated[str | None, typer.Option(help="blocks (the default) or max.")] = None,
    category: Annotated[
        str | None, typer.Option(help="The field that holds a document's category.")
    ] = None,
    max_documents: Annotated[
        int | None, typer.Option(help="How many of a group's newest documents count.")
    ] = None,
    min_documents: Annotated[
        int | None, typer.Option(help="Leave out groups with fewer documents.")
    ] = None,
    max_groups: Annotated[
        int | None, typer.Option(help="How many of the largest groups to compare.")
    ] = None,
    runs: Annotated[int | None, typer.Option(help="The k-means runs behind the consensus.")] = None,
    stop_words: Annotated[
        list[str] | None, typer.Option("--stop-word", help="Ignore it; repeatable.")
    ] = None,
    period: Annotated[
        str | None, typer.Option(help="Follow groups by day, week, month, quarter or year.")
    ] = None,
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", help="To predict, such as Leeds=812000; repeatable."),
    ] = None,
    filters: FilterOption = None,
    name: Annotated[str | None, typer.Option(help="Its title in the list of analyses.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Compare and cluster groups of documents, such as cities."""
    from lookalike.services.groups import GroupRequest, result, start, task_of

    request = validated(
        GroupRequest,
        by=by,
        k=int(k) if k.isdecimal() else k,
        seed=seed,
        blocks=blocks,
        text=text,
        topics=topics,
        scaling=scaling,
        category=category,
        max_documents=max_documents,
        min_documents=min_documents,
        max_groups=max_groups,
        runs=runs,
        stop_words=stop_words,
        period=period,
        filter=filters,
        name=name,
        targets=dict(map(_target, targets)) if targets else None,
    )
    with open_service() as service:
        snapshot = fitted_snapshot(service, collection) if request.needs_index else None
        task = start(service, collection, request, snapshot)
        analysis = _result(service, lambda _: result(service, task_of(service, task.id)))
    if as_json:
        print_json(analysis)
    else:
        _print_analysis(analysis)


def _target(text: str) -> tuple[str, float | str]:
    from lookalike.documents import to_number

    name, _, value = map(str.strip, text.rpartition("="))
    if not name or not value:
        raise InvalidInput(f"--target takes GROUP=VALUE, such as Leeds=812000, not {text!r}")
    number = to_number(value)
    return name, value if number is None else number


def _print_analysis(analysis: dict[str, Any]) -> None:
    clusters = [
        (
            each["id"],
            ", ".join(each["groups"]),
            "\n".join(trait["description"] for trait in each["traits"]),
            ", ".join(each["words"][:5]),
        )
        for each in analysis["clusters"]
    ]
    title = f"{len(analysis['groups'])} groups by {analysis['by']}, in {analysis['k']} clusters"
    print_table(["Cluster", "Groups", "Set apart by", "Words"], clusters, title)
    rows = [
        (
            each["name"],
            each["documents"],
            each["cluster"],
            ", ".join(f"{other['name']} {other['distance']:.2f}" for other in each["similar"][:3]),
            each["similar"][0]["reason"],
        )
        for each in analysis["groups"]
    ]
    print_table(["Group", "Documents", "Cluster", "Nearest", "Why the first"], rows)
    if pseudo := analysis["pseudo_clusters"]:
        header = f"Together in more than half of {analysis['consensus']['runs']} runs"
        print_table([header], [[", ".join(names)] for names in pseudo])
    if moves := analysis["moves"]:
        print_table(
            ["Group", "Period", "From cluster", "To cluster"],
            [list(move.values()) for move in moves],
        )
    if prediction := analysis["prediction"]:
        scores = [
            ("The profiles", prediction["score"]),
            ("Nothing (the baseline)", prediction["baseline"]),
        ]
        scores += [(f"All but {each['block']}", each["score"]) for each in prediction["without"]]
        print_table(["Predicted from", prediction["metric"].replace("_", " ").capitalize()], scores)
    if left_out := analysis["left_out"]:
        largest = ", ".join(f"{each['name']} ({each['documents']})" for each in left_out[:10])
        typer.echo(printable(f"Largest left out: {largest}"))
    for note in analysis["notes"]:
        typer.echo(printable(note))


@commands.command()
def topics(
    document_id: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Show this document's mixture.")
    ] = None,
    collection: CollectionOption = "default",
    k: Annotated[int | None, typer.Option(help="Learn this many topics afresh.")] = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the LDA topics, or one document's mixture of them."""
    from lookalike.services.topics import TopicOptions, listing, mixture, start

    with open_service() as service:
        if k is not None or seed is not None:
            finish(service, start(service, collection, validated(TopicOptions, k=k, seed=seed)))
        if document_id is None:
            reply = _result(service, lambda stale: listing(service, collection, stale))
        else:
            reply = _result(service, lambda stale: mixture(service, collection, document_id, stale))
    if as_json:
        print_json(reply)
    elif document_id is None:
        rows = [
            (
                each["id"],
                f"{each['share']:.1%}",
                ", ".join(term["term"] for term in each["top_terms"]),
            )
            for each in reply["items"]
        ]
        print_table(["Id", "Share", "Words"], rows)
    else:
        print_table(
            ["Id", "Weight", "Topic"],
            [(each["id"], f"{each['weight']:.1%}", each["label"]) for each in reply["items"]],
        )


@commands.command("topic")
def list_topic_documents(
    topic: Annotated[int, typer.Argument(min=0, help="An id from `lookalike topics`.")],
    collection: CollectionOption = "default",
    limit: Annotated[int | None, typer.Option(help="How many to show; 20 by default.")] = None,
    offset: Annotated[int | None, typer.Option(help="How many to skip.")] = None,
    filters: FilterOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a topic's documents, heaviest first."""
    from lookalike.services.topics import TopicListing, documents_of

    query = validated(TopicListing, limit=limit, offset=offset, filter=filters)
    with open_service() as service:
        snapshot = fitted_snapshot(service, collection)
        reply = _result(service, lambda stale: documents_of(service, snapshot, topic, query, stale))
    if as_json:
        print_json(reply)
        return
    rows = [(each["id"], f"{each['weight']:.0%}", each["title"]) for each in reply["items"]]
    title = f"{reply['topic']['label']}: {reply['total']:,} documents"
    print_table(["Id", "Weight", "Title"], rows, title)


@commands.command("map")
def draw_map(
    collection: CollectionOption = "default",
    method: Annotated[str | None, typer.Option(help="tsne (the default) or pca.")] = None,
    sample: Annotated[
        int | None, typer.Option(help="Lay out at most this many documents afresh.")
    ] = None,
    seed: SeedOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show where each cluster lies on the 2-D map; --json gives every point."""
    from lookalike.services.maps import MapOptions, points, start

    options = validated(MapOptions, method=method, sample=sample, seed=seed)
    with open_service() as service:
        snapshot = fitted_snapshot(service, collection)
        if sample is not None or seed is not None:
            finish(service, start(service, collection, options))
        reply = _result(service, lambda stale: points(service, snapshot, options.method, stale))
    if as_json:
        print_json(reply)
        return
    members = defaultdict(list)
    for point in reply["items"]:
        members[point["cluster"]].append(point)
    rows = [
        (
            each["id"],
            each["label"],
            len(shown),
            *(f"{median(point[axis] for point in shown):.2f}" for axis in "xy"),
        )
        for each in reply["clusters"]
        if (shown := members[each["id"]])
    ]
    title = f"{len(reply['items']):,} of {reply['documents']:,} documents, by {options.method}"
    print_table(["Cluster", "Label", "Points", "Median x", "Median y"], rows, title)


def _result(service: "Service", ask: Callable[[bool], "dict[str, Any] | Task"]) -> dict[str, Any]:
    """`ask` gives a result or the task that makes it, and is told whether a stale one will do."""
    answer = ask(False)
    while not isinstance(answer, dict):
        finish(service, answer)
        answer = ask(True)
    return answer
