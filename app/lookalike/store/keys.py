"""Scoped keys, of which only a digest is stored."""

from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, insert, select

from lookalike.store.tables import keys as table


class Key(NamedTuple):
    id: str
    digest: str
    name: str
    scope: dict[str, Any]
    expires_at: float | None
    created_at: float


_KEYS = select(*(table.c[name] for name in Key._fields))


def add(connection: Connection, key: Key) -> None:
    connection.execute(insert(table).values(key._asdict()))


def by_digest(connection: Connection, digest: str) -> Key | None:
    row = connection.execute(_KEYS.where(table.c.digest == digest)).first()
    return None if row is None else Key(*row)


def every(connection: Connection) -> list[Key]:
    """Oldest first."""
    return [Key(*row) for row in connection.execute(_KEYS.order_by(table.c.created_at))]


def remove(connection: Connection, key_id: str) -> bool:
    """Whether it existed."""
    return connection.execute(delete(table).where(table.c.id == key_id)).rowcount > 0
