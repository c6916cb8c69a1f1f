"""Likes and dislikes as seeds: one for each interest, so that two trades do not blur."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from lookalike.engine.encodings import VECTOR_UNIT
from lookalike.engine.params import Taste
from lookalike.engine.sites import Point
from lookalike.search.seeds import Seed

Kind = Literal["view", "like", "apply", "dislike"]

_FAINTEST = 1e-6
_MOST_FADED = 200
_MOST_ORIGINS = 3


class Event(NamedTuple):
    document_id: str
    kind: str
    at: float


def weigh(
    events: Sequence[Event], now: float, params: Taste
) -> tuple[dict[str, float], dict[str, float]]:
    """The weight of each liked and each disliked document; events and results are newest first.

    Of a like and a dislike of one document the later holds. A view never undoes a dislike.
    """
    verdicts: dict[str, str] = {}
    for event in events:
        if event.kind != "view":
            verdicts.setdefault(event.document_id, event.kind)
    likes: dict[str, float] = {}
    dislikes: dict[str, float] = {}
    for document_id, kind, at in events:
        days = max(now - at, 0) / 86_400
        freshness = max(0.5 ** (days / params.half_life_days), _FAINTEST)
        if verdicts.get(document_id) == "dislike":
            if kind == "dislike":
                dislikes.setdefault(document_id, freshness)
        elif kind != "dislike":
            fade = params.fade_per_document ** min(len(likes), _MOST_FADED)
            weight = getattr(params, kind) * freshness * fade
            likes[document_id] = max(likes.get(document_id, 0), weight)
    return likes, dislikes


def interests(likes: Sequence[Seed], text: Seed | None, params: Taste) -> list[Seed]:
    """`likes` come newest first. The text leads, and the newest like is always heard."""
    groups = _groups(likes, params)
    # The square root leaves room in the list for a lesser interest.
    blended = [Seed.blend(group, sum(like.weight for like in group) ** 0.5) for group in groups]
    strongest = sorted(blended, key=lambda seed: -seed.weight)[: params.interests]
    for seed, group in zip(blended, groups, strict=True):
        if any(like is likes[0] for like in group):
            seed.weight = max(seed.weight, params.newest_share * strongest[0].weight)
            if not any(seed is other for other in strongest):
                strongest[-1] = seed
    if text is not None:
        strongest.insert(0, replace(text, weight=sum(seed.weight for seed in strongest) + 0.01))
    return _at_own_place_and_level(strongest, likes, text, params)


def _groups(likes: Sequence[Seed], params: Taste) -> list[list[Seed]]:
    """Each like joins the first stronger one of its cluster that it resembles, if any."""
    groups: list[list[Seed]] = []
    for like in sorted(likes, key=lambda seed: -seed.weight):
        vector = like.vectors["vector"].astype(np.float32) / VECTOR_UNIT**2
        for group in groups:
            leader = group[0]
            is_alike = leader.vectors["vector"] @ vector >= params.same_interest
            if leader.cluster == like.cluster and is_alike:
                group.append(like)
                break
        else:
            groups.append([like])
    return groups


def _at_own_place_and_level(
    seeds: list[Seed], likes: Sequence[Seed], text: Seed | None, params: Taste
) -> list[Seed]:
    """A person has the same places and level in all interests. What their text says wins."""
    place_weights: defaultdict[Point, float] = defaultdict(float)
    level_weights: defaultdict[str, float] = defaultdict(float)
    for like in likes:
        for point in () if like.is_remote else like.points:
            place_weights[point] += like.weight / len(like.points)
        if like.level:
            level_weights[like.level] += like.weight
    heaviest = sorted(place_weights, key=lambda point: -place_weights[point])[:_MOST_ORIGINS]
    least = params.origin_share * max(place_weights.values(), default=0)
    points: Sequence[Point] = [point for point in heaviest if place_weights[point] >= least]
    level = max(level_weights, key=level_weights.__getitem__, default=None)
    if text is not None:
        points, level = text.points or points, text.level or level
    return [replace(seed, points=points, is_remote=False, level=level) for seed in seeds]
