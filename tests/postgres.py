"""A throwaway PostgreSQL server on loopback, and a PgBouncer to put before it."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support import eventually, free_port

PGBOUNCER = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def programs():
    """The folder of the server's programs, or None."""
    found = [
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True),
        shutil.which("initdb"),
    ]
    return Path(found[0]).resolve().parent if found[0] else None


class Postgres:
    def __init__(self, durable=False, folder=None):
        self._programs = folder or programs()
        self._folder = Path(tempfile.mkdtemp(prefix="lookalike-postgres-"))
        self._port, self._durable = free_port(), durable
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)

    def __enter__(self):
        self._run(
            "initdb",
            "--username=postgres",
            "--auth=trust",
            "--encoding=UTF8",
            "--no-locale",
            "--no-sync",
        )
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' -c fsync={self._durable}"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    def new_database(self):
        """Its URL."""
        server, name = (
            f"postgresql://postgres@127.0.0.1:{self._port}",
            f"test_{secrets.token_hex(6)}",
        )
        with psycopg.connect(server, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    @contextmanager
    def pooled(self, url):
        """The URL of the same database behind a PgBouncer in transaction mode."""
        port, settings = free_port(), self._folder / "pgbouncer.ini"
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\n"
            "default_pool_size = 4\nserver_round_robin = 1\n"
        )
        pooled = url.replace(f":{self._port}/", f":{port}/")
        with subprocess.Popen([PGBOUNCER, "--quiet", settings], user=self._user) as process:
            try:
                eventually(lambda: _answers(pooled))
                yield pooled
            finally:
                process.kill()

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(
            command, user=self._user, cwd=self._folder, check=True, stdout=subprocess.DEVNULL
        )


def _answers(url):
    try:
        psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False
    return True
