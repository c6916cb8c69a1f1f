"""The chosen posts, read in batches and kept only as numbers."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lookalike.analyses.bags import Bags
from lookalike.analyses.groups.names import local_names, name_phrases
from lookalike.analyses.groups.options import GroupOptions
from lookalike.analyses.groups.selection import Selection, values_of
from lookalike.documents import Document
from lookalike.engine.arrays import Array
from lookalike.engine.fields import fold
from lookalike.engine.settings import Settings
from lookalike.text.markup import plain_text

Reader = Callable[[list[str]], list[Document]]

MOST_CATEGORIES = 50
OTHER = "(other)"  # no category, or one too rare to stand alone
_BATCH = 2000
_SAMPLE_CHARACTERS = 3000
_CITY_WORDS = 4
_MOST_IMAGES = 100
_MOST_PRICE = 1e15
_NAME_SAMPLE = (200, 10_000)  # the posts that are searched for names: per group, and in all


@dataclass(frozen=True)
class Posts:
    """One row per post of the selection."""

    shape: Array  # the lengths of text and title in characters, and the number of images
    prices: Array  # NaN for none
    categories: Array  # places in `category_names`
    category_names: list[str]
    words: Bags | None


def read_posts(
    selection: Selection,
    read: Reader,
    options: GroupOptions,
    settings: Settings,
    report: Callable[[float], None],
) -> Posts:
    numbers: list[tuple[float, ...]] = []
    categories: list[str] = []

    def batches() -> Iterator[list[Document]]:
        for start in range(0, len(selection.ids), _BATCH):
            report(start / len(selection.ids))
            ids = selection.ids[start : start + _BATCH]
            found = {document["id"]: document for document in read(ids)}
            batch = [found.get(document_id, {}) for document_id in ids]
            numbers.extend(map(_numbers, batch))
            categories.extend(_category(document, options) for document in batch)
            yield batch

    words = None
    if "text" in options.blocks:
        samples, cities = _samples(selection, read)
        muted = (
            *settings.stop_words,
            *options.stop_words,
            *cities,
            *name_phrases(selection.names, samples),
        )
        words = Bags.of(batches(), settings.model_copy(update={"stop_words": muted}))
        local = local_names(words, selection.members[: len(samples)], samples, settings)
        words = words.with_words(np.flatnonzero(~local))
    else:
        for _ in batches():
            pass
    table = np.array(numbers)
    return Posts(table[:, :3], table[:, 3], *_number_categories(categories), words)


def _samples(selection: Selection, read: Reader) -> tuple[list[str], list[str]]:
    """For each group, the plain text of some of its posts; and the cities of those posts."""
    most = min(_NAME_SAMPLE[0], _NAME_SAMPLE[1] // len(selection.names))
    samples, cities = [], set[str]()
    for group in range(len(selection.names)):
        posts = read([selection.ids[row] for row in selection.members[[group]].indices[:most]])
        parts = (post.get(part) or "" for post in posts for part in ("title", "text"))
        samples.append("\n".join(plain_text(part)[:_SAMPLE_CHARACTERS] for part in parts))
        cities.update(city.partition(",")[0] for post in posts for city in values_of(post, "city"))
    return samples, sorted(city for city in cities if len(city.split()) <= _CITY_WORDS)


def _numbers(document: Document) -> tuple[float, ...]:
    text, title = (len(plain_text(document.get(part) or "").strip()) for part in ("text", "title"))
    images = min(max(document.get("images") or 0, 0), _MOST_IMAGES)
    price = document.get("price") or 0
    return text, title, images, min(price, _MOST_PRICE) if price > 0 else np.nan


def _category(document: Document, options: GroupOptions) -> str:
    # Grouped by their category, posts would only show that each group is itself.
    names = values_of(document, options.category) if options.category != options.by else []
    return fold(names[0]) if names else OTHER


def _number_categories(categories: Sequence[str]) -> tuple[Array, list[str]]:
    sizes = Counter(categories)
    common = set(sorted(sizes, key=lambda name: (-sizes[name], name))[:MOST_CATEGORIES])
    names = sorted(common if len(common) == len(sizes) else common | {OTHER})
    places = {name: names.index(name if name in common else OTHER) for name in sizes}
    return np.array([places[name] for name in categories]), names
