"""Likes and dislikes as probes: one for each interest, so that two trades are not averaged into neither."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from lookalike.engine.space import VECTOR_UNIT
from lookalike.search.probes import Probe, dot

Kind = Literal["view", "like", "apply", "dislike"]

KIND_WEIGHTS: dict[str, float] = {"view": 1, "like": 3, "apply": 5}
HALF_LIFE_DAYS = 30
_FADE_PER_DOCUMENT = 0.97  # so that within one visit, too, the latest counts most
_FAINTEST = 1e-6
MOST_LIKES = 50
MOST_DISLIKES = 10
MOST_INTERESTS = 6
SAME_INTEREST = 0.4


class Event(NamedTuple):
    document_id: str
    kind: str
    at: float


def weigh(events: Sequence[Event], now: float) -> tuple[dict[str, float], dict[str, float]]:
    """The weight of each liked and each disliked document, from events that come newest first.

    Of a like and a dislike of one document the later holds. A view never undoes a dislike.
    """
    verdicts: dict[str, str] = {}
    for event in events:
        if event.kind != "view":
            verdicts.setdefault(event.document_id, event.kind)
    likes: dict[str, float] = {}
    dislikes: dict[str, float] = {}
    for document_id, kind, at in events:
        freshness = max(0.5 ** (max(now - at, 0) / 86_400 / HALF_LIFE_DAYS), _FAINTEST)
        if verdicts.get(document_id) == "dislike":
            if kind == "dislike":
                dislikes[document_id] = freshness
        elif kind != "dislike":
            weight = KIND_WEIGHTS[kind] * freshness * _FADE_PER_DOCUMENT ** min(len(likes), 200)
            likes[document_id] = max(likes.get(document_id, 0), weight)
    return likes, dislikes


def interests(likes: Sequence[Probe], dislikes: Sequence[Probe]) -> list[Probe]:
    """Each like joins the first stronger one of its cluster that it resembles, or starts an interest."""
    groups: list[list[Probe]] = []
    for like in sorted(likes, key=lambda probe: -probe.weight):
        for group in groups:
            leader = group[0]
            if (
                leader.place == like.place
                and dot(leader.vector[None], like.vector)[0] >= SAME_INTEREST * VECTOR_UNIT**2
            ):
                group.append(like)
                break
        else:
            groups.append([like])
    totals = np.array([sum(like.weight for like in group) for group in groups])
    # The square root leaves room in the list for a lesser interest.
    strongest = np.argsort(-totals, kind="stable")[:MOST_INTERESTS].tolist()
    probes = [Probe.blend(groups[place], float(np.sqrt(totals[place]))) for place in strongest]
    for probe in probes:
        probe.dislikes = dislikes
    return probes
