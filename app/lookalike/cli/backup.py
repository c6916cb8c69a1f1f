"""Backing up and restoring."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lookalike.cli.common import open_service, printable

if TYPE_CHECKING:
    from lookalike.services.backup import Backup

commands = typer.Typer()

PathArgument = Annotated[
    Path, typer.Argument(help="A zip file, or an existing folder for lookalike-backup.zip.")
]


@commands.command()
def backup(path: PathArgument) -> None:
    """Save everything to one file. It is safe while the service runs."""
    from lookalike.config import load_config
    from lookalike.services.backup import back_up

    saved = back_up(load_config(), path)
    typer.echo(f"Saved {_counted(saved)} to {printable(saved.path)}.")


@commands.command()
def restore(
    path: PathArgument,
    replace: Annotated[
        bool, typer.Option("--replace", help="Delete all collections that the database holds.")
    ] = False,
) -> None:
    """Load a backup into SQLite or PostgreSQL, whichever it came from."""
    from lookalike.services import backup

    with open_service() as service:
        restored = backup.restore(service, path, replace)
    typer.echo(f"Restored {_counted(restored)} from {printable(restored.path)}.")


def _counted(backup: "Backup") -> str:
    count = len(backup.collections)
    return "1 collection" if count == 1 else f"{count:,} collections"
