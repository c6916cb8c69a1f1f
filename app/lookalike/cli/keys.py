"""Commands for scoped keys."""

from typing import Annotated

import typer

from lookalike.cli.common import (
    FilterOption,
    JsonOption,
    open_service,
    print_json,
    print_table,
    validated,
)

commands = typer.Typer(help="Make, list and revoke scoped keys. Alone, it lists them.")

_COLUMNS = ("id", "name", "actions", "collections", "fields", "filter", "expires_at")


@commands.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: JsonOption = False) -> None:
    if context.invoked_subcommand is None:
        list_keys(as_json)


@commands.command()
def create(
    name: Annotated[str, typer.Argument(help="Who or what will hold it.")],
    actions: Annotated[str, typer.Option(help="Any of read,write,admin.")] = "read",
    collections: Annotated[str | None, typer.Option(help="Such as jobs,cvs, or *.")] = None,
    fields: Annotated[str | None, typer.Option(help="Such as title,url, or *.")] = None,
    filters: FilterOption = None,
    closed: Annotated[bool | None, typer.Option(help="Let it see expired and closed ads.")] = None,
    expires_at: Annotated[str | None, typer.Option(help="An ISO 8601 date or time.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Print a new key, only this once."""
    from lookalike.services import keys

    request = validated(
        keys.KeyRequest,
        name=name,
        actions=actions,
        collections=collections,
        fields=fields,
        filter=filters,
        closed=closed,
        expires_at=expires_at,
    )
    with open_service() as service:
        made = keys.create(service, request)
    if as_json:
        print_json(made)
    else:
        typer.echo(f"Made the key with the id {made['id']}. It is shown only this once:", err=True)
        typer.echo(made["key"])


@commands.command("list")
def list_keys(as_json: JsonOption = False) -> None:
    """List the keys and their scopes."""
    from lookalike.services import keys

    with open_service() as service:
        found = keys.list_keys(service)
    if as_json:
        print_json({"items": found})
    else:
        print_table(_COLUMNS, ([_cell(key[name]) for name in _COLUMNS] for key in found))


@commands.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Revoke a key on every running server."""
    from lookalike.services import keys

    with open_service() as service:
        keys.revoke(service, key_id)
    typer.echo(f"Revoked {key_id}.")


def _cell(value: object) -> object:
    return ", ".join(value) if isinstance(value, list) else value
