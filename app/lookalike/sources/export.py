"""Writing documents as JSON Lines or CSV, and undoing that for an import.

`cluster` and `cluster_label` mark an export. `left_feed_at` may stand before them, and `similar`
after. A document's own field of such a name gets one more leading underscore.
"""

import codecs
import csv
import io
import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from lookalike.documents import MAX_FIELDS, NUMBER_FIELDS, Document, to_iso, to_timestamp
from lookalike.sources.columns import FIELDS
from lookalike.sources.records import Record
from lookalike.sources.values import parse_other, parse_text, typed

CLUSTER_COLUMNS = ("cluster", "cluster_label")
CLOSED_COLUMN = "left_feed_at"
OVERFLOW_COLUMN = "other_fields"  # in CSV, the rarest fields when there are too many
CHUNK_BYTES = 2**18

_RESERVED = re.compile(r"_*(cluster|cluster_label|left_feed_at)")
_RESERVED_WITH_HITS = re.compile(_RESERVED.pattern + "|_*similar")
_TEXT_FIELDS = frozenset(FIELDS) - {*NUMBER_FIELDS, "salary"}
# What starts a formula, also after spaces or in full width; and the guard, so that it is undone.
_NEEDS_GUARD = re.compile(r"[=+\-@＝＋－＠'\s]")


class Exported(NamedTuple):
    body: bytes  # the stored document
    cluster: int | None
    label: str | None
    closed_at: float | None = None
    similar: list[Document] | None = None


def write_json_lines(documents: Iterable[Exported]) -> Iterator[bytes]:
    chunk = bytearray()
    for body, cluster, label, closed_at, similar in documents:
        if any(name in body for name in (b'cluster":', b'_label":', b'_feed_at":', b'similar":')):
            reserved = _RESERVED if similar is None else _RESERVED_WITH_HITS
            fields = orjson.loads(body).items()
            body = orjson.dumps({"_" * bool(reserved.fullmatch(k)) + k: v for k, v in fields})
        added: Document = {} if closed_at is None else {CLOSED_COLUMN: to_iso(closed_at)}
        added |= {"cluster": cluster, "cluster_label": label}
        if similar is not None:
            added["similar"] = similar
        chunk += body[:-1] + b"," + orjson.dumps(added)[1:] + b"\n"
        if len(chunk) >= CHUNK_BYTES:
            yield bytes(chunk)
            chunk.clear()
    yield bytes(chunk)


def write_csv(documents: Iterable[Exported]) -> Iterator[bytes]:
    """The header needs every field's name, so the documents wait in a temporary file."""
    names: Counter[str] = Counter()
    document: Document = {}
    with tempfile.TemporaryFile() as spool:
        for chunk in write_json_lines(documents):
            spool.write(chunk)
            for line in chunk.splitlines():
                names.update((document := orjson.loads(line)).keys())
        last = [*CLUSTER_COLUMNS, *["similar"] * _has_hits(document)]
        spool.seek(0)
        yield codecs.BOM_UTF8  # without which Excel takes the file for Windows text
        yield from _csv_chunks(map(orjson.loads, spool), names, last)


def is_exported(record: Record) -> bool:
    return "cluster_label" in record and "cluster" in record


def restore(record: Record, from_cells: bool) -> tuple[Document, float | None]:
    """The document that an exported line or row was made from, and when it was closed."""
    reserved = _RESERVED_WITH_HITS if _has_hits(record) else _RESERVED
    if from_cells:
        cells = {name.removeprefix("'"): cell for name, cell in record.items() if cell != ""}
        record = {name: _value(name, cell) for name, cell in cells.items()}
        if isinstance(record.get(OVERFLOW_COLUMN), dict):
            record |= record.pop(OVERFLOW_COLUMN)
    document = {
        name[1:] if reserved.fullmatch(name) else name: value
        for name, value in record.items()
        if name.startswith("_") or not reserved.fullmatch(name)
    }
    return document, to_timestamp(str(record.get(CLOSED_COLUMN)))


def _has_hits(record: Record) -> bool:
    return list(record)[-2:] == ["cluster_label", "similar"]


def _value(name: str, cell: Any) -> Any:
    """Only what the export writes for a number is one: 1e-07 is, and 1.50 was text."""
    if not isinstance(cell, str):
        return parse_text(cell) if name in _TEXT_FIELDS else parse_other(cell)
    if cell[0] == "'" or name in _TEXT_FIELDS:
        return cell.removeprefix("'")
    try:
        value = orjson.loads(cell) if cell[0] in "-0123456789" else typed(cell)
    except orjson.JSONDecodeError:
        return cell
    return value if isinstance(value, bool) or _cell(value) == cell else cell


def _csv_chunks(
    documents: Iterable[Document], names: Counter[str], last: list[str]
) -> Iterator[bytes]:
    own = [name for name in FIELDS if name in names or name in ("id", "title", "text")]
    others = [name for name, _ in names.most_common() if name not in (*FIELDS, *last)]
    # A name that a header cannot carry goes with the overflow.
    fitting = [name for name in others if name and name == name.strip() and name != OVERFLOW_COLUMN]
    columns = own + fitting[:MAX_FIELDS]
    overflow = set(others) - set(columns)
    header = [*columns, *([OVERFLOW_COLUMN] if overflow else []), *last]

    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(_cell, header))
    for document in documents:
        if "similar" in last:
            document["similar"] = [hit["id"] for hit in document["similar"]]
        if overflow:
            rare = {name: value for name, value in document.items() if name in overflow}
            document[OVERFLOW_COLUMN] = rare or None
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
