"""From what a caller gives to a query: an id, a draft, a text, examples or a user's history."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lookalike.documents import Document
from lookalike.engine.encodings import VECTOR_UNIT
from lookalike.errors import InvalidInput
from lookalike.facts.read import document_of_text
from lookalike.search import taste
from lookalike.search.access import Access
from lookalike.search.index import Index
from lookalike.search.options import Examples, Options
from lookalike.search.seeds import Seed
from lookalike.search.selection import Query
from lookalike.search.taste import Event


def for_row(index: Index, row: int, options: Options, seen: Sequence[str] = ()) -> Query:
    """`seen` holds more ids to exclude."""
    excluded = _excluded(index, options, seen)
    return Query([Seed.at(index, row)], given=[row], excluded=excluded, wording=index.id_at(row))


def draft_seed(index: Index, document: Document) -> Seed:
    (seed,) = Seed.of_documents(index, [document])
    return seed.with_meaning(index, document.get("title") or "")


def for_draft(
    index: Index, document: Document, options: Options, seen: Sequence[str] = ()
) -> Query:
    seed = draft_seed(index, document)
    excluded = _excluded(index, options, seen)
    return Query([seed], drafts=[seed.identity], excluded=excluded, wording=document)


def require_examples(examples: Examples) -> None:
    if not ((examples.text or "").strip() or examples.like or examples.unlike or examples.user):
        raise InvalidInput("Give at least one of text, like, unlike and user")


def for_examples(
    index: Index,
    examples: Examples,
    access: Access,
    history: Sequence[Event] = (),
    seen: Sequence[str] = (),
    foreign: Mapping[str, Document] | None = None,
) -> Query:
    """`foreign` holds the documents of `like` and `unlike`, if they are of another collection."""
    params = index.model.space.params.taste
    named = [(key, params.apply) for key in reversed(examples.like)]
    named_dislikes = [(key, 1.0) for key in reversed(examples.unlike)]
    past_likes, past_dislikes = taste.weigh(history, time.time(), params)
    asked = list(dict.fromkeys([*examples.like, *examples.unlike]))
    stored = [*past_likes, *past_dislikes, *(asked if foreign is None else ())]
    rows = {key: row for key in stored if (row := access.row_of(index, key)) is not None}
    for key in asked if foreign is None else ():
        past_likes.pop(key, None)
        past_dislikes.pop(key, None)

    def seeds(given: list[tuple[str, float]], past: dict[str, float], most: int) -> list[Seed]:
        """Newest first: the newest of all, and then the weightiest."""
        known = [
            (key, weight) for key, weight in given if key in (rows if foreign is None else foreign)
        ]
        given_count = len(known)
        known += [(key, weight) for key, weight in past.items() if key in rows]
        chosen = sorted(range(len(known)), key=lambda at: (at > 0, -known[at][1]))[:most]
        made = []
        for at in sorted(chosen):
            key, weight = known[at]
            if foreign is not None and at < given_count:
                seed = draft_seed(index, foreign[key])
            else:
                seed = Seed.at(index, rows[key])
            made.append(replace(seed, weight=weight))
        return made

    text = (examples.text or "").strip()
    pasted = _text_seed(index, text) if text else None
    likes = seeds(named, past_likes, params.likes)
    dislikes = seeds(named_dislikes, past_dislikes, params.dislikes)
    is_open = not (text or examples.like or examples.min_score or examples.since)
    return Query(
        seeds=taste.interests(likes, pasted, params),
        dislikes=dislikes,
        given=list(rows.values()),
        excluded=_excluded(index, examples, seen),
        wording=None if likes else {"text": text},
        or_else_recent=is_open and bool(examples.user or dislikes),
        missing=[key for key in asked if key not in (rows if foreign is None else foreign)],
    )


def _excluded(index: Index, options: Options, seen: Sequence[str]) -> list[int]:
    rows = map(index.row_of, (*options.exclude, *seen))
    return [row for row in rows if row is not None]


def _text_seed(index: Index, text: str) -> Seed | None:
    """A short first line is the title if it is alone or fits the rest; atop a CV it is a name."""
    params = index.model.space.params.taste
    headline, _, rest = text.partition("\n")
    if len(headline) > params.headline_characters:
        headline, rest = "", text
    facts = document_of_text(text)
    readings = [facts | {"title": headline, "text": rest}]
    if headline and rest.strip():
        readings += [facts | {"title": "", "text": rest}, {"title": headline}]
    seed, *others = Seed.of_documents(index, readings)
    if others and not others[0].is_empty:
        without_title, title = others
        fit = title.vectors["vector"].astype(np.float32) @ without_title.vectors["vector"]
        if fit / VECTOR_UNIT**2 < params.headline_fit:
            seed, headline = without_title, ""
    return None if seed.is_empty else seed.with_meaning(index, headline or rest)
