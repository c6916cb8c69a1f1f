"""Towns, counties, regions and countries from GeoNames (CC BY 4.0), found by name or position.

The files are mapped, not read, so they open at once and all workers share one copy.
scripts/make_gazetteer.py writes them.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

FOLDER = Path(__file__).parent / "data"

# Areas come first and towns follow, from south to north. Row 0 stands for "no area".
ROW = np.dtype(
    [
        ("kind", "u1"),
        ("lat", "<f4"),
        ("lon", "<f4"),
        ("population", "<u4"),
        ("country", "<u2"),
        ("region", "<u2"),
        ("county", "<u2"),
        ("name_end", "<u4"),
    ]
)
# A key is the top of a name's hash, then a row, then one bit that marks an alias.
_ROW_BITS = 20
_KM_PER_DEGREE = 111.2
_SHORT_FORMS = {"saint": "st", "sainte": "ste", "sankt": "st", "fort": "ft", "mount": "mt"}


class Kind:
    """Plain numbers, as a member of an enum takes several times as long to look up."""

    COUNTRY = 0
    REGION = 1
    COUNTY = 2
    TOWN = 3


class Entry(NamedTuple):
    """A town or an area. `country`, `region` and `county` are the rows of the areas around it."""

    row: int
    alias: bool  # It was found under another name than its usual one.
    kind: int
    lat: float
    lon: float
    population: int
    country: int
    region: int
    county: int


def key_of(words: Iterable[str], row: int = 0, alias: bool = False) -> int:
    """Blanks do not count, so "sanfrancisco" and "Winston Salem" are found."""
    name = "".join([_SHORT_FORMS.get(word, word) for word in words])
    top = xxhash.xxh3_64_intdigest(name.encode()) >> _ROW_BITS
    return top << _ROW_BITS | row << 1 | alias


def kilometres(lat: float, lon: float, other_lat: float, other_lon: float) -> float:
    """A flat approximation, which serves to tell near from far."""
    east = ((lon - other_lon + 180) % 360 - 180) * math.cos(math.radians(lat))
    return _KM_PER_DEGREE * math.hypot(lat - other_lat, east)


class _Files:
    def __init__(self) -> None:
        self.rows = np.asarray(np.load(FOLDER / "rows.npy", mmap_mode="r"))
        self.names = np.asarray(np.load(FOLDER / "names.npy", mmap_mode="r"))
        self.keys = np.load(FOLDER / "keys.npy", mmap_mode="r").data
        self.first_town = bisect_left(self.rows["kind"], Kind.TOWN)


_files = cache(_Files)


def entry_at(row: int, alias: bool = False) -> Entry:
    return Entry(row, alias, *_files().rows.item(row)[:-1])


@lru_cache(maxsize=8192)
def entries_named(words: tuple[str, ...]) -> tuple[Entry, ...]:
    keys = _files().keys
    lowest = key_of(words)
    found = []
    for at in range(bisect_left(keys, lowest), len(keys)):
        rest = keys[at] - lowest
        if rest >> _ROW_BITS:
            break
        found.append(entry_at(rest >> 1, bool(rest & 1)))
    return tuple(found)


@lru_cache(maxsize=8192)
def name_of(row: int) -> str:
    """A country's name is its ISO code, and row 0 has the empty name."""
    files = _files()
    ends = files.rows["name_end"]
    return bytes(files.names[ends[max(row - 1, 0)] : ends[row]]).decode()


@lru_cache(maxsize=8192)
def population_of(row: int) -> int:
    return entry_at(row).population


def nearest_town(lat: float, lon: float, within_km: float) -> Entry | None:
    files = _files()
    towns = files.rows[files.first_town :]
    reach = within_km / _KM_PER_DEGREE
    start = bisect_left(towns["lat"], lat - reach)
    band = towns[start : bisect_left(towns["lat"], lat + reach, start)]
    if not len(band):
        return None
    east = (band["lon"] - lon) * math.cos(math.radians(lat))
    degrees = np.hypot(band["lat"] - lat, east)
    nearest = int(degrees.argmin())
    return entry_at(files.first_town + start + nearest) if degrees[nearest] <= reach else None
