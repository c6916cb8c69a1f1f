"""Which groups are compared, and which of their documents count, in one pass over them."""

import math
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lookalike.analyses.groups.options import GroupOptions, Period
from lookalike.analyses.witnesses import witnesses_among
from lookalike.documents import DAY_SECONDS, Document, to_timestamp
from lookalike.engine.analyser import values_at
from lookalike.engine.arrays import Array, Sparse, turns_of
from lookalike.engine.fields import value_key
from lookalike.engine.marks import key_of
from lookalike.errors import InvalidInput
from lookalike.search.values import as_text

Reader = Callable[[list[str]], list[Document]]

MOST_DOCUMENTS = 100_000  # behind the profiles, and as many again behind the periods
MOST_PERIODS = 12
MOST_LISTED = 1000  # of the groups that are left out
_MOST_VALUES = 20  # of a list field, in one document
_LONGEST_NAME = 200


class Omitted(NamedTuple):
    name: str
    documents: int
    witnesses: list[str]


@dataclass(frozen=True)
class Selection:
    names: list[str]
    totals: Array  # all the documents of each group, counted or not
    left_out: list[Omitted]  # the largest of them
    left_out_total: int
    documents_per_group: int
    ids: list[str]  # of the documents that count, in the order of their hashes
    members: Sparse  # profiles × documents: a row for each group, then for each of `periods`
    periods: list[tuple[int, str]]  # a group and a period in which it has enough documents

    @property
    def group_members(self) -> Sparse:
        return self.members[: len(self.names)]

    def rows_of(self, profile: int) -> Array:
        start, end = self.members.indptr[profile : profile + 2]
        return np.asarray(self.members.indices[start:end])


class _Entries(NamedTuple):
    """One for each document of each group, the newest first."""

    groups: Array
    rows: Array  # positions among the ids
    times: Array

    def take(self, chosen: Array) -> "_Entries":
        return _Entries(self.groups[chosen], self.rows[chosen], self.times[chosen])


def names_in(document: Document, field: str) -> list[str]:
    """A field's values as filters read them: a list gives several, and an object its name."""
    texts = map(as_text, values_at(document, field)[:_MOST_VALUES])
    return [" ".join(text[:_LONGEST_NAME].split()) for text in texts if text]


@lru_cache(1 << 14)
def group_key(name: str) -> int:
    """Equal for names that a filter takes as equal."""
    return value_key("", name)


def _groups_of(document: Document, field: str) -> dict[int, str]:
    return {group_key(name): name for name in names_in(document, field)}


def check_groups(documents: Iterable[Document], options: GroupOptions) -> None:
    """Refuse an analysis that cannot be made, reading no further than it takes to tell."""
    sizes, large = Counter[int](), 0
    for document in documents:
        for key in _groups_of(document, options.by):
            sizes[key] += 1
            large += sizes[key] == options.min_documents
        if large >= options.fewest_groups:
            break
    _require_groups(len(sizes), large, options)


def _require_groups(found: int, large: int, options: GroupOptions) -> None:
    if not found:
        raise InvalidInput(f"no document has a value in the field {options.by!r}", "unknown_field")
    if options.max_groups < options.fewest_groups:
        raise InvalidInput(
            f"k={options.k} is more than max_groups={options.max_groups}", "too_few_groups"
        )
    if large < options.fewest_groups:
        need = "an analysis needs at least three" if large < 3 else f"k={options.k} needs as many"
        remedy = "; lower min_documents" if found >= options.fewest_groups else ""
        raise InvalidInput(
            f"too few groups: {options.by!r} makes {found:,}, of which {large} have at least "
            f"{options.min_documents} documents, and {need}{remedy}",
            "too_few_groups",
        )


def select(documents: Iterable[Document], options: GroupOptions) -> Selection:
    ids: list[str] = []
    spellings: dict[str, int] = {}
    uses, rows, times = array("i"), array("i"), array("d")
    for document in documents:
        if names := _groups_of(document, options.by).values():
            posted = to_timestamp(document.get("posted_at") or "")
            for name in names:
                uses.append(spellings.setdefault(name, len(spellings)))
                rows.append(len(ids))
                times.append(-math.inf if posted is None else posted)
            ids.append(document["id"])
    all_names, groups, totals = _rank_groups(list(spellings), np.asarray(uses))
    large = int(np.count_nonzero(totals >= options.min_documents))
    _require_groups(len(totals), large, options)
    count = min(large, options.max_groups)

    # Hashes break ties, so that the order in which documents arrived plays no part.
    keys = np.fromiter(map(key_of, ids), np.uint64, len(ids))
    entries = _Entries(groups, np.asarray(rows), np.asarray(times))
    entries = entries.take(np.lexsort((keys[entries.rows], -entries.times)))
    listed = range(count, min(count + MOST_LISTED, len(totals)))
    rows_by_group = entries.rows[np.argsort(entries.groups, kind="stable")]
    rows_of = np.split(rows_by_group, np.cumsum(totals[: listed.stop]))
    left_out = [
        Omitted(all_names[group], totals.item(group), witnesses_among(rows_of[group], ids))
        for group in listed
    ]

    entries = entries.take(entries.groups < count)
    is_kept, documents_per_group = _newest(entries.groups, options.max_documents)
    profiles, kept_rows = entries.groups[is_kept], entries.rows[is_kept]
    periods: list[tuple[int, str]] = []
    if options.period:
        periods, numbers = _by_period(entries, options.period, options.min_documents)
        dated = np.flatnonzero(numbers >= 0)
        dated = dated[_newest(numbers[dated], options.max_documents)[0]]
        profiles = np.append(profiles, count + numbers[dated])
        kept_rows = np.append(kept_rows, entries.rows[dated])

    _, first, columns = np.unique(keys[kept_rows], return_index=True, return_inverse=True)
    shape = (count + len(periods), len(first))
    return Selection(
        names=all_names[:count],
        totals=totals[:count],
        left_out=left_out,
        left_out_total=len(totals) - count,
        documents_per_group=documents_per_group,
        ids=[ids[row] for row in kept_rows[first].tolist()],
        members=sparse.csr_array((np.ones(len(profiles)), (profiles, columns)), shape=shape),
        periods=periods,
    )


def _rank_groups(spellings: list[str], uses: Array) -> tuple[list[str], Array, Array]:
    """The names in their commonest spelling, largest first; each use's group; the groups' sizes."""
    keys = np.fromiter(map(group_key, spellings), np.uint64, len(spellings))
    groups = np.unique(keys, return_inverse=True)[1]
    sizes = np.bincount(groups[uses])
    rarity = (-np.bincount(uses)).tolist()
    names: dict[int, str] = {}
    for _, spelling, group in sorted(zip(rarity, spellings, groups.tolist(), strict=True)):
        names.setdefault(group, spelling)
    order = sorted(names, key=lambda group: (-sizes.item(group), names[group]))
    return [names[group] for group in order], np.argsort(order)[groups[uses]], sizes[order]


def _newest(profiles: Array, most: int) -> tuple[Array, int]:
    """Which entries are among their profile's first `most`, and `most` as the budget lowered it."""
    ranks = turns_of(profiles)
    if np.count_nonzero(ranks < most) > MOST_DOCUMENTS:
        most = int(np.searchsorted(np.cumsum(np.bincount(ranks)), MOST_DOCUMENTS, "right"))
    return ranks < most, most


def _by_period(
    entries: _Entries, period: Period, fewest: int
) -> tuple[list[tuple[int, str]], Array]:
    """The latest periods' profiles that are large enough, and each entry's among them or -1."""
    dated = np.flatnonzero(np.isfinite(entries.times))
    days, day_of = np.unique(entries.times[dated] // DAY_SECONDS, return_inverse=True)
    day_names = np.array(list(_period_names(days, period)), str)
    names, period_of = np.unique(day_names, return_inverse=True)

    # A cell is one group in one period.
    group_count = entries.groups.max() + 1
    cells = period_of[day_of] * group_count + entries.groups[dated]
    distinct, cell_of, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    periods, groups = np.divmod(distinct, group_count)
    is_kept = sizes >= fewest
    is_kept &= np.isin(periods, np.unique(periods[is_kept])[-MOST_PERIODS:])
    numbers = np.full(len(entries.groups), -1)
    numbers[dated] = np.where(is_kept, np.cumsum(is_kept) - 1, -1)[cell_of]
    kept = zip(groups[is_kept].tolist(), names[periods[is_kept]].tolist(), strict=True)
    return list(kept), numbers


def _period_names(days: Array, period: Period) -> Iterator[str]:
    """Names that sort in the order of time. Days are in UTC."""
    epoch = datetime.fromtimestamp(0, UTC).toordinal()
    for day in np.clip(days + epoch, 1, datetime.max.toordinal()).tolist():
        date = datetime.fromordinal(int(day))
        year, week, _ = date.isocalendar()
        yield {
            "day": date.isoformat()[:10],
            "week": f"{year:04}-W{week:02}",
            "month": date.isoformat()[:7],
            "quarter": f"{date.year:04}-Q{(date.month + 2) // 3}",
            "year": f"{date.year:04}",
        }[period]
