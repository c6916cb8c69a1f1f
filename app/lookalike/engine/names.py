"""The names of places and companies, which say where the work is and not what it is."""

from collections.abc import Sequence

import numpy as np

from lookalike.documents import Document
from lookalike.engine.arrays import Array, find
from lookalike.engine.settings import Settings
from lookalike.text.tokens import TITLE, WORD, combine, ngrams, with_kind

NAME_SHARE = 0.4  # of the titles with a word, those in which it is the ad's own place or company


def name_terms(documents: Sequence[Document], settings: Settings) -> Array:
    """The words that these documents' titles use as names, and the title terms that hold one."""
    titles = settings.tokeniser([document.get("title") or "" for document in documents])
    words, owners = titles.terms[titles.kinds == WORD], titles.texts[titles.kinds == WORD]
    keys = _keys(owners, words)
    place_keys = _field_keys(documents, settings, "city", "location")[0]
    company_keys, company_owners = _field_keys(documents, settings, "company")
    # "Nurse" is still the work at Swift Nursing: a title names a company only if it has the whole name.
    lacking = company_owners[~np.isin(company_keys, keys)]
    is_own = np.isin(keys, place_keys) | (np.isin(keys, company_keys) & ~np.isin(owners, lacking))

    numbers = np.unique(words, return_inverse=True)[1]
    is_name = (np.bincount(numbers, is_own) > NAME_SHARE * np.bincount(numbers))[numbers]
    pairs, starts = ngrams(words, owners, 2)
    in_titles = np.concatenate([words[is_name], pairs[is_name[starts] | is_name[starts + 1]]])
    return np.concatenate([words[is_name], with_kind(in_titles, TITLE)])


def is_own_name(
    documents: Sequence[Document], settings: Settings, owners: Array, words: Array
) -> Array:
    """Which words stand in the company or place of the document that they come from."""
    names = _field_keys(documents, settings, "company", "city", "location")[0]
    return find(_keys(owners, words), np.unique(names)) >= 0


def _field_keys(
    documents: Sequence[Document], settings: Settings, *fields: str
) -> tuple[Array, Array]:
    """A key for each word in these fields, and the document that it belongs to."""
    values = ([document.get(field) for field in fields] for document in documents)
    tokens = settings.tokeniser(
        [" ".join(text for text in row if isinstance(text, str)) for row in values]
    )
    words, owners = tokens.terms[tokens.kinds == WORD], tokens.texts[tokens.kinds == WORD]
    return _keys(owners, words), owners


def _keys(owners: Array, words: Array) -> Array:
    return combine(owners.astype(np.uint64), words)
