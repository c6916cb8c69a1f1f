"""Similar documents: to one, to a text, to several liked ones, or to a user's taste."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from lookalike.documents import Document
from lookalike.engine.settings import RankingWeights
from lookalike.runtime.service import Service, unknown_document
from lookalike.runtime.snapshot import Snapshot
from lookalike.search import queries
from lookalike.search.access import Access
from lookalike.search.hits import Hits
from lookalike.search.index import Index
from lookalike.search.options import Examples, Options
from lookalike.search.plan import Context, Plan
from lookalike.search.ranking import reads_documents, search
from lookalike.search.selection import Query
from lookalike.services import feedback
from lookalike.services.clusters import label_of
from lookalike.services.grants import ADMIN, Grant
from lookalike.store.collections import Collection

Asked = TypeVar("Asked", bound=Options)

_QUICK_DEPTH = 100
_NEWEST_READ_AGAIN = 100


@dataclass(frozen=True)
class _Prepared(Generic[Asked]):
    options: Asked  # with their profile applied
    context: Context
    seeds_from: str | None  # another collection
    is_light: bool


def _prepare(snapshot: Snapshot, asked: Asked, grant: Grant) -> _Prepared[Asked]:
    collection = snapshot.collection
    asked.require(grant.access)
    options = _within(asked.with_profile(collection.settings.get("profiles", {})), grant.access)
    if options.exclude_seen_by or getattr(options, "user", None):
        grant.require("users", collection.name)
    seeds_from = None if options.seed_collection == collection.name else options.seed_collection
    if seeds_from:
        grant.require("read", seeds_from)
    if options.since:
        options = _changed(options, since=_own_cursor(collection, options.since))
    weights = RankingWeights(**collection.settings.get("weights", {}))
    is_heavy = (
        snapshot.index is None
        or snapshot.may_block
        or reads_documents(snapshot.index, options)
        or options.offset + options.limit > _QUICK_DEPTH
        or any((seeds_from, options.exclude_seen_by, options.since))
        or any((options.distinct, options.summary))
    )
    return _Prepared(
        options, Context(grant.access, weights, collection.era), seeds_from, not is_heavy
    )


def _within(options: Asked, access: Access) -> Asked:
    """A profile is the board's own, so it may narrow and order by any field, but shows no more."""
    return _changed(
        options,
        fields=options.fields and list(filter(access.allows, options.fields)),
        summary=list(filter(access.allows, options.summary)),
        include_expired=options.include_expired and access.closed,
    )


def _changed(options: Asked, **changes: object) -> Asked:
    """A plain copy would keep what the options have cached."""
    if all(getattr(options, name) == value for name, value in changes.items()):
        return options
    given = {name: getattr(options, name) for name in options.model_fields_set}
    return options.checked(given | changes)


def _own_cursor(collection: Collection, cursor: str) -> str:
    """One from before a restore is brought into the present era."""
    revision = collection.revision_at(*map(int, cursor.split("-")))
    return cursor if revision is None else f"{collection.era}-{revision}"


class Search(Generic[Asked]):
    """Some options on one snapshot. Searches with the same `key` share their preparation."""

    def __init__(
        self,
        service: Service,
        snapshot: Snapshot,
        options: Asked,
        grant: Grant = ADMIN,
        key: Hashable = None,
    ) -> None:
        prepare = partial(_prepare, snapshot, options, grant)
        if key is None or snapshot.index is None:
            prepared = prepare()
        else:
            prepared = snapshot.index.memo.get((key, grant.key, snapshot.collection.stamp), prepare)
        self._service, self._snapshot, self._access = service, snapshot, grant.access
        self.options, self._context = prepared.options, prepared.context
        self._seeds_from, self._is_light = prepared.seeds_from, prepared.is_light

    @property
    def is_quick(self) -> bool:
        """Whether `to_document` takes a fraction of a millisecond, and never blocks."""
        index = self._snapshot.index
        return self._is_light and bool(index and Plan.is_ready(index, self.options, self._context))

    def to_document(self, document_id: str) -> Hits:
        options, name = self.options, self._snapshot.collection.name
        seen = self._seen()
        if self._seeds_from:
            if (document := self._foreign([document_id]).get(document_id)) is None:
                raise unknown_document(self._seeds_from, document_id)
            return self._hits(seen, lambda index: queries.for_draft(index, document, options, seen))
        if self._snapshot.index is None:
            raise unknown_document(name, document_id)

        def query(index: Index) -> Query:
            if (row := self._access.row_of(index, document_id)) is None:
                raise unknown_document(name, document_id)
            return queries.for_row(index, row, options, seen)

        return self._hits([document_id, *seen[:_NEWEST_READ_AGAIN]], query)

    def to_examples(self: "Search[Examples]") -> Hits:
        examples = self.options
        queries.require_examples(examples)
        asked = list(dict.fromkeys(examples.like + examples.unlike))
        foreign = self._foreign(asked) if self._seeds_from else None
        history, seen = self._history(examples.user), self._seen()
        missing = [key for key in asked if key not in (foreign or {})]

        def query(index: Index) -> Query:
            made = queries.for_examples(index, examples, self._access, history, seen, foreign)
            missing[:] = made.missing
            return made

        liked = [event.document_id for event in history[:_NEWEST_READ_AGAIN]]
        hits = self._hits([*asked, *liked], query)
        hits.missing = missing
        return hits

    def to_json(self, hits: Hits) -> bytes:
        if hits.cluster is None:
            return hits.to_json()
        return hits.to_json(label_of(self._snapshot, hits.cluster, self._access))

    def _hits(self, ids: Sequence[str], query: Callable[[Index], Query]) -> Hits:
        """`ids` are the documents that the query is made from."""
        snapshot = self._snapshot
        if snapshot.index is None:
            hits = Hits()
            hits.cursor = f"{snapshot.collection.era}-{snapshot.collection.revision}"
            return hits

        def find(index: Index) -> Hits:
            return search(index, query(index), self.options, self._context, self._read)

        return snapshot.search(snapshot.holding(ids), find, _rows)[1]

    def _read(self, ids: list[str]) -> list[Document]:
        return self._service.read(self._snapshot.collection.id, ids)

    def _history(self, user: str | None) -> list[feedback.Event]:
        return feedback.history(self._service, self._snapshot.collection.id, user) if user else []

    def _seen(self) -> list[str]:
        return [event.document_id for event in self._history(self.options.exclude_seen_by)]

    def _foreign(self, ids: list[str]) -> dict[str, Document]:
        """Of another collection's documents, only what the caller may see shapes the search."""
        collection = self._service.collection(self._seeds_from or "")
        found = self._service.read(collection.id, [key for key in ids if "\0" not in key])
        admitted = filter(self._access.admits, found)
        return {document["id"]: self._access.visible(document) for document in admitted}


def _rows(hits: Hits) -> list[int]:
    return [hit.row for hit in hits]
