"""Commands that ask for hits, and for what is known of one document or user."""

from typing import Annotated, Any

import typer

from lookalike.cli.common import (
    CollectionOption,
    FilterOption,
    JsonOption,
    fitted_snapshot,
    open_service,
    print_json,
    print_table,
    printable,
    validated,
)
from lookalike.errors import InvalidInput

commands = typer.Typer()

_SEED, _NARROWING, _ORDER, _LIST = "Instead of an id", "Narrowing", "The order", "The list"
IdArgument = Annotated[str, typer.Argument(metavar="ID")]


def _option(help: str, panel: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, show_default=False)


@commands.command()
def similar(
    document_id: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
    text: Annotated[str | None, _option("A search, an ad or a CV.", _SEED)] = None,
    like: Annotated[list[str] | None, _option("An id; repeatable.", _SEED)] = None,
    unlike: Annotated[list[str] | None, _option("An id; repeatable.", _SEED)] = None,
    user: Annotated[str | None, _option("Recommend for this user.", _SEED)] = None,
    seed_collection: Annotated[str | None, _option("Where the given ids are.", _SEED)] = None,
    filters: FilterOption = None,
    any_of: Annotated[
        list[str] | None, _option("Filters of which one must hold.", _NARROWING, "--any")
    ] = None,
    near: Annotated[str | None, _option("Such as Leeds or 53.8,-1.55.", _NARROWING)] = None,
    radius_km: Annotated[float | None, _option("Only ads this near.", _NARROWING)] = None,
    include_expired: Annotated[
        bool | None, _option("Closed ads too.", _NARROWING, "--include-expired")
    ] = None,
    min_score: Annotated[float | None, _option("The least similarity.", _NARROWING)] = None,
    exclude: Annotated[list[str] | None, _option("Ids that are no hits.", _NARROWING)] = None,
    exclude_seen_by: Annotated[str | None, _option("A user.", _NARROWING)] = None,
    since: Annotated[str | None, _option("An earlier reply's cursor.", _NARROWING)] = None,
    scope: Annotated[str | None, _option("auto, cluster or all.", _ORDER)] = None,
    prefer: Annotated[list[str] | None, _option("Of place,level,fresh; or none.", _ORDER)] = None,
    weights: Annotated[str | None, _option("Such as place:0.5,distance_km:20.", _ORDER)] = None,
    boost: Annotated[list[str] | None, _option("Such as sponsored=true:1.5.", _ORDER)] = None,
    limit: Annotated[int | None, _option("10 by default.", _LIST)] = None,
    offset: Annotated[int | None, _option("Hits to skip.", _LIST)] = None,
    per_company: Annotated[int | None, _option("3 by default; 0 for any.", _LIST)] = None,
    collapse: Annotated[bool | None, _option("Show a reposted ad once.", _LIST)] = None,
    distinct: Annotated[list[str] | None, _option("Fields, such as title,company.", _LIST)] = None,
    fields: Annotated[list[str] | None, _option("The fields to show.", _LIST)] = None,
    summary: Annotated[list[str] | None, _option("Fields to sum up.", _LIST)] = None,
    profile: Annotated[str | None, _option("Saved options.", _LIST)] = None,
    explain: Annotated[bool | None, _option("Show terms and factors.", _LIST, "--explain")] = None,
) -> None:
    """List the documents most like one, a text, some examples or a user's taste."""
    given = locals() | {"filter": filters, "any": any_of}
    # One value may be a list with commas, as in a URL.
    examples = {"like": like, "unlike": unlike}
    given |= {name: ids[0] for name, ids in examples.items() if ids and len(ids) == 1}

    import orjson

    from lookalike.search.options import Examples
    from lookalike.services.similar import Search

    if (document_id is None) == (not (text or like or unlike or user)):
        raise InvalidInput("Give either an ID, or any of --text, --like, --unlike and --user")
    options = validated(Examples, **{name: given[name] for name in Examples.model_fields})
    with open_service() as service:
        search = Search(service, fitted_snapshot(service, collection), options)
        hits = search.to_examples() if document_id is None else search.to_document(document_id)
        reply = orjson.loads(search.to_json(hits))
    if as_json:
        print_json(reply)
    else:
        _print_hits(reply, list(hits[0].fields) if hits else [])


def _print_hits(reply: dict[str, Any], fields: list[str]) -> None:
    columns = {"Score": "score", "Similarity": "similarity", "Id": "id"}
    columns |= {name.capitalize(): name for name in fields if name != "url" or len(fields) == 1}
    columns |= {"Km": "distance_km", "Shared terms": "shared_terms", "Factors": "factors"}
    shown = {
        head: name for head, name in columns.items() if any(name in hit for hit in reply["items"])
    }
    rows = [[_cell(name, hit.get(name)) for name in shown.values()] for hit in reply["items"]]
    cluster = reply["cluster"]
    if rows:
        print_table(list(shown), rows, cluster and f"Cluster {cluster['id']}: {cluster['label']}")
    else:
        typer.echo("No document is related.")
    if "summary" in reply:
        print_json(reply["summary"])
    for warning in reply.get("warnings", ()):
        typer.echo(f"Note: {printable(warning)}", err=True)
    if reply.get("missing"):
        typer.echo(f"Note: not found: {printable(', '.join(reply['missing']))}", err=True)


def _cell(name: str, value: Any) -> Any:
    if name in ("score", "similarity"):
        return f"{value:.3f}"
    if name == "factors":
        return ", ".join(f"{reason} {factor:.2f}" for reason, factor in value.items())
    return ", ".join(map(str, value)) if isinstance(value, list) else value


@commands.command()
def facts(document_id: IdArgument, collection: CollectionOption = "default") -> None:
    """Print the level, places, pay and language that were read from a document."""
    from lookalike.search.access import UNRESTRICTED
    from lookalike.services.facts import facts_of

    with open_service() as service:
        print_json(facts_of(fitted_snapshot(service, collection), document_id, UNRESTRICTED))


@commands.command()
def reposts(
    document_id: IdArgument, collection: CollectionOption = "default", as_json: JsonOption = False
) -> None:
    """List the reposts of a document."""
    from lookalike.search.access import UNRESTRICTED
    from lookalike.services.facts import reposts_of_document

    with open_service() as service:
        found = reposts_of_document(fitted_snapshot(service, collection), document_id, UNRESTRICTED)
    _print_items(found, ["id", "title", "company", "city", "posted_at"], as_json)


@commands.command()
def feedback(
    user: Annotated[str, typer.Argument(metavar="USER")],
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """List what is stored about a user, newest first."""
    from lookalike.services.feedback import describe

    with open_service() as service:
        _print_items(describe(service, collection, user), ["at", "kind", "id"], as_json)


def _print_items(items: list[dict[str, Any]], names: list[str], as_json: bool) -> None:
    if as_json:
        print_json({"items": items})
    else:
        header = [name.replace("_", " ").capitalize() for name in names]
        print_table(header, [[item[name] for name in names] for item in items])
