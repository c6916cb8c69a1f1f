"""Documents after tokenising: all that a fit or a query needs of them, worked out once per change."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import orjson
from scipy import sparse
from xxhash import xxh3_64_intdigest

from lookalike.documents import Document
from lookalike.engine.arrays import Array, Sparse, Strings, find
from lookalike.engine.fields import Fields, value_key
from lookalike.engine.settings import Settings
from lookalike.text.asides import TITLE_PADDING
from lookalike.text.fingerprints import BINS, fingerprints, title_keys
from lookalike.text.tokens import MUTED, STOP, TITLE, WORD, Tokeniser, Tokens, ngrams, with_kind

CARD_FIELDS = ("title", "company", "city", "url")

# Hashes that tell documents, companies and reposts apart. A `company` of 0 means none.
MARKS = np.dtype([("id", "u8"), ("company", "u8"), ("title", "u8"), ("text", f"V{BINS}")])


def id_key(document_id: str) -> int:
    return xxh3_64_intdigest(document_id.encode(errors="replace"))


def tokenise(documents: Sequence[Document], settings: Settings) -> Tokens:
    """Text 2n is the title of document n, and text 2n + 1 its text."""
    return settings.tokeniser(
        [document.get(part) or "" for document in documents for part in ("title", "text")]
    )


@dataclass(frozen=True)
class TermCounts:
    """How often each document uses each term, as the three arrays of a CSR matrix."""

    terms: Array  # the term of each column, sorted; see `lookalike.text.tokens` for the kinds
    counts: Array
    columns: Array
    row_starts: Array

    @property
    def matrix(self) -> Sparse:
        shape = (len(self.row_starts) - 1, len(self.terms))
        return sparse.csr_array((self.counts, self.columns, self.row_starts), shape=shape)

    @classmethod
    def of(cls, tokens: Tokens, documents: int, settings: Settings) -> Self:
        is_word = tokens.kinds == WORD
        in_title = is_word & (tokens.texts & 1 == 0)
        phrases = [(in_title, size, TITLE) for size in (1, 2)]
        phrases += [(is_word, size, WORD) for size in range(2, settings.ngram_range[1] + 1)]

        # Single words are numbered through their spellings, which are far fewer than their uses.
        counted = np.flatnonzero(tokens.kinds != STOP)
        kinds = (
            tokens.kinds[counted] if settings.ngram_range[0] == 1 else np.full(len(counted), MUTED)
        )
        slots = tokens.words[counted] * 2 + (kinds == MUTED)
        slot_terms = np.zeros(slots.max(initial=-1) + 1, np.uint64)
        slot_terms[slots] = tokens.terms[counted]
        used = np.flatnonzero(slot_terms)
        found = [np.where(used & 1, with_kind(slot_terms[used], MUTED), slot_terms[used])]
        owners = [tokens.texts[counted]]
        for chosen, size, kind in phrases:
            if kind == TITLE or size >= settings.ngram_range[0]:
                texts = tokens.texts[chosen]
                hashes, starts = ngrams(tokens.terms[chosen], texts, size)
                found.append(with_kind(hashes, kind))
                owners.append(texts[starts])
        terms, numbers = np.unique(np.concatenate(found), return_inverse=True)
        slot_columns = np.zeros(len(slot_terms), np.intp)
        slot_columns[used] = numbers[: len(used)]
        columns = np.concatenate([slot_columns[slots], numbers[len(used) :]])

        rows = (np.concatenate(owners) >> 1).astype(np.int64)
        cells, counts = np.unique(rows << 32 | columns, return_counts=True)
        row_starts = np.searchsorted(cells, np.arange(documents + 1) << 32).astype(np.int32)
        return cls(
            terms, np.minimum(counts, 255).astype(np.uint8), cells.astype(np.int32), row_starts
        )

    @classmethod
    def join(cls, parts: Sequence[Self], rows: Array) -> Self:
        """The chosen rows of the parts, as if these were stacked."""
        if len(parts) == 1 and len(rows) == len(parts[0].row_starts) - 1:
            return parts[0].take(rows)
        terms = np.concatenate([part.terms for part in parts])
        terms.sort()
        terms = terms[np.concatenate([[True], terms[1:] != terms[:-1]])] if len(terms) else terms
        stacked = sparse.vstack([part._renumbered(terms).matrix for part in parts], format="csr")[
            rows
        ]
        used = np.zeros(len(terms), bool)
        used[stacked.indices] = True
        columns = (
            stacked.indices
            if used.all()
            else (np.cumsum(used, dtype=np.int32) - 1)[stacked.indices]
        )
        return cls(terms[used], stacked.data, columns, stacked.indptr)

    def _renumbered(self, terms: Array) -> Self:
        if len(terms) == len(self.terms):
            return self
        places = np.searchsorted(terms, self.terms).astype(np.int32)
        return type(self)(terms, self.counts, places.take(self.columns), self.row_starts)

    def take(self, rows: Array | slice) -> Self:
        """Some rows, with the same columns."""
        matrix = self.matrix[rows]
        return type(self)(self.terms, matrix.data, matrix.indices, matrix.indptr)

    def rows_using(self, column: int) -> Array:
        return np.searchsorted(self.row_starts, np.flatnonzero(self.columns == column), "right") - 1


@dataclass(frozen=True)
class Corpus:
    ids: Strings
    cards: Strings  # the JSON of a hit's default fields, without braces, so that a reply is a join
    marks: Array
    words: TermCounts
    fields: Fields

    def __len__(self) -> int:
        return len(self.marks)

    @classmethod
    def of(cls, documents: Sequence[Document], settings: Settings) -> Self:
        tokens = tokenise(documents, settings)
        cards = [
            {name: document.get(name) for name in ("id", *CARD_FIELDS)} for document in documents
        ]
        return cls(
            Strings.pack([document["id"].encode() for document in documents]),
            Strings.pack([orjson.dumps(card)[1:-1] for card in cards]),
            _marks(documents, tokens, settings),
            TermCounts.of(tokens, len(documents), settings),
            Fields.of(documents),
        )

    @classmethod
    def join(cls, parts: Sequence[Self], rows: Array | None = None) -> Self:
        """The chosen rows of the parts, as if these were stacked; by default, all."""
        ends = np.cumsum([len(part) for part in parts])
        rows = np.arange(ends[-1]) if rows is None else rows
        new_rows = np.full(ends[-1], -1, np.int32)
        new_rows[rows] = np.arange(len(rows))
        order = rows.tolist()

        def pick(columns: list[Strings]) -> Strings:
            strings = [string for column in columns for string in column.unpack()]
            return Strings.pack([strings[row] for row in order])

        return cls(
            pick([part.ids for part in parts]),
            pick([part.cards for part in parts]),
            np.concatenate([part.marks for part in parts]).take(rows),
            TermCounts.join([part.words for part in parts], rows),
            Fields.join([part.fields for part in parts], np.split(new_rows, ends[:-1])),
        )


def _marks(documents: Sequence[Document], tokens: Tokens, settings: Settings) -> Array:
    count = len(documents)
    marks = np.zeros(count, MARKS)
    marks["id"] = [id_key(document["id"]) for document in documents]
    companies = [document.get("company") for document in documents]
    marks["company"] = [
        value_key("company", company) if company and isinstance(company, str | int) else 0
        for company in companies
    ]

    owners, in_text = tokens.texts >> 1, (tokens.texts & 1).astype(bool)
    prints = fingerprints(tokens.terms[in_text], owners[in_text], count)
    marks["text"] = prints.view(MARKS["text"]).ravel()
    # With no text to compare, the same title from another company is another job.
    in_title = np.flatnonzero(~in_text)
    in_title = in_title[find(tokens.terms[in_title], _title_padding(settings.tokeniser)) < 0]
    marks["title"] = title_keys(tokens.terms[in_title], owners[in_title], count)
    marks["title"] += marks["company"] * ~prints.any(axis=1)
    return marks


@lru_cache(4)
def _title_padding(tokeniser: Tokeniser) -> Array:
    return np.unique(tokeniser([TITLE_PADDING]).terms)
