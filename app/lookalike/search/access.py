"""What a caller may see of a collection."""

from collections.abc import Iterable
from dataclasses import dataclass

from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.errors import Forbidden
from lookalike.facts.place import Geography
from lookalike.facts.read import read_facts
from lookalike.search.conditions import parse_filter
from lookalike.search.index import Index
from lookalike.search.members import covers, pruned


@dataclass(frozen=True)
class Access:
    fields: frozenset[str] | None = None  # None stands for all
    filters: tuple[str, ...] = ()  # documents that fail one do not exist for the caller
    closed: bool = True  # whether closed documents can be more than seeds

    def allows(self, field: str) -> bool:
        if self.fields is None or field == "id":
            return True
        return field in self.fields or any(covers(name, field) for name in self.fields)

    def require(self, fields: Iterable[str]) -> None:
        """The refusal is the same whether or not a document has the field."""
        for field in fields:
            if not self.allows(field):
                raise Forbidden(f"This key may not read the field {field[:200]!r}")

    def reads_words(self, index: Index) -> bool:
        """Whether it sees every field that terms come from."""
        counted = ("title", "text", *index.model.settings.text_fields)
        return all(map(self.allows, counted))

    def visible(self, document: Document) -> Document:
        """Without the fields that the caller may not see."""
        return document if self.fields is None else pruned(document, "", self.allows) or {}

    def admits(self, document: Document) -> bool:
        """Whether the filters hold for a document that is in no index."""
        conditions = list(map(parse_filter, self.filters))
        if any(condition.field.startswith("facts.") for condition in conditions):
            document = document | {"facts": read_facts(document, Geography())}
        return all(condition.holds_for(document) for condition in conditions)

    def admitted(self, index: Index) -> Array:
        """A mask of the living rows that pass the filters. Do not change it."""

        def passing() -> Array:
            mask = index.alive
            for text in self.filters:
                mask = mask & parse_filter(text).mask(index)
            return mask

        return index.memo.get(self.filters, passing) if self.filters else index.alive

    def row_of(self, index: Index, document_id: str) -> int | None:
        row = index.row_of(document_id)
        return row if row is None or not self.filters or self.admitted(index)[row] else None


UNRESTRICTED = Access()
