"""A list under `since`, which must miss no new document however many there are."""

from collections.abc import Callable
from copy import copy

from lookalike.search.plan import Plan
from lookalike.search.selection import Picks

_LOOK_AHEAD = 4


def earliest(plan: Plan, pick: Callable[[Plan, int], Picks]) -> tuple[Plan, Picks]:
    """The hits among the documents that were added first, as many as fit on the page.

    The plan that comes with them has a cursor just past those, so the next reply goes on there.
    """
    limit, added = plan.options.limit, plan.index.mark("added")
    while len((picks := pick(plan, _LOOK_AHEAD * limit + 1)).found) > limit:
        until = sorted(added[picks.found["row"]].tolist())[limit - 1]
        if until >= plan.until:  # Those that an upgrade found were all added at once.
            break
        plan = copy(plan)
        plan.until, plan.passing = until, plan.passing & (added <= until)
    return plan, picks.between(0, limit)
