"""Writing documents as JSON Lines or CSV, and undoing that for an import.

A document's cluster travels as `cluster` and `cluster_label`. The pair marks an export, and is not stored
when that is imported. A field of the document's own under either name gets one more leading underscore.
"""

import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from lookalike.documents import DATE_FIELDS, MAX_FIELDS, NUMBER_FIELDS, Document
from lookalike.sources.columns import FIELDS
from lookalike.sources.records import Record
from lookalike.sources.values import typed

CLUSTER_COLUMNS = ("cluster", "cluster_label")
OVERFLOW_COLUMN = (
    "other_fields"  # in CSV, one JSON object for the rarest fields when there are too many
)
CHUNK_BYTES = 2**18

_RESERVED = re.compile(r"_*(cluster|cluster_label)")
_TEXT_FIELDS = frozenset(FIELDS) - frozenset(NUMBER_FIELDS) | frozenset(DATE_FIELDS)
# What starts a formula, also after spaces or in full width; and the guard itself, so that it can be undone.
_NEEDS_GUARD = re.compile(r"[=+\-@＝＋－＠'\s]")


class Exported(NamedTuple):
    body: bytes  # the stored document
    cluster: int | None
    label: str | None


def write_json_lines(documents: Iterable[Exported]) -> Iterator[bytes]:
    chunk = bytearray()
    for body, cluster, label in documents:
        if b'cluster":' in body or b'cluster_label":' in body:
            body = orjson.dumps(_escaped(orjson.loads(body)))
        chunk += b'%b,"cluster":%b,"cluster_label":%b}\n' % (
            body[:-1],
            orjson.dumps(cluster),
            orjson.dumps(label),
        )
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def write_csv(documents: Iterable[Exported]) -> Iterator[bytes]:
    """The header needs every document's field names, so the documents wait in a temporary file."""
    names: Counter[str] = Counter()
    with tempfile.TemporaryFile() as spool:
        for chunk in write_json_lines(documents):
            spool.write(chunk)
            for line in chunk.splitlines():
                names.update(orjson.loads(line).keys())
        spool.seek(0)
        yield from _csv_chunks(map(orjson.loads, spool), names)


def is_exported(record: Record) -> bool:
    return "cluster_label" in record and "cluster" in record


def restore(record: Record) -> Document:
    """The document that an exported JSON line was made from."""
    return {
        name[1:] if name.startswith("_") and _RESERVED.fullmatch(name) else name: value
        for name, value in record.items()
        if name not in CLUSTER_COLUMNS
    }


def restore_cells(record: Record) -> Document:
    """The document that an exported CSV row was made from, as far as cells can tell."""
    document = {}
    for name, cell in record.items():
        if cell == "":
            continue
        if isinstance(cell, str):
            cell = (
                cell[1:]
                if cell[0] == "'"
                else cell
                if name in _TEXT_FIELDS
                else _typed_exactly(cell)
            )
        document[name.removeprefix("'")] = cell
    if isinstance(document.get(OVERFLOW_COLUMN), dict):
        document |= document.pop(OVERFLOW_COLUMN)
    return restore(document)


def _typed_exactly(cell: str) -> Any:
    """Only what the export writes for a number is one: 1e-07 is, and 1.50 was text."""
    try:
        value = orjson.loads(cell) if cell[0] in "-0123456789" else typed(cell)
    except orjson.JSONDecodeError:
        return cell
    return value if isinstance(value, bool) or _cell(value) == cell else cell


def _escaped(document: Document) -> Document:
    return {
        f"_{name}" if _RESERVED.fullmatch(name) else name: value for name, value in document.items()
    }


def _csv_chunks(documents: Iterable[Document], names: Counter[str]) -> Iterator[bytes]:
    own = [name for name in FIELDS if name in names or name in ("id", "title", "text")]
    others = [name for name, _ in names.most_common() if name not in (*FIELDS, *CLUSTER_COLUMNS)]
    # A name that a header cannot carry goes with the overflow.
    fitting = [name for name in others if name and name == name.strip() and name != OVERFLOW_COLUMN]
    columns = own + fitting[:MAX_FIELDS]
    overflow = set(others) - set(columns)
    header = [*columns, *([OVERFLOW_COLUMN] if overflow else []), *CLUSTER_COLUMNS]

    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_cell, header))
    for document in documents:
        if overflow:
            document[OVERFLOW_COLUMN] = {
                name: document[name] for name in document if name in overflow
            } or None
        writer.writerow([_cell(document.get(name)) for name in header])
        if buffer.tell() >= CHUNK_BYTES:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return "'" + value if _NEEDS_GUARD.match(value) else value
    return "" if value is None else orjson.dumps(value).decode()
