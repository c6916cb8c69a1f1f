"""From the chosen documents to a point for each group."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from statistics import median

import numpy as np

from lookalike.analyses.groups import scaling
from lookalike.analyses.groups.features import (
    Features,
    PriceList,
    price_lists,
    shape_features,
    share_features,
)
from lookalike.analyses.groups.measures import Measures
from lookalike.analyses.groups.options import Block, GroupOptions
from lookalike.analyses.groups.scaling import Scaled
from lookalike.analyses.groups.selection import Selection
from lookalike.analyses.groups.wording import text_features
from lookalike.analyses.lda import Report
from lookalike.analyses.params import PROFILING
from lookalike.engine.arrays import Array
from lookalike.errors import InvalidInput

_HOUSE_STYLE = "Lengths and images play no part: here they only show each company's house style."


@dataclass(frozen=True)
class Profiles:
    """Rows are those of `Selection.members`: the groups, then the groups' periods."""

    parts: list[Scaled]
    prices: list[PriceList]
    groups: int
    notes: list[str]

    @property
    def blocks(self) -> dict[Block, int]:
        """With the number of features in each."""
        widths: Counter[Block] = Counter()
        for part in self.parts:
            widths[part.features.block] += part.coordinates.shape[1]
        return dict(widths)

    def points(self, without: Block | None = None) -> Array:
        return np.hstack(
            [part.coordinates for part in self.parts if part.features.block != without]
        )

    def standard_errors_moved(self, group: int, before: int, after: int, direction: Array) -> float:
        """How far a group went in a direction between the rows of two periods, against chance."""
        distance = variance = 0.0
        widths = [part.coordinates.shape[1] for part in self.parts]
        for part, along in zip(self.parts, np.split(direction, np.cumsum(widths)), strict=False):
            features = part.features
            counts = features.counts[[before, after]]
            if counts.all():
                weights = along * part.factors[group]
                distance += weights @ (features.means[after] - features.means[before])
                variance += weights**2 @ features.variances * (1 / counts).sum()
        return float(distance / max(np.sqrt(variance), 1e-12))


def build_profiles(
    selection: Selection, measures: Measures, options: GroupOptions, report: Report
) -> Profiles:
    members, groups = selection.members, len(selection.names)
    prices = list(price_lists(measures, members)) if "categories" in options.blocks else []
    price_features = (each.features(measures) for each in prices)
    measured: dict[Block, Iterator[Features]] = {
        "shape": shape_features(measures, members),
        "categories": chain(share_features(measures, members), price_features),
        "text": text_features(measures, members, groups, options, report),
    }
    measured = {block: measured[block] for block in measured if block in options.blocks}
    notes = list(_notes_on_prices(prices))
    if "shape" in measured and len(measured) > 1 and _are_companies(selection, measures):
        del measured["shape"]
        notes.append(_HOUSE_STYLE)

    scale = scaling.by_maximum if options.scaling == "max" else scaling.as_block
    parts = []
    for block, found in measured.items():
        if varying := [kept for features in found if (kept := features.varying(groups))]:
            parts += scale(varying, groups)
        else:
            notes.append(f"The block '{block}' plays no part: the groups differ in none of it.")
    if not parts:
        detail = f"the groups do not differ in any feature of the blocks {', '.join(measured)}"
        raise InvalidInput(detail, "no_features")
    return Profiles(parts, prices, groups, notes)


def _are_companies(selection: Selection, measures: Measures) -> bool:
    """Whether the usual group is mostly written by one company."""
    shares = []
    for group in range(len(selection.names)):
        rows = selection.rows_of(group).tolist()
        sizes = Counter(filter(None, (measures.companies[row] for row in rows)))
        shares.append(max(sizes.values(), default=0) / len(rows))
    return median(shares) > PROFILING.house_style_share


def _notes_on_prices(prices: list[PriceList]) -> Iterator[str]:
    units = dict.fromkeys(each.unit.phrase for each in prices)
    if len(units) > 1:
        yield f"Amounts are compared only within their own unit: {'; '.join(units)}."
    if absurd := sum(len(each.rows) - len(np.unique(each.members.indices)) for each in prices):
        yield (
            f"Amounts left out, being over {PROFILING.absurd_price} times above or below "
            f"their group's median: {absurd:,}."
        )
