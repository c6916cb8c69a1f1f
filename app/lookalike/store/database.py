"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from operator import itemgetter
from typing import Any, NamedTuple

import orjson
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    exc,
    make_url,
)

from lookalike.errors import DatabaseUnavailable, InvalidInput, Unavailable
from lookalike.logs import fields, log

__all__ = ["Connection", "Database", "Stamp", "upsert"]

# Asking the database on every request would cost much of the throughput. So a reader trusts its
# last answer for this long, and a writer waits as long before it acknowledges: none is stale.
SQLITE_TRUST_SECONDS = 0.002
POSTGRES_TRUST_SECONDS = 0.005
_BUSY_SECONDS = 120
_LOG_PATIENCE_MILLISECONDS = 100
_POOL = {"pool_size": 5, "max_overflow": 15, "pool_timeout": _BUSY_SECONDS}
# PostgreSQL's codes are for a lack of privilege, a read-only server, and no schema to create in.
_REFUSALS = ("42501", "25006", "3F000", "SQLITE_NOTADB", "SQLITE_CORRUPT")
_PRAGMAS = (
    "synchronous = FULL",
    "foreign_keys = ON",
    "journal_size_limit = 67108864",
    "secure_delete = ON",  # Otherwise a deleted ad's text stays in the file's free pages.
)
_ARRAY_TYPES = {int: "int8", float: "float8", str: "text", bytes: "bytea"}
_FULL_DISK = ("disk is full", "disk i/o", "disk quota", "no space")


class Stamp(NamedTuple):
    collection_id: int
    stamp: int
    revision: int


class Database:
    def __init__(self, url: str) -> None:
        address = _parse(url)
        self.is_sqlite = address.get_backend_name() == "sqlite"
        self.trust_seconds = SQLITE_TRUST_SECONDS if self.is_sqlite else POSTGRES_TRUST_SECONDS
        self.engine = _sqlite_engine(address) if self.is_sqlite else _postgres_engine(address)
        # SQLite waits by sleeping and retrying; within a process, a queue is fairer and quicker.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )
        self._watcher: Any = None
        self._watcher_lock = threading.Lock()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot: all of its queries see the same moment."""
        with self._availability(), self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing. After the block, the change is on disk and every process will see it."""
        with self._writer, self._availability(), self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
        time.sleep(self.trust_seconds)

    def stamp(self, name: str) -> Stamp | None:
        """How far a collection has changed. It is asked very often, so it bypasses SQLAlchemy."""
        mark = "?" if self.is_sqlite else "%s"
        query = f"SELECT id, stamp, revision FROM collections WHERE name = {mark}"
        with self._watcher_lock:
            try:
                if self._watcher is None:
                    self._watcher = self._open_watcher()
                rows = self._watcher.execute(query, (name,)).fetchall()
            except self.engine.dialect.loaded_dbapi.Error:
                self._close_watcher()
                with self.read() as connection:  # the pool reconnects, or says why it cannot
                    rows = connection.exec_driver_sql(query, (name,)).all()
        return Stamp(*rows[0]) if rows else None

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps the old pages of deleted documents.

        Writers wait meanwhile, so it gives up if a long read or write is in the way.
        """
        if not self.is_sqlite:
            return
        with self._availability(), self.engine.connect() as connection:
            connection.detach()  # No other caller may get its short patience.
            connection.exec_driver_sql(f"PRAGMA busy_timeout = {_LOG_PATIENCE_MILLISECONDS}")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def close(self) -> None:
        with self._watcher_lock:
            self._close_watcher()
        self.engine.dispose()

    def _open_watcher(self) -> Any:
        pooled = self.engine.raw_connection()
        watcher: Any = pooled.driver_connection
        pooled.detach()
        self._detached = pooled  # it would close the connection if it were collected
        if not self.is_sqlite:
            watcher.autocommit = True
        return watcher

    def _close_watcher(self) -> None:
        if self._watcher is not None:
            self._watcher.close()
            self._watcher = None

    @contextmanager
    def _availability(self) -> Iterator[None]:
        try:
            yield
        except (exc.DBAPIError, exc.TimeoutError) as error:
            if not _is_refusal(error):
                raise
            reason = str(getattr(error, "orig", error)).partition("\nLINE ")[0]
            log.warning("database unavailable", extra=fields(reason=reason))
            if any(sign in reason.lower() for sign in _FULL_DISK):
                raise disk_full() from error
            raise DatabaseUnavailable(reason) from error


def _is_refusal(error: Exception) -> bool:
    """Whether the database is at fault, and not the query."""
    if isinstance(error, exc.OperationalError | exc.InterfaceError | exc.TimeoutError):
        return True
    cause = getattr(error, "orig", None)
    code = getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorname", None)
    return code in _REFUSALS


def disk_full() -> Unavailable:
    return Unavailable(
        "The disk is full or failing, so nothing was stored; free some space", "disk_full"
    )


def upsert(
    connection: Connection, table: Table, rows: list[tuple[Any, ...]], only_if: str = "TRUE"
) -> None:
    """Insert or replace rows that hold every column, in order. Plain SQL halves the cost."""
    if not rows:
        return
    names = [column.name for column in table.columns]
    keys = [column.name for column in table.primary_key]
    key_of = itemgetter(*map(names.index, keys))
    if connection.dialect.name == "sqlite":
        values = f"VALUES ({', '.join(['?'] * len(names))})"
    elif len(rows) == 1 or len(set(map(key_of, rows))) < len(rows):
        values = f"VALUES ({', '.join(['%s'] * len(names))})"
    else:
        # PostgreSQL plans an unprepared statement for each row, so columns go as arrays in one.
        # That one cannot write a key twice.
        types = [_ARRAY_TYPES[column.type.python_type] for column in table.columns]
        arrays = ", ".join(f"%b::{name}[]" for name in types)
        values = f"SELECT * FROM unnest({arrays})"
        rows = [tuple(map(_array, table.columns, zip(*rows, strict=True)))]
    updates = ", ".join(f"{name} = excluded.{name}" for name in names if name not in keys)
    connection.exec_driver_sql(
        f"INSERT INTO {table.name} ({', '.join(names)}) {values} "
        f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {updates} WHERE {only_if}",
        rows,
    )


def _array(column: ColumnElement[Any], values: tuple[Any, ...]) -> list[Any]:
    """The driver refuses an array that mixes integers and floats."""
    if column.type.python_type is float:
        return [None if value is None else float(value) for value in values]
    return list(values)


def _parse(url: str) -> URL:
    try:
        address = make_url(url)
    except (exc.ArgumentError, ValueError):
        address = URL.create("unknown")
    if address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if address.drivername == "sqlite" and address.database not in (None, "", ":memory:"):
        return address
    raise InvalidInput(
        "LOOKALIKE_DATABASE_URL must look like postgresql://user:password@host/database "
        "or sqlite:///path/file.db",
        "invalid_setting",
    )


def _engine(address: URL, **options: Any) -> Engine:
    return create_engine(
        address, json_deserializer=orjson.loads, hide_parameters=True, **_POOL, **options
    )


def _postgres_engine(address: URL) -> Engine:
    timeouts = {"connect_timeout": 5, "tcp_user_timeout": 15_000, "keepalives_idle": 15}
    unset = {name: value for name, value in timeouts.items() if name not in address.query}
    # A prepared statement belongs to one server connection, which a pooler in transaction mode
    # hands to any client. For the same reason, nothing here may outlive its transaction.
    return _engine(address, pool_pre_ping=True, connect_args={**unset, "prepare_threshold": None})


def _sqlite_engine(address: URL) -> Engine:
    engine = _engine(address, connect_args={"timeout": _BUSY_SECONDS, "isolation_level": None})

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        # This puts several ads on a page. Only a new file takes it.
        connection.execute("PRAGMA page_size = 16384")
        _use_wal(connection)
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _use_wal(connection: sqlite3.Connection) -> None:
    """Switching a new file to WAL does not wait for other processes that are doing the same."""
    for tries_left in reversed(range(100)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if not tries_left or error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.02)
