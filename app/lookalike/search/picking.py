"""The inner loops of the selection, compiled by Numba. Rows are numbered through all the parts."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.typed import List

from lookalike.compiled import inlined_loop, inner_loop, query_loop
from lookalike.engine.arrays import Array
from lookalike.engine.sites import EARTH_RADIUS_KM

PICK = np.dtype(
    [
        ("row", "i8"),
        ("similarity", "f8"),
        ("score", "f8"),
        ("shown_score", "f8"),  # It never rises down the list.
        ("cluster", "i8"),  # as a position
        ("is_outside", "i8"),  # whether that is not its seed's
        ("distance_km", "f8"),  # from its seed, to a tenth; NaN if not known
        ("company", "u8"),
    ]
)
REPOST_OVERLAP = 0.7
_MILLIONTHS = 1e6
_OPEN, _COMMA, _CLOSE = b"[,]"


class Stored(NamedTuple):
    """What is read of a part's single rows."""

    marks: Array
    clusters: Array
    places: Array  # each row's position in `point_starts`
    point_starts: Array
    points: Array
    ids: Array
    id_offsets: Array
    cards: Array
    card_offsets: Array


Parts = Any  # a typed list of `Stored`, since a tuple would be compiled for anew at each length


class Pool(NamedTuple):
    """The related candidates of one round, in any order."""

    scores: Array
    similarities: Array
    rows: Array
    trusted: int  # Only this many of the best may be picked, and those that tie with the last.


class Rules(NamedTuple):
    barred: Array  # rows that are no hits
    first_original: int  # From this position on, their reposts are none either.
    drafts: Array  # the marks of other documents whose reposts are no hits
    collapse: bool


@query_loop
def with_part(parts: Parts | None, part: Stored) -> Parts:
    """Python could make the list too, but would compile its methods in every process."""
    if parts is None:
        return List([part])
    parts.append(part)
    return parts


@inlined_loop
def _locate(parts: Parts, row: int) -> tuple[Stored, int]:
    number, inner = 0, np.int64(row)
    while inner >= len(parts[number].marks):
        inner -= len(parts[number].marks)
        number += 1
    return parts[number], int(inner)


@inner_loop
def _marks_at(parts: Parts, row: int) -> Any:
    part, inner = _locate(parts, row)
    return part.marks[inner]


@query_loop
def pick(
    parts: Parts,
    pool: Pool,
    order: Array,
    left: int,
    picks: Array,
    count: int,
    wanted: int,
    rules: Rules,
    per_company: int,
    cluster: int,
    origins: Array,
) -> tuple[int, int]:
    """Add the pool's best rows to the `count` picks, until these are `wanted`.

    `order` sorts the pool by rising score, and its first `left` have not been looked at. Returns
    both numbers as they are then, with none left once the trusted rows are used up. `cluster` and
    `origins` are the seed's.
    """
    # The barred rows and then the picks, with what a new row is compared with.
    barred = len(rules.barred)
    rows = np.empty(barred + wanted, np.int64)
    jobs, companies = np.empty(len(rows), np.uint64), np.empty(len(rows), np.uint64)
    for at in range(barred + count):
        rows[at] = rules.barred[at] if at < barred else picks[at - barred].row
        marks = _marks_at(parts, rows[at])
        jobs[at], companies[at] = marks.job, marks.company

    scores = pool.scores
    while left and count < wanted:
        score = scores[order[left - 1]]
        if left == len(order) or score != scores[order[left]]:
            if len(order) - left >= pool.trusted:
                return 0, count
            start = left - 1
            while start and scores[order[start - 1]] == score:
                start -= 1
            if left - start > 1:
                _break_tie(parts, pool.rows, order[start:left])
        left -= 1
        row, known = int(np.int64(pool.rows[order[left]])), barred + count
        marks = _marks_at(parts, row)
        is_out, company_hits = False, 0
        for at in range(known):
            is_out |= rows[at] == row
            company_hits += (at >= barred) & (companies[at] == marks.company)
        if is_out or (marks.company and 0 < per_company <= company_hits):
            continue
        for at in range(rules.first_original, known if rules.collapse else barred):
            if jobs[at] == marks.job and not is_out:
                is_out = _is_repost(marks, _marks_at(parts, rows[at]))
        for draft in rules.drafts:
            is_out |= _is_repost(marks, draft)
        if not is_out:
            rows[known], jobs[known], companies[known] = row, marks.job, marks.company
            _note(parts, pool, order[left], picks, count, cluster, origins)
            count += 1
    return left, count


@inner_loop
def _note(
    parts: Parts, pool: Pool, at: int, picks: Array, count: int, cluster: int, origins: Array
) -> None:
    new, last = picks[count], picks[max(count - 1, 0)]
    new.row, new.similarity, new.score = pool.rows[at], pool.similarities[at], pool.scores[at]
    if count and new.score == last.score:
        new.shown_score = last.shown_score
    elif count and new.score >= last.shown_score:
        # A hit that had to wait its turn scores just under the one before.
        new.shown_score = max(np.rint(last.shown_score * _MILLIONTHS) - 1, 1) / _MILLIONTHS
    else:
        new.shown_score = new.score

    part, inner = _locate(parts, new.row)
    new.cluster, new.company = part.clusters[inner], part.marks[inner].company
    new.is_outside = 0 <= cluster != new.cluster
    places, nearest = part.places[inner], math.inf
    for point in range(part.point_starts[places], part.point_starts[places + 1]):
        for origin in range(len(origins)):
            square = 0.0
            for axis in range(3):
                square += (part.points[point, axis] - origins[origin, axis]) ** 2
            nearest = min(nearest, square)
    km = 2 * EARTH_RADIUS_KM * math.asin(min(math.sqrt(nearest) / 2, 1.0))
    new.distance_km = math.floor(km * 10 + 0.5) / 10 if nearest < math.inf else math.nan


@inner_loop
def _break_tie(parts: Parts, rows: Array, tied: Array) -> None:
    """Put these positions of rows in order, the winner last. It is Shell's sort."""
    gap = len(tied)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        for end in range(gap, len(tied)):
            at = end
            while at >= gap and _wins_tie(parts, rows[tied[at - gap]], rows[tied[at]]):
                tied[at - gap], tied[at] = tied[at], tied[at - gap]
                at -= gap


@inner_loop
def _wins_tie(parts: Parts, row: int, rival: int) -> bool:
    """The newer does, and then the lesser id."""
    (part, inner), (rival_part, rival_inner) = _locate(parts, row), _locate(parts, rival)
    posted, rival_posted = part.marks[inner].posted_at, rival_part.marks[rival_inner].posted_at
    if posted != rival_posted and not (math.isnan(posted) and math.isnan(rival_posted)):
        return bool(posted > rival_posted or math.isnan(rival_posted))
    own, rivals = _id_at(part, inner), _id_at(rival_part, rival_inner)
    for at in range(min(len(own), len(rivals))):
        if own[at] != rivals[at]:
            return bool(own[at] < rivals[at])
    return len(own) < len(rivals)


@inner_loop
def _id_at(part: Stored, row: int) -> Array:
    return part.ids[part.id_offsets[row] : part.id_offsets[row + 1]]


@inner_loop
def _is_repost(marks: Any, original: Any) -> bool:
    """Whether the jobs are the same, and the fingerprints show the Jaccard overlap of a repost."""
    if marks.job != original.job:
        return False
    first, second = marks.fingerprint, original.fingerprint
    filled = agreeing = 0
    for place in range(len(first)):
        filled += first[place] | second[place] != 0
        agreeing += (first[place] == second[place]) & (first[place] != 0)
    return agreeing >= REPOST_OVERLAP * filled


@query_loop
def are_reposts(parts: Parts, rows: Array, original: Array) -> Array:
    """For each row. `original` holds the marks of one document."""
    found = np.empty(len(rows), np.bool_)
    for at, row in enumerate(rows):
        found[at] = _is_repost(_marks_at(parts, row), original[0])
    return found


@query_loop
def cards_of(parts: Parts, picks: Array) -> Array:
    """The bytes of a JSON array of their cards, since one parse is quicker than many."""
    size = 2 + len(picks)
    for each in picks:
        part, row = _locate(parts, each.row)
        size += part.card_offsets[row + 1] - part.card_offsets[row]
    joined, end = np.empty(size, np.uint8), 1
    for each in picks:
        part, row = _locate(parts, each.row)
        card, copy = part.cards[part.card_offsets[row] : part.card_offsets[row + 1]], joined[end:]
        for at in range(len(card)):
            copy[at] = card[at]
        copy[len(card)] = _COMMA
        end += len(card) + 1
    joined[0], joined[max(end - 1, 1)] = _OPEN, _CLOSE
    return joined[: max(end, 2)]
