"""From what a caller gives to a query: an id, a draft, a text, examples or a user's history."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lookalike.documents import Document
from lookalike.errors import InvalidInput
from lookalike.search import taste
from lookalike.search.access import Access
from lookalike.search.drafts import draft_seed, text_seed
from lookalike.search.index import Index
from lookalike.search.options import Examples, Options
from lookalike.search.seeds import Seed
from lookalike.search.selection import Query
from lookalike.search.taste import Event

_Example = int | Document  # a row, or a document of another collection


def for_row(index: Index, row: int, options: Options, seen: Sequence[str] = ()) -> Query:
    """`seen` holds more ids to exclude."""
    excluded = _excluded(index, options, seen)
    return Query([Seed.at(index, row)], given=[row], excluded=excluded, wording=row)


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
    asked = list(dict.fromkeys([*examples.like, *examples.unlike]))
    past_likes, past_dislikes = taste.weigh(history, time.time(), params)
    past = _stored(index, access, [*past_likes, *past_dislikes])
    given: Mapping[str, _Example]
    if foreign is None:
        given = _stored(index, access, asked)
        past = {key: row for key, row in past.items() if key not in given}
    else:
        given = foreign

    likes = _weighted(given, dict.fromkeys(reversed(examples.like), params.apply))
    dislikes = _weighted(given, dict.fromkeys(reversed(examples.unlike), 1.0))
    like_seeds = _seeds(index, likes + _weighted(past, past_likes), params.likes)
    dislike_seeds = _seeds(index, dislikes + _weighted(past, past_dislikes), params.dislikes)
    text = (examples.text or "").strip()
    is_open = not (text or examples.like or examples.min_score or examples.since)
    return Query(
        seeds=taste.interests(like_seeds, text_seed(index, text) if text else None, params),
        dislikes=dislike_seeds,
        given=[row for row in (*given.values(), *past.values()) if isinstance(row, int)],
        excluded=_excluded(index, examples, seen),
        wording=None if like_seeds else {"text": text},
        or_else_recent=is_open and bool(examples.user or dislike_seeds),
        missing=[key for key in asked if key not in given],
    )


def _stored(index: Index, access: Access, ids: Sequence[str]) -> dict[str, int]:
    return {key: row for key in ids if (row := access.row_of(index, key)) is not None}


def _weighted(
    found: Mapping[str, _Example], weights: dict[str, float]
) -> list[tuple[_Example, float]]:
    return [(found[key], weight) for key, weight in weights.items() if key in found]


def _seeds(index: Index, examples: list[tuple[_Example, float]], most: int) -> list[Seed]:
    """Of examples that come newest first: the newest, and the weightiest of the others."""
    kept = examples[:1] + sorted(examples[1:], key=lambda example: -example[1])[: most - 1]
    seeds = []
    for example, weight in kept:
        seed = Seed.at(index, example) if isinstance(example, int) else draft_seed(index, example)
        seeds.append(replace(seed, weight=weight))
    return seeds


def _excluded(index: Index, options: Options, seen: Sequence[str]) -> list[int]:
    rows = map(index.row_of, (*options.exclude, *seen))
    return [row for row in rows if row is not None]
