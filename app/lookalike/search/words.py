"""Which rows hold some words, in any inflection."""

from functools import partial

import numpy as np

from lookalike.engine.analyser import text_of
from lookalike.engine.arrays import Array, find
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

    def in_part(part: Part) -> Array:
        languages = part.corpus.facts["language"]
        tokenisers = [analyser.tokeniser_of(language) for language in languages.decoded]
        using: dict[int, Array] = {}
        mask = np.zeros(part.size, bool)
        for tokeniser in set(tokenisers):
            tokens = tokeniser([words])
            terms = with_kind(tokens.terms[tokens.kinds != STOP], WORD).tolist()
            holds = np.array([each is tokeniser for each in tokenisers]).take(languages.codes)
            for term in terms:
                if term not in using:
                    using[term] = _using(part, term)
                holds &= using[term]
            mask |= holds & bool(terms)
        return mask

    return index.column(in_part)


def field_has_words(index: Index, field: str, words: str) -> Array:
    tokeniser = index.model.space.analyser.tokeniser
    wanted = with_kind(search_terms(tokeniser, words), WORD)

    def in_part(part: Part) -> Array:
        column = part.values(field)
        terms, owners = part.memo.get(("terms", field), partial(_terms_of, part, field, tokeniser))
        holds = np.ones(len(column.values), bool)
        for term in wanted:
            holds &= np.bincount(owners[terms == term], minlength=len(holds)) > 0
        return holds.take(column.codes)

    return index.column(in_part)


def _terms_of(part: Part, field: str, tokeniser: Tokeniser) -> tuple[Array, Array]:
    held = [searchable(values, field) for values in part.values(field).decoded]
    tokens = tokeniser([text_of({"_": values}, "_") for values in held])
    return with_kind(tokens.terms, WORD), tokens.texts


def _using(part: Part, term: int) -> Array:
    counts = part.corpus.words
    mask = np.zeros(part.size, bool)
    for column in find(np.array([term | WORD, term | MUTED], np.uint64), counts.terms).tolist():
        if column >= 0:
            mask[counts.rows_using(column)] = True
    return mask
