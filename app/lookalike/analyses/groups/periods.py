"""Following each group from period to period."""

import numpy as np
from scipy.spatial.distance import cdist

from lookalike.analyses.groups.clustering import centres_of
from lookalike.analyses.groups.profiles import Profiles
from lookalike.analyses.groups.results import Move, Stay
from lookalike.analyses.groups.selection import Selection
from lookalike.analyses.params import COMPARING
from lookalike.engine.arrays import Array


def follow(
    selection: Selection, profiles: Profiles, assignments: Array
) -> tuple[list[list[Stay]], list[Move]]:
    """Each group's nearest cluster in each period, and the changes that are beyond chance."""
    names = selection.names
    points = profiles.points()
    centres = centres_of(points[: len(names)], assignments)
    nearest = cdist(points, centres).argmin(axis=1).tolist()
    stays: list[list[Stay]] = [[] for _ in names]
    moves = []
    # For each group, the row of the period that a later one is compared with.
    anchors: dict[int, int] = {}
    sizes = np.diff(selection.members.indptr).tolist()
    for row, (group, period) in enumerate(selection.periods, len(names)):
        anchor = anchors.setdefault(group, row)
        old, new = nearest[anchor], nearest[row]
        errors = profiles.standard_errors_moved(group, anchor, row, centres[new] - centres[old])
        has_moved = errors >= COMPARING.move_errors
        if has_moved:
            moves.append(Move(name=names[group], period=period, from_cluster=old, to_cluster=new))
        if has_moved or sizes[row] > sizes[anchor]:
            anchors[group] = row
        stays[group].append(Stay(period=period, documents=sizes[row], cluster=new))
    return stays, sorted(moves, key=lambda move: names.index(move.name))
