"""Which rows hold some words, in any inflection."""

from functools import cache, partial
from typing import Any

import numpy as np
import orjson

from lookalike.compiled import compiled, read_only
from lookalike.engine.analyser import text_of
from lookalike.engine.arrays import Array, find
from lookalike.engine.columns import Column
from lookalike.engine.terms import TermCounts
from lookalike.errors import InvalidInput
from lookalike.search.index import Index
from lookalike.search.members import searchable
from lookalike.search.parts import Part
from lookalike.text.tokens import MUTED, STOP, WORD, Tokeniser, with_kind

MAX_WORDS = 32


def search_terms(tokeniser: Tokeniser, words: str) -> Array:
    tokens = tokeniser([words])
    terms = np.unique(tokens.terms[tokens.kinds != STOP])
    if len(terms) > MAX_WORDS:
        raise InvalidInput(f"A search takes at most {MAX_WORDS} words, not {len(terms)}")
    if not len(terms):
        raise InvalidInput(
            f"{words!r} has no word to search for; function words such as 'the' are ignored",
            "no_search_words",
        )
    return terms


def with_words(index: Index, words: str) -> Array:
    """The rows whose title or text holds all of these words, read in the row's own language."""
    analyser = index.model.space.analyser
    search_terms(analyser.tokeniser, words)

    @cache
    def terms_in(tokeniser: Tokeniser) -> tuple[int, ...]:
        tokens = tokeniser([words])
        return tuple(with_kind(tokens.terms[tokens.kinds != STOP], WORD).tolist())

    def in_part(part: Part) -> Array:
        languages = part.corpus.facts["language"]
        mask = np.zeros(part.size, bool)
        by_language = part.memo.get("rows by language", partial(_rows_by_code, languages))
        for language, rows in zip(languages.decoded, by_language, strict=True):
            terms = terms_in(analyser.tokeniser_of(language))
            for term in terms:
                rows = _using(part.corpus.words, term, rows)
            mask[rows] = bool(terms)
        return mask

    return index.column(in_part)


def _rows_by_code(column: Column) -> list[Array]:
    sizes = np.bincount(column.codes, minlength=len(column.values))
    return np.split(np.argsort(column.codes, kind="stable"), np.cumsum(sizes)[:-1])


def field_has_words(index: Index, field: str, words: str) -> Array:
    tokeniser = index.model.space.analyser.tokeniser
    wanted = with_kind(search_terms(tokeniser, words), WORD)

    def in_part(part: Part) -> Array:
        column = part.values(field)
        terms, owners = part.memo.get(("terms", field), partial(_terms_of, part, field, tokeniser))
        holds = np.ones(len(column.values), bool)
        spans = zip(terms.searchsorted(wanted), terms.searchsorted(wanted, "right"), strict=True)
        for start, end in spans:
            has_term = np.zeros(len(holds), bool)
            has_term[owners[start:end]] = True
            holds &= has_term
        return holds.take(column.codes)

    return index.column(in_part)


def _terms_of(part: Part, field: str, tokeniser: Tokeniser) -> tuple[Array, Array]:
    """The terms of a field's distinct values, sorted, and the value that each stands in."""

    def text_in(values: list[Any]) -> str:
        if len(values) == 1 and isinstance(values[0], str):
            return values[0]
        return text_of({"_": searchable(values, field)}, "_")

    tokens = tokeniser([text_in(orjson.loads(each)) for each in part.values(field).values.unpack()])
    terms = with_kind(tokens.terms, WORD)
    order = np.argsort(terms)
    return terms[order], tokens.texts[order]


def _using(counts: TermCounts, term: int, rows: Array) -> Array:
    """Those of the rows that have the word, muted or not."""
    columns = read_only(counts.columns, np.int32)
    starts, ends = (counts.row_starts.take(each).astype(np.uint64) for each in (rows, rows + 1))
    wanted = find(np.array([term | WORD, term | MUTED], np.uint64), counts.terms).astype(np.int32)
    uses = np.zeros(len(rows), np.int32)
    for column in wanted[wanted >= 0]:
        _count(columns, starts, ends, column, uses)
    return np.asarray(rows[uses > 0])


@compiled
def _count(columns: Array, starts: Array, ends: Array, wanted: np.int32, uses: Array) -> None:
    """Rows are so short that a binary search is no quicker."""
    for row in range(len(starts)):
        found = 0
        for at in range(starts[row], ends[row]):
            found += columns[at] == wanted
        uses[row] += found
