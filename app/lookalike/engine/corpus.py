"""Documents once they are read: all that a fit or a query needs, worked out once per change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import orjson

from lookalike.documents import Change, Document
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, Strings, join_rows
from lookalike.engine.columns import Column
from lookalike.engine.fields import Fields
from lookalike.engine.marks import marks_of
from lookalike.engine.shelf import NO_SHELF, Shelf
from lookalike.engine.terms import TermCounts
from lookalike.facts.language import language_of
from lookalike.facts.level import level_of
from lookalike.facts.pay import Pay, pay_of
from lookalike.facts.place import Geography, Location, is_remote, locate, location_of

CARD_FIELDS = ("title", "company", "city", "url")  # what a hit carries unless it is told otherwise
FACTS = ("level", "remote", "language", "places", "pay")
_LONGEST_CARD_VALUE = 1000


@dataclass(frozen=True)
class Corpus:
    ids: Strings
    titles: Strings
    cards: Strings  # the JSON of each document, without its long values
    long_fields: list[str]  # those that some card lacks
    marks: Array
    words: TermCounts
    fields: Fields
    locations: Column  # what each document says of its place
    facts: dict[str, Column]  # without "places" until the corpus is located

    def __len__(self) -> int:
        return len(self.marks)

    @classmethod
    def of(
        cls, documents: Sequence[Document], analyser: Analyser, changes: Sequence[Change] = ()
    ) -> Self:
        languages = list(map(language_of, documents))
        tokens = analyser.tokenise(documents, languages)
        locations = list(map(location_of, documents))
        long_fields = {"text"}
        return cls(
            ids=Strings.pack([document["id"].encode() for document in documents]),
            titles=Strings.pack([_utf8(document.get("title") or "") for document in documents]),
            cards=Strings.pack([_card(document, long_fields) for document in documents]),
            long_fields=sorted(long_fields),
            marks=marks_of(documents, tokens, changes),
            words=TermCounts.of(tokens, len(documents), analyser.ngram_range),
            fields=Fields.of(documents),
            locations=Column.of(locations, Location.to_bytes),
            facts={
                "level": Column.of(map(level_of, documents)),
                "remote": Column.of(map(is_remote, documents, locations)),
                "language": Column.of(languages),
                "pay": Column.of(map(pay_of, documents), _pay_json),
            },
        )

    @classmethod
    def of_changes(cls, analyser: Analyser, changes: Sequence[Change]) -> Self:
        """The documents that these changes write."""
        written = [change for change in changes if change.body is not None]
        return cls.of([orjson.loads(change.body or b"") for change in written], analyser, written)

    @classmethod
    def join(cls, parts: Sequence[Self], rows: Array, shelf: Shelf = NO_SHELF) -> Self:
        """The chosen rows of the parts, as if these were stacked."""
        ends = np.cumsum([len(part) for part in parts])
        new_rows = np.full(ends[-1], -1, np.int32)
        new_rows[rows] = np.arange(len(rows))
        facts = [name for name in FACTS if all(name in part.facts for part in parts)]
        return cls(
            ids=Strings.join([part.ids for part in parts], rows),
            titles=shelf.put(Strings.join([part.titles for part in parts], rows)),
            cards=shelf.put(Strings.join([part.cards for part in parts], rows)),
            long_fields=sorted({name for part in parts for name in part.long_fields}),
            marks=shelf.put(join_rows([part.marks for part in parts], rows)),
            words=TermCounts.join([part.words for part in parts], rows, shelf),
            fields=shelf.put(
                Fields.join([part.fields for part in parts], np.split(new_rows, ends[:-1]))
            ),
            locations=Column.join([part.locations for part in parts], rows),
            facts={name: Column.join([part.facts[name] for part in parts], rows) for name in facts},
        )

    def outline(self) -> Self:
        """Without the words, cards and fields, which are most of its bytes."""
        words, cards = TermCounts.blank(len(self)), Strings.blank(len(self))
        return replace(self, words=words, cards=cards, fields=Fields.of([]))

    def located(self, geography: Geography) -> Self:
        """With its places. They come last, as namesakes depend on where the other ads are."""
        return self.with_places(_places(self.locations, geography))

    def with_places(self, places: Column) -> Self:
        return replace(self, facts=self.facts | {"places": places})

    def languages(self) -> list[str | None]:
        """Of each row, where it could be told."""
        column = self.facts["language"]
        return [column.decoded[code] for code in column.codes.tolist()]

    def facts_at(self, row: int) -> dict[str, Any]:
        return {name: self.facts[name].at(row) for name in FACTS}


def learn_places(locations: Column) -> tuple[Geography, Column]:
    """Where a corpus's ads are as a whole, and each one's places."""
    counts = np.bincount(locations.codes, minlength=len(locations.values))
    distinct = map(Location.from_bytes, locations.values.unpack())
    geography = Geography.learn(Counter(dict(zip(distinct, counts.tolist(), strict=True))))
    return geography, _places(locations, geography)


def _places(locations: Column, geography: Geography) -> Column:
    def places(location: bytes) -> bytes:
        found = locate(Location.from_bytes(location), geography)
        return orjson.dumps([place._asdict() for place in found] or None)

    return locations.map(places)


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def _pay_json(pay: Pay | None) -> bytes:
    return orjson.dumps(pay and pay._asdict())


def _card(document: Document, long_fields: set[str]) -> bytes:
    """Notes in `long_fields` the names of the values that it leaves out."""
    card = dict(document)
    card.pop("text", None)
    body = orjson.dumps(card)
    if len(body) > _LONGEST_CARD_VALUE:
        for name in card.keys() - {"id", *CARD_FIELDS}:
            if len(orjson.dumps(card[name])) > _LONGEST_CARD_VALUE:
                long_fields.add(name)
                del card[name]
        body = orjson.dumps(card)
    return body
