"""What the caller of a request may do and see."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self, get_args

import orjson

from lookalike.documents import Document
from lookalike.errors import Forbidden, Unauthorized
from lookalike.runtime.service import Service, unknown_document
from lookalike.search.access import UNRESTRICTED, Access
from lookalike.services import documents
from lookalike.store.documents import Stored

# A key is given actions. From those and its limits follow the finer needs that routes declare.
Action = Literal["read", "write", "admin"]
Need = Literal["read", "list", "users", "write", "import", "admin"]
EVERYTHING = "*"
_ID_ALONE = Access(fields=frozenset())

_REQUIREMENTS: dict[Need, str] = {
    "read": "a key with the action read",
    "list": "the admin key, or a scoped key with the action read",
    "users": "the admin key, or a key with the actions read and write",
    "write": "the admin key, or a key with the action write",
    "import": "the admin key, or a key with the action write and no filter",
    "admin": "the admin key",
}


@dataclass(frozen=True)
class Grant:
    needs: frozenset[Need]
    collections: frozenset[str] | None = None  # None stands for all of them.
    access: Access = UNRESTRICTED
    refusal: str | None = None  # Why the caller counts as having no key.

    @classmethod
    def scoped(
        cls,
        actions: Collection[Action],
        collections: Collection[str],
        fields: Collection[str],
        filters: Collection[str] = (),
        closed: bool = False,
    ) -> Self:
        reads, writes = "read" in actions, "write" in actions
        met: dict[Need, bool] = {
            "read": reads,
            "list": reads,
            "users": reads and writes,
            "write": writes,
            "import": writes and not filters,
            "admin": False,
        }
        needs = frozenset(need for need in met if met[need] or "admin" in actions)
        return cls(needs, _names(collections), Access(_names(fields), tuple(filters), closed))

    @cached_property
    def key(self) -> str:
        """It hashes far quicker than the fields do."""
        return repr(self)

    def reaches(self, collection: str | None) -> bool:
        """None stands for the whole service."""
        return self.collections is None or collection in self.collections

    def require(self, need: Need, collection: str | None) -> None:
        """None stands for the whole service."""
        self.require_somewhere(need)
        if not self.reaches(collection):
            wanted = "every collection" if collection is None else f"the collection {collection!r}"
            raise Forbidden(f"This needs a key that reaches {wanted}")

    def require_somewhere(self, need: Need) -> None:
        if self.refusal:
            raise Unauthorized(self.refusal)
        if need not in self.needs:
            raise Forbidden(f"This needs {_REQUIREMENTS[need]}")

    def shown(self, body: bytes) -> bytes:
        """A document's JSON without the fields that the key may not see."""
        access = self.access if "read" in self.needs else _ID_ALONE
        return body if access.fields is None else orjson.dumps(access.visible(orjson.loads(body)))

    @property
    def guard(self) -> documents.Guard | None:
        """It keeps writes within the key's filter."""
        return self._require_within_filter if self.access.filters else None

    def _require_within_filter(self, document: Document) -> None:
        if not self.access.admits(document):
            raise Forbidden(
                f"The document {document['id']!r} is outside this key's filter; nothing was changed"
            )


def read_document(service: Service, collection: str, document_id: str, grant: Grant) -> Stored:
    """With all its fields. One out of the key's sight is refused as if it did not exist."""
    stored = documents.stored(service, collection, document_id, open_only=not grant.access.closed)
    if grant.access.filters and not grant.access.admits(orjson.loads(stored.body)):
        raise unknown_document(collection, document_id)
    return stored


def _names(names: Collection[str]) -> frozenset[str] | None:
    return None if EVERYTHING in names else frozenset(names)


ADMIN = Grant(frozenset(get_args(Need)))
NO_KEY = Grant(frozenset(), refusal="Send a key, in the header Authorization: Bearer KEY")
WRONG_KEY = Grant(frozenset(), refusal="The key is wrong, or has been revoked")
EXPIRED_KEY = Grant(frozenset(), refusal="The key has expired")
