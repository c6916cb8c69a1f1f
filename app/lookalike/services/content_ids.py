"""Finding the stored ad of a row that has no id.

An import derives such an id from the row. POST /documents derives it from the document, and so did
the imports of version 0.1, whose ads must not be doubled by the next import of their file.
"""

import re

import orjson

from lookalike.documents import Checked, check_document, derived_id
from lookalike.store import documents
from lookalike.store.database import Connection

_DERIVED = re.compile(r"[0-9a-f]{24}")


def with_stored_ids(
    connection: Connection, collection_id: int, batch: list[Checked]
) -> list[Checked]:
    derived = [document.id for document in batch if _DERIVED.fullmatch(document.id)]
    unknown = set(derived) - documents.existing(connection, collection_id, derived)
    choices = {document.id: _content_ids(document) for document in batch if document.id in unknown}
    candidates = [id for ids in choices.values() for id in ids]
    stored = documents.existing(connection, collection_id, candidates)

    def renamed(document: Checked) -> Checked:
        for id in choices.get(document.id, ()):
            if id in stored:
                return check_document(orjson.loads(document.body) | {"id": id})
        return document

    return list(map(renamed, batch))


def _content_ids(document: Checked) -> list[str]:
    """An import gives both `salary` and `price`, where the stored ad may have had only one."""
    fields = orjson.loads(document.body)
    return [
        derived_id({name: value for name, value in fields.items() if name not in ("id", absent)})
        for absent in ("id", "price", "salary")
    ]
