"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import atexit
import gc
import io
import os
import sys

import typer

from lookalike.cli import analyses, backup, evaluations, keys, models, serving, similar, transfer
from lookalike.errors import DatabaseUnavailable, LookalikeError

app = typer.Typer(
    help="Similar job ads, clusters and market analysis. Commands need no running server.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for commands in (
    serving.commands,
    transfer.commands,
    similar.commands,
    models.commands,
    analyses.commands,
    evaluations.commands,
    backup.commands,
):
    app.add_typer(commands)
app.add_typer(keys.commands, name="keys")


def main() -> None:
    # Work is spread over processes; BLAS threads would only fight them, and make results vary.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ.setdefault(variable, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # cron's locale may be plain ASCII
        sys.stdout.reconfigure(errors="backslashreplace")
    # Collecting garbage, while importing and at the exit, would be a quarter of a short command.
    if sys.argv[1:2] not in (["serve"], ["worker"]):
        gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app()
    except LookalikeError as error:
        from lookalike.cli.common import printable

        detail = error.detail
        if isinstance(error, DatabaseUnavailable):
            detail = f"The database cannot be used: {error.reason}"
        typer.echo(f"Error: {printable(detail)}", err=True)
        sys.exit(1)
