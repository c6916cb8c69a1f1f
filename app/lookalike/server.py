"""Serving on one process or several."""

import gc
import multiprocessing
import multiprocessing.connection
import os
import signal
import socket
import sys
import tempfile
import time
from multiprocessing.process import BaseProcess

from lookalike.config import Config, is_loopback
from lookalike.errors import InvalidInput
from lookalike.logs import configure_logging, fields, log

SHUTDOWN_SECONDS = 30
_BACKLOG = 2048


def listen(config: Config, host: str, port: int, workers: int) -> list[socket.socket]:
    """A socket for each worker."""
    if not (is_loopback(host) or config.has_keys or config.allow_open):
        raise InvalidInput(
            f"Serving on {host} would open the data to the network. Set LOOKALIKE_ADMIN_KEY, "
            "or LOOKALIKE_ALLOW_OPEN=true if something else guards the port."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        shared = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except OSError as error:
        raise InvalidInput(f"Cannot listen on {host}:{port}: {error.strerror}") from None
    if workers == 1 or sys.platform != "linux":
        return [shared] * workers
    # On one socket the quickest worker takes nearly every connection; Linux spreads them over
    # several. The plain bind above has shown that no other server has the port.
    address = shared.getsockname()[:2]
    shared.close()
    return [
        socket.create_server(address, family=family, backlog=_BACKLOG, reuse_port=True)
        for _ in range(workers)
    ]


def serve(config: Config, sockets: list[socket.socket]) -> None:
    if len(sockets) == 1:
        _work(config, sockets[0])
        return
    with tempfile.TemporaryDirectory(prefix="lookalike-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        _supervise(config, sockets)


def _supervise(config: Config, sockets: list[socket.socket]) -> None:
    """Replace workers that die. Their sockets stay open, so waiting connections are not lost."""

    def start(place: int) -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(
            target=_work, args=(config, sockets[place], place == 0)
        )
        process.start()
        return process

    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stops.append(received))
    workers = [start(place) for place in range(len(sockets))]
    while not stops:
        multiprocessing.connection.wait([worker.sentinel for worker in workers], 0.1)
        for place, worker in enumerate(workers):
            if not worker.is_alive() and not stops:
                log.warning("worker died", extra=fields(exit_code=worker.exitcode))
                time.sleep(0.5)
                workers[place] = start(place)
    for worker, listener in zip(workers, sockets, strict=True):
        worker.terminate()
        listener.close()
    for worker in workers:
        worker.join()


def _work(config: Config, listener: socket.socket, is_first: bool = True) -> None:
    import uvicorn

    from lookalike.api.connections import LimitedProtocol
    from lookalike.main import create_app
    from lookalike.runtime.runner import exit_with_parent

    configure_logging(config.log_level)
    exit_with_parent()
    app = create_app(config, is_first)
    # NumPy gives up the interpreter often, and by default waits 5 ms to get it back.
    sys.setswitchinterval(0.0002)
    gc.freeze()
    # Uvicorn raises the signal again once it has shut down in good order.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    options = uvicorn.Config(
        app,
        http=LimitedProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        lifespan="on",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    uvicorn.Server(options).run([listener])
