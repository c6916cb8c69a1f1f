"""Copying every row between databases, of the same kind or not."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any

from sqlalchemy import JSON, Connection, MetaData, Table, delete, select

from lookalike.store.collections import Collection
from lookalike.store.tables import collections, keys, model_folder

_BATCH_ROWS = 200  # A document may hold a megabyte.


def collection_names(connection: Connection) -> list[str]:
    return list(connection.scalars(select(collections.c.name)))


def copy_all(source: Connection, target: Connection) -> None:
    """Into empty tables of the same revision."""
    for table in _tables(target):
        for rows in _batches(source, table):
            target.execute(table.insert(), rows)


def model_files(connection: Connection) -> dict[int, str]:
    """By the id of their collection."""
    query = select(collections.c.id, collections.c.model_file)
    return {owner: name for owner, name in connection.execute(query) if name}


def set_model_file(connection: Connection, collection_id: int, name: str) -> None:
    change = collections.update().where(collections.c.id == collection_id)
    connection.execute(change.values(model_file=name))


def replace_all(source: Connection, target: Connection) -> Mapping[int, int]:
    """The collections get new ids, which are returned by the old ones.

    Servers key their caches by those ids, so one that is running sees only the restored data.
    A target in use keeps its keys, or those revoked since the backup would come back.
    """
    is_in_use = collection_names(target) or target.execute(select(keys.c.id)).first()
    kept = [model_folder.name, keys.name] if is_in_use else [model_folder.name]
    tables = [table for table in _tables(source) if table.name not in (*kept, collections.name)]
    for table in [*reversed(tables), collections]:
        target.execute(delete(table))

    new_ids: dict[int, int] = {}
    for row in chain.from_iterable(_batches(source, collections)):
        row["restores"] = Collection(**row).restores_with_one_now()
        old_id = row.pop("id")
        added = target.execute(collections.insert().returning(collections.c.id), row)
        new_ids[old_id] = added.scalar_one()
    for table in tables:
        for rows in _batches(source, table):
            if "collection_id" in table.c:
                rows = [row | {"collection_id": new_ids.get(row["collection_id"])} for row in rows]
            target.execute(table.insert(), rows)
    return new_ids


def _tables(connection: Connection) -> list[Table]:
    """Owners first. They are read from the database, which may be of an older revision."""
    found = MetaData()
    found.reflect(connection, only=lambda name, _: name != "alembic_version")
    for table in found.sorted_tables:
        for column in table.columns:
            if isinstance(column.type, JSON):
                column.type = JSON(none_as_null=bool(column.nullable))
    return found.sorted_tables


def _batches(connection: Connection, table: Table) -> Iterator[list[dict[str, Any]]]:
    with connection.execute(select(table), execution_options={"yield_per": _BATCH_ROWS}) as result:
        for rows in result.mappings().partitions(_BATCH_ROWS):
            yield [dict(row) for row in rows]
