"""Where documents are, as points on the globe."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.engine.arrays import Array
from lookalike.engine.columns import Column

EARTH_RADIUS_KM = 6371.0
NOWHERE, EVERYWHERE = 0, 1  # the sites of a document without a place, and of a remote one
Point = tuple[float, float, float]

# A query works out the nearness of every site, so exact addresses are rounded until they are few.
_MOST_SITES = 8192
_GRID_KM = (0.5, 2, 5, 10, 20)


def point_at(lat: float, lon: float) -> Point:
    """On a globe of radius 1."""
    north, east = math.radians(lat), math.radians(lon)
    return math.cos(north) * math.cos(east), math.cos(north) * math.sin(east), math.sin(north)


def chord_of(km: float) -> float:
    """The straight line between two points that are this far apart along the surface."""
    return 2 * math.sin(min(km / EARTH_RADIUS_KM, math.pi) / 2)


@dataclass(frozen=True)
class Sites:
    """Documents at the same places, or nearly so, share a site."""

    points: Array  # the exact points of each value of the corpus's places, one after the other
    point_starts: Array
    codes: Array  # each row's site
    site_points: Array  # axes × the points of each site after the first two
    site_starts: Array

    @classmethod
    def of(cls, places: Column, remote: Column) -> Self:
        listed = [value or () for value in places.decoded]
        points = [point_at(place["lat"], place["lon"]) for value in listed for place in value]
        exact = np.array(points).reshape(-1, 3)
        starts = np.cumsum([0, *map(len, listed)])
        bounds = list(zip(starts[:-1].tolist(), starts[1:].tolist(), strict=True))
        for grid_km in _GRID_KM:
            step = grid_km / EARTH_RADIUS_KM
            rounded = list(map(tuple, (np.rint(exact / step) * step).tolist()))
            numbering: dict[tuple[tuple[float, ...], ...], int] = {}
            sites = [
                numbering.setdefault(tuple(rounded[start:end]), len(numbering) + 2)
                if start < end
                else NOWHERE
                for start, end in bounds
            ]
            if len(numbering) <= _MOST_SITES:
                break
        codes = np.array(sites, np.int32)[places.codes]
        codes[np.array([value is True for value in remote.decoded])[remote.codes]] = EVERYWHERE
        site_points = np.array([point for site in numbering for point in site], np.float32)
        site_starts = np.cumsum([0, *map(len, numbering)])[:-1]
        return cls(exact, starts, codes, site_points.reshape(-1, 3).T.copy(), site_starts)
