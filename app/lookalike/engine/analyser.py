"""How a collection's documents become words: each in its own language, with the user's lists."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.facts.language import language_of
from lookalike.text.tokens import Tokeniser, Tokens, tokeniser_for

DEFAULT_LANGUAGE = "en"
_LANGUAGE_SAMPLE = 300


@dataclass(frozen=True)
class DocumentTokens:
    """The words of some documents. In each part, `texts` gives a word's document."""

    titles: Tokens
    texts: Tokens
    fields: list[tuple[Tokens, float]]  # each of the `text_fields`, with its weight

    @cached_property
    def together(self) -> Tokens:
        """Each document's title and then its text and fields, as one text."""
        return Tokens.merge([self.titles, self.texts, *(tokens for tokens, _ in self.fields)])


@dataclass(frozen=True)
class Analyser:
    """Documents that two equal analysers have read have the same terms."""

    language: str = DEFAULT_LANGUAGE  # of a document whose own is unknown, or not looked for
    detects: bool = True
    stop_words: tuple[str, ...] = ()
    synonyms: tuple[tuple[str, ...], ...] = ()
    text_fields: tuple[tuple[str, float], ...] = ()
    ngram_range: tuple[int, ...] = (1, 1)

    @property
    def tokeniser(self) -> Tokeniser:
        """For the collection's main language."""
        return self.tokeniser_of(None)

    def tokeniser_of(self, language: str | None) -> Tokeniser:
        chosen = language if language and self.detects else self.language
        return tokeniser_for(chosen, self.stop_words, self.synonyms)

    def languages(self, documents: Sequence[Document]) -> list[str | None]:
        return [language_of(document) if self.detects else None for document in documents]

    def for_documents(self, documents: Sequence[Document]) -> "Analyser":
        """With the main language of these documents, unless the user has set one."""
        if not self.detects or not documents:
            return self
        sample = documents[:_LANGUAGE_SAMPLE]
        found = Counter(filter(None, self.languages(sample)))
        if 2 * found.total() > len(sample):
            return replace(self, language=max(sorted(found), key=found.__getitem__))
        # Each is too short to tell, but together they may.
        starts = (f"{each.get('title') or ''} {(each.get('text') or '')[:100]}" for each in sample)
        language = language_of({"text": "\n".join(starts)})
        return replace(self, language=language or DEFAULT_LANGUAGE)

    def tokenise(
        self, documents: Sequence[Document], languages: Sequence[str | None] | None = None
    ) -> DocumentTokens:
        known = self.languages(documents) if languages is None else languages

        def field(name: str) -> Tokens:
            return self.tokenise_texts([text_of(each, name) for each in documents], known)

        extra = [(field(name), weight) for name, weight in self.text_fields]
        return DocumentTokens(field("title"), field("text"), extra)

    def tokenise_texts(self, texts: Sequence[str], languages: Sequence[str | None]) -> Tokens:
        rows_of: defaultdict[str | None, list[int]] = defaultdict(list)
        for row, language in enumerate(languages):
            is_own = self.detects and language != self.language
            rows_of[language if is_own else None].append(row)
        parts = []
        for language, rows in (rows_of or {None: []}).items():
            tokens = self.tokeniser_of(language)([texts[row] for row in rows])
            if len(rows) < len(texts):
                tokens = replace(tokens, texts=np.array(rows, np.int32)[tokens.texts])
            parts.append(tokens)
        return Tokens.merge(parts)

    def terms_of(self, words: str, languages: Sequence[str | None] = ()) -> Array:
        """The terms of some words, as the main language and each of these would stem them."""
        tokenisers = {self.tokeniser_of(language) for language in (None, *languages)}
        return np.unique(np.concatenate([tokeniser([words]).terms for tokeniser in tokenisers]))


def values_at(value: Any, path: str) -> list[Any]:
    """What a document holds under a name such as `address.city`. A list gives each member."""
    if isinstance(value, list):
        return [found for member in value for found in values_at(member, path)]
    if not path:
        return [] if value is None or value == "" else [value]
    if not isinstance(value, dict):
        return []
    if path in value:
        return values_at(value[path], "")
    name, _, rest = path.partition(".")
    return values_at(value.get(name), rest) if rest else []


def text_of(document: Document, field: str) -> str:
    if isinstance(value := document.get(field), str):
        return value
    return "\n".join(map(_all_text, values_at(document, field)))


def _all_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(map(_all_text, value.values() if isinstance(value, dict) else value))
    return value if isinstance(value, str) else ""
