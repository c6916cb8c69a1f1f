"""Which groups are compared, and which of their posts count. One pass, which keeps a few numbers per post."""

import math
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from lookalike.analyses.groups.options import GroupOptions, Period
from lookalike.documents import Document, to_timestamp
from lookalike.engine.arrays import Array, Sparse
from lookalike.engine.fields import value_key
from lookalike.engine.marks import key_of
from lookalike.errors import InvalidInput

MOST_POSTS = 100_000  # behind the profiles, and as many again behind the periods
MOST_PERIODS = 12
MOST_LISTED = 1000  # of the groups that are left out
_MOST_VALUES = 20  # of a list field, in one document
_LONGEST_NAME = 200


@dataclass(frozen=True)
class Selection:
    names: list[str]
    totals: Array  # all the posts of each group, counted or not
    left_out: list[tuple[str, int]]  # the largest of them
    left_out_total: int
    posts_per_group: int
    ids: list[str]  # of the posts that count, in an order that does not depend on how they arrived
    members: Sparse  # profiles × posts: a row for each group, then one for each entry of `periods`
    periods: list[tuple[int, str]]  # a group and a period in which it has enough posts


def values_of(value: Any, path: str) -> list[str]:
    """A field's values as names. As in filters, `address.city` looks into objects and a list gives several."""
    if isinstance(value, list):
        return [name for member in value for name in values_of(member, path)][:_MOST_VALUES]
    if isinstance(value, dict):
        head, rest = (path, "") if path in value else path.partition(".")[::2]
        return values_of(value.get(head), rest) if path else []
    if value is None or path:
        return []
    name = (
        str(value).lower()
        if isinstance(value, bool)
        else " ".join(str(value)[:_LONGEST_NAME].split())
    )
    return [name] if name else []


@lru_cache(1 << 14)
def group_key(name: str) -> int:
    """Equal for names that a filter takes as equal."""
    return value_key("", name)


def _groups_of(document: Document, field: str) -> dict[int, str]:
    return {group_key(name): name for name in values_of(document, field)}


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
    uses, posts, times = array("i"), array("i"), array("d")
    for document in documents:
        if names := _groups_of(document, options.by).values():
            uses.extend([spellings.setdefault(name, len(spellings)) for name in names])
            posts.extend([len(ids)] * len(names))
            ids.append(document["id"])
            posted = to_timestamp(document.get("posted_at") or "")
            times.append(-math.inf if posted is None else posted)
    all_names, groups, totals = _rank_groups(list(spellings), np.asarray(uses))
    large = int(np.count_nonzero(totals >= options.min_documents))
    _require_groups(len(totals), large, options)
    count = min(large, options.max_groups)

    # From here on, one entry for each post of each compared group: the newest first.
    id_keys = np.fromiter(map(key_of, ids), np.uint64, len(ids))
    post, group = np.asarray(posts)[groups < count], groups[groups < count]
    order = np.lexsort((id_keys[post], -np.asarray(times)[post]))
    post, group = post[order], group[order]
    kept, posts_per_group = _newest(group, options.max_documents)
    rows, columns = group[kept], post[kept]
    periods: list[tuple[int, str]] = []
    if options.period:
        periods, profile = _by_period(
            group, np.asarray(times)[post], options.period, options.min_documents
        )
        dated = np.flatnonzero(profile >= 0)
        kept = dated[_newest(profile[dated], options.max_documents)[0]]
        rows, columns = (
            np.concatenate([rows, count + profile[kept]]),
            np.concatenate([columns, post[kept]]),
        )

    _, first, places = np.unique(id_keys[columns], return_index=True, return_inverse=True)
    members = sparse.csr_array(
        (np.ones(len(rows)), (rows, places)), shape=(count + len(periods), len(first))
    )
    listed = slice(count, count + MOST_LISTED)
    return Selection(
        all_names[:count],
        totals[:count],
        list(zip(all_names[listed], totals[listed].tolist(), strict=True)),
        len(totals) - count,
        posts_per_group,
        [ids[row] for row in columns[first].tolist()],
        members,
        periods,
    )


def _rank_groups(spellings: list[str], uses: Array) -> tuple[list[str], Array, Array]:
    """Names in their commonest spelling, the largest group first; the group of each use; the groups' sizes."""
    keys = np.fromiter(map(group_key, spellings), np.uint64, len(spellings))
    groups = np.unique(keys, return_inverse=True)[1]
    sizes, popularity = np.bincount(groups[uses]), np.bincount(uses).tolist()
    names: dict[int, str] = {}
    for place in sorted(
        range(len(spellings)), key=lambda place: (-popularity[place], spellings[place])
    ):
        names.setdefault(groups.item(place), spellings[place])
    order = sorted(names, key=lambda group: (-sizes.item(group), names[group]))
    return [names[group] for group in order], np.argsort(order)[groups[uses]], sizes[order]


def _newest(profile: Array, most: int) -> tuple[Array, int]:
    """Which entries are among the first `most` of their profile, and `most` as lowered to fit MOST_POSTS."""
    order = np.argsort(profile, kind="stable")
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.arange(len(order)) - np.searchsorted(profile[order], profile[order])
    if np.count_nonzero(ranks < most) > MOST_POSTS:
        most = int(np.searchsorted(np.cumsum(np.bincount(ranks)), MOST_POSTS, "right"))
    return ranks < most, most


def _by_period(
    group: Array, times: Array, period: Period, fewest: int
) -> tuple[list[tuple[int, str]], Array]:
    """The latest periods' profiles that have enough posts, and each entry's place among them or -1."""
    dated = np.flatnonzero(np.isfinite(times))
    days, day_of = np.unique(times[dated] // 86400, return_inverse=True)
    labels, label_of = np.unique(
        np.array(list(_period_names(days, period)), str), return_inverse=True
    )
    cells = label_of[day_of] * (groups := group.max() + 1) + group[dated]
    found, cell_of, sizes = np.unique(cells, return_inverse=True, return_counts=True)
    enough = sizes >= fewest
    enough &= np.isin(found // groups, np.unique(found[enough] // groups)[-MOST_PERIODS:])
    profile = np.full(len(group), -1)
    profile[dated] = np.where(enough, np.cumsum(enough) - 1, -1)[cell_of]
    return [(int(cell % groups), str(labels[cell // groups])) for cell in found[enough]], profile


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
