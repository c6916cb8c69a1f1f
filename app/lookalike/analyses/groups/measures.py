"""The chosen documents, read in batches and kept only as numbers."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from lookalike.analyses import boilerplate
from lookalike.analyses.bags import Bags
from lookalike.analyses.groups.names import NameSample
from lookalike.analyses.groups.options import GroupOptions
from lookalike.analyses.groups.prices import Price, price_of
from lookalike.analyses.groups.selection import Reader, Selection, names_in
from lookalike.analyses.lda import Report
from lookalike.documents import Document, name_of
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, map_chunks
from lookalike.engine.fields import fold
from lookalike.engine.fit import Caller
from lookalike.text.markup import plain_text
from lookalike.text.tokens import Tokens

MOST_CATEGORIES = 50
OTHER = "(other)"  # no category, or one too rare to stand alone
_BATCH = 2000
_MOST_IMAGES = 100


class _Measure(NamedTuple):
    shape: tuple[int, int, float]
    price: Price | None
    category: str
    company: str


@dataclass(frozen=True)
class Measures:
    """One row for each document of the selection."""

    shape: Array  # the lengths of text and title in characters, and the number of images
    prices: list[Price | None]
    categories: Array  # positions in `category_names`
    category_names: list[str]
    companies: list[str]  # empty for none
    bags: Bags | None


def measure(
    selection: Selection,
    read: Reader,
    options: GroupOptions,
    analyser: Analyser,
    report: Report,
    call: Caller,
) -> Measures:
    def batches() -> Iterator[list[Document]]:
        for start in range(0, len(selection.ids), _BATCH):
            report(start / len(selection.ids))
            ids = selection.ids[start : start + _BATCH]
            found = {document["id"]: document for document in read(ids)}
            # One that has been deleted meanwhile is blank.
            yield [found.get(document_id, {}) for document_id in ids]

    names = NameSample.read(selection, read) if "text" in options.blocks else None
    if names:
        analyser = analyser.for_documents(read(selection.ids[:_BATCH]))
        muted = (*analyser.stop_words, *options.stop_words, *names.phrases())
        analyser = replace(analyser, stop_words=muted)
    parts = map_chunks(partial(call, _measure_batch, options, analyser), batches())
    measured = [each for batch, _ in parts for each in batch]
    bags = None
    if names:
        bags = Bags.join([own for _, own in parts if own])
        bags = names.without_local(bags, selection.group_members, analyser)
    categories, category_names = _number_categories([each.category for each in measured])
    return Measures(
        shape=np.array([each.shape for each in measured], float),
        prices=[each.price for each in measured],
        categories=categories,
        category_names=category_names,
        companies=[each.company for each in measured],
        bags=bags,
    )


def _measure_batch(
    options: GroupOptions, analyser: Analyser, documents: list[Document]
) -> tuple[list[_Measure], Bags | None]:
    measured = [_measure(document, options) for document in documents]
    if "text" not in options.blocks:
        return measured, None
    return measured, Bags.of(_tokens(documents, analyser), len(documents))


def _tokens(documents: list[Document], analyser: Analyser) -> Tokens:
    """Two employers are not alike for having the same lawyers, nor is a city its largest one."""
    languages = analyser.languages(documents)
    tokens = analyser.tokenise(documents, languages).together
    if not any(document.get("company") for document in documents):
        return tokens
    tokens = boilerplate.without_asides(tokens, documents, analyser, languages)
    return boilerplate.without_repeats(tokens)


def _measure(document: Document, options: GroupOptions) -> _Measure:
    text, title = (len(plain_text(document.get(part) or "").strip()) for part in ("text", "title"))
    images = min(max(document.get("images") or 0, 0), _MOST_IMAGES)
    # Grouped by their category, documents would only show that each group is itself.
    categories = names_in(document, options.category) if options.category != options.by else []
    category = fold(categories[0]) if categories else OTHER
    company = fold(name_of(document.get("company")) or "")
    return _Measure((text, title, images), price_of(document), category, company)


def _number_categories(categories: Sequence[str]) -> tuple[Array, list[str]]:
    sizes = Counter(categories)
    common = set(sorted(sizes, key=lambda name: (-sizes[name], name))[:MOST_CATEGORIES])
    names = sorted(common if len(common) == len(sizes) else common | {OTHER})
    positions = {name: names.index(name if name in common else OTHER) for name in sizes}
    return np.array([positions[name] for name in categories]), names
