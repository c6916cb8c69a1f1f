"""The long-running commands."""

import signal
import threading
from typing import Annotated

import typer

from lookalike.cli.common import open_service

commands = typer.Typer()


@commands.command()
def serve(
    host: Annotated[
        str, typer.Option(help="Any but a loopback address needs a key.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    workers: Annotated[
        int, typer.Option(min=1, max=256, help="One per core serves most requests.")
    ] = 1,
    demo: Annotated[
        bool, typer.Option("--demo", help="Load invented sample ads, if there are no ads yet.")
    ] = False,
) -> None:
    """Migrate the database, then serve the API and the explorer."""
    from lookalike import server
    from lookalike.config import load_config
    from lookalike.logs import configure_logging
    from lookalike.services.sample import load_sample

    config = load_config()
    configure_logging(config.log_level)
    sockets = server.listen(config, host, port, workers)
    with open_service() as service:
        if demo:
            typer.echo(load_sample(service))
    shown = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{sockets[0].getsockname()[1]}"
    typer.echo(f"Explorer   {address}/\nAPI docs   {address}/docs")
    if demo:
        typer.echo(f"Try        curl {address}/similar/1")
    server.serve(config, sockets)


@commands.command()
def worker() -> None:
    """Run fits, imports and analyses, for servers that have LOOKALIKE_RUN_TASKS=false."""
    from lookalike.config import load_config
    from lookalike.logs import configure_logging, log
    from lookalike.services import background

    config = load_config()
    configure_logging(config.log_level)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    with background.working(config):
        log.info("worker started")
        while not stopping.wait(1):
            pass
