"""Lookalike as a library: the service's own fit and search, with no database or server."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypeVar

import orjson
from pydantic import ValidationError
from threadpoolctl import threadpool_limits

from lookalike.documents import Change, Document, check_document
from lookalike.engine.arrays import row_chunks
from lookalike.engine.encoder import TitleVectors
from lookalike.engine.fit import Caller, Draft
from lookalike.engine.labels import Description
from lookalike.engine.meanings import titles_of, with_meanings
from lookalike.engine.model import Model
from lookalike.engine.params import Params
from lookalike.engine.settings import Settings
from lookalike.errors import InvalidInput, NotFound, describe_validation
from lookalike.search import queries
from lookalike.search.hits import Hits
from lookalike.search.index import Index
from lookalike.search.options import Examples, Options, check_profiles
from lookalike.search.plan import Context
from lookalike.search.ranking import search
from lookalike.search.reposts import identity_at, reposts_of
from lookalike.search.selection import Query

Chosen = TypeVar("Chosen", bound=Options)


class Recommender:
    """
    >>> recommender = Recommender.fit(documents, k="auto")
    >>> hits = recommender.similar("4711", filter=["city=Leeds"])
    """

    def __init__(
        self,
        model: Model,
        settings: Settings,
        written: dict[str, Change],
        title_vectors: TitleVectors | None = None,
    ) -> None:
        if title_vectors is not None:
            titles = titles_of(model)
            title_vectors = title_vectors.only(titles)
            for fuller in title_vectors.completing(title_vectors.lacking(titles), steps=1):
                title_vectors = fuller
            model = with_meanings(model, titles, title_vectors)
        self._title_vectors = title_vectors
        self.settings = settings
        self.index = Index.of(model)
        self._written = written
        self._context = Context(weights=settings.weights)

    @classmethod
    def fit(
        cls,
        documents: Iterable[Mapping[str, Any]],
        params: Params | None = None,
        encoder: str | TitleVectors | None = None,
        call: Caller = operator.call,
        **settings: Any,
    ) -> Self:
        """The documents are as for `POST /documents`, and the keywords as for `PATCH /settings`.

        `encoder` names a sentence-transformers model, or holds vectors that one has given.
        `call(function, *arguments)` reads each batch of documents, perhaps in another process.
        """
        chosen = _settings(settings)
        written = _changes(documents, 0)
        model = _fit(Draft(chosen, params=params), list(written.values()), written, call)
        return cls(
            model, chosen, written, TitleVectors(encoder) if isinstance(encoder, str) else encoder
        )

    def refit(
        self,
        documents: Iterable[Mapping[str, Any]] = (),
        deleted: Iterable[str | int] = (),
        **settings: Any,
    ) -> Self:
        """A recommender with these changes, whose clusters keep their ids."""
        chosen = _settings(self.settings.model_dump() | settings)
        changes = {str(key): Change(str(key), None) for key in deleted}
        for key, change in _changes(documents, self.index.newest).items():
            changes[key] = change._replace(added=self._written.get(key, change).added)
        written = {key: each for key, each in (self._written | changes).items() if each.body}
        draft = Draft(chosen, self.index.model, self.index.model.space.params)
        added = changes if draft.keeps_tokens else written
        model = _fit(draft, list(added.values()), written)
        return type(self)(model, chosen, written, self._title_vectors)

    def similar(self, document_id: str | int, **options: Any) -> Hits:
        """The keywords are the options of `GET /similar/{id}`."""
        chosen = self._options(Options, options)
        return self._search(queries.for_row(self.index, self._row_of(document_id), chosen), chosen)

    def search(self, text: str | None = None, **options: Any) -> Hits:
        """By a text, or by `like` and `unlike`, as `POST /similar`."""
        examples = self._options(Examples, {"text": text, **options})
        queries.require_examples(examples)
        query = queries.for_examples(self.index, examples, self._context.access)
        hits = self._search(query, examples)
        hits.missing = query.missing
        return hits

    def reposts(self, document_id: str | int) -> list[str]:
        index, row = self.index, self._row_of(document_id)
        rows = reposts_of(index, identity_at(index, row), index.open().rows)
        return sorted(index.id_at(other) for other in rows if other != row)

    def facts(self, document_id: str | int) -> dict[str, Any]:
        return self.index.facts_at(self._row_of(document_id))

    def cluster_of(self, document_id: str | int) -> int:
        return self.index.cluster_at(self._row_of(document_id))

    @property
    def clusters(self) -> dict[int, Description]:
        """Each cluster's label and top terms, by its id."""
        return dict(
            zip(self.index.cluster_ids, self.index.model.clusters.descriptions, strict=True)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """For pickling, without what searches have worked out."""
        return type(self), (self.index.model, self.settings, self._written, self._title_vectors)

    def read(self, ids: Sequence[str]) -> list[Document]:
        return _read(self._written, ids)

    def _options(self, kind: type[Chosen], values: dict[str, Any]) -> Chosen:
        options = kind.checked(values).with_profile(self.settings.profiles)
        for name in ("seed_collection", "exclude_seen_by", "user"):
            if getattr(options, name, None) is not None:
                raise InvalidInput(f"{name} needs the service, which stores collections and users")
        return options

    def _search(self, query: Query, options: Options) -> Hits:
        return search(self.index, query, options, self._context, self.read)

    def _row_of(self, document_id: str | int) -> int:
        if (row := self.index.row_of(str(document_id))) is None:
            raise NotFound(f"There is no document {document_id!r}", "document_not_found")
        return row


def _fit(
    draft: Draft, changes: list[Change], written: dict[str, Change], call: Caller = operator.call
) -> Model:
    with threadpool_limits(1):  # as in the service; more threads round differently
        draft.add((changes[rows] for rows in row_chunks(len(changes))), call)
        model = draft.fit(lambda ids: _read(written, ids))
    if model is None:
        raise InvalidInput("There are no documents to fit", "no_documents")
    return model


def _settings(values: dict[str, Any]) -> Settings:
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        raise InvalidInput(describe_validation(error.errors()), "invalid_settings") from None
    check_profiles(settings.profiles)
    return settings


def _changes(documents: Iterable[Mapping[str, Any]], revision: int) -> dict[str, Change]:
    changes = {}
    for number, document in enumerate(documents):
        # A data frame's rows hold NaN for an empty cell.
        given = {name: value for name, value in document.items() if not _is_nan(value)}
        try:
            checked = check_document(given)
        except InvalidInput as error:
            raise InvalidInput(f"Document {number}: {error.detail}", error.code) from None
        changes[checked.id] = Change(checked.id, checked.body, revision + number + 1)
    return changes


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and value != value


def _read(written: dict[str, Change], ids: Sequence[str]) -> list[Document]:
    return [orjson.loads(written[key].body or b"") for key in ids if key in written]
