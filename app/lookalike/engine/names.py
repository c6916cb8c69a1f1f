"""The names of places and companies, which say where the work is and not what it is."""

from collections.abc import Sequence

import numpy as np

from lookalike.documents import Document, name_of
from lookalike.engine.analyser import Analyser, text_of
from lookalike.engine.arrays import Array
from lookalike.engine.fields import PLACE_FIELDS
from lookalike.engine.hashes import find_hashes
from lookalike.text.tokens import TITLE_PAIR, WORD, combine, ngrams, with_kind


class Names:
    """The words of some documents' own companies and places."""

    def __init__(
        self,
        documents: Sequence[Document],
        analyser: Analyser,
        languages: Sequence[str | None] | None = None,
    ) -> None:
        self._analyser = analyser
        self._languages = analyser.languages(documents) if languages is None else languages
        places = [" ".join(text_of(each, field) for field in PLACE_FIELDS) for each in documents]
        self._titles = [each.get("title") or "" for each in documents]
        self._places = self._words(places)
        self._companies = self._words([name_of(each.get("company")) or "" for each in documents])

    def in_titles(self, least_share: float) -> Array:
        """The words that titles mostly use as names, and the title pairs that hold one."""
        rows, words = self._words(self._titles)
        keys = _keys(rows, words)
        company_keys = _keys(*self._companies)
        # "Nurse" is still the work at Swift Nursing: a title must have a company's whole name.
        unnamed = self._companies[0][~np.isin(company_keys, keys)]
        is_company = np.isin(keys, company_keys) & ~np.isin(rows, unnamed)
        is_own = is_company | np.isin(keys, _keys(*self._places))

        numbers = np.unique(words, return_inverse=True)[1]
        is_name = (np.bincount(numbers, is_own) > least_share * np.bincount(numbers))[numbers]
        pairs, starts = ngrams(words, rows, 2)
        named_pairs = pairs[is_name[starts] | is_name[starts + 1]]
        return np.append(words[is_name], with_kind(named_pairs, TITLE_PAIR))

    def are_own(self, rows: Array, words: Array) -> Array:
        """Which words stand in the company or place of the document that they come from."""
        names = np.unique(np.append(_keys(*self._companies), _keys(*self._places)))
        return find_hashes(_keys(rows, words), names) >= 0

    def _words(self, texts: list[str]) -> tuple[Array, Array]:
        tokens = self._analyser.tokenise_texts(texts, self._languages)
        is_word = tokens.kinds == WORD
        return tokens.texts[is_word], tokens.terms[is_word]


def _keys(rows: Array, words: Array) -> Array:
    return combine(rows.astype(np.uint64), words)
