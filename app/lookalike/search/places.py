"""Distances between documents and points."""

import re
from collections.abc import Sequence

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.sites import Point, chord_of, point_at
from lookalike.errors import InvalidInput
from lookalike.facts.place import find_place
from lookalike.search.index import Index
from lookalike.search.parts import Part

_PAIR = re.compile(r"\s*([+-]?\d+(?:\.\d*)?)\s*,\s*([+-]?\d+(?:\.\d*)?)\s*", re.ASCII)


def coordinates(near: str) -> Point | None:
    """None for what may be a town's name."""
    match = _PAIR.fullmatch(near)
    if match and abs(float(match[1])) <= 90 and abs(float(match[2])) <= 180:
        return point_at(float(match[1]), float(match[2]))
    if any(map(str.isalpha, near)):
        return None
    raise ValueError("near must be a town, or a latitude and a longitude such as 53.8,-1.55")


def origin(index: Index, near: str) -> Point:
    if point := coordinates(near):
        return point
    if (place := find_place(near, index.model.space.geography)) is None:
        raise InvalidInput(
            f"No town is known as {near!r}; add its country, or give a position: 53.8,-1.55",
            "unknown_place",
        )
    return point_at(place.lat, place.lon)


def within(index: Index, origins: Sequence[Point], radius_km: float) -> Array:
    """A mask of the rows that have a place this near to one of the origins."""
    least_cosine = 1 - chord_of(radius_km) ** 2 / 2

    def in_part(part: Part) -> Array:
        sites = part.segment.sites
        is_near = (sites.points @ np.array(origins).T >= least_cosine).any(axis=1)
        near_before = np.append(0, np.cumsum(is_near))[sites.point_starts]
        return np.asarray((np.diff(near_before) > 0).take(part.corpus.facts["places"].codes))

    return index.column(in_part)
