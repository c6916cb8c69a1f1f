"""From the chosen posts to a point for each group."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lookalike.analyses.groups import scaling
from lookalike.analyses.groups.features import Features, category_features, shape_features
from lookalike.analyses.groups.options import Block, GroupOptions
from lookalike.analyses.groups.posts import Posts
from lookalike.analyses.groups.selection import Selection
from lookalike.analyses.groups.wording import text_features
from lookalike.engine.arrays import Array
from lookalike.errors import InvalidInput


@dataclass(frozen=True)
class Profiles:
    """Rows are those of `Selection.members`: the groups, then the groups' periods."""

    features: list[Features]
    scaled: list[Array]  # the coordinates that each of `features` gives
    groups: int

    @property
    def blocks(self) -> list[Block]:
        return list(dict.fromkeys(part.block for part in self.features))

    def points(self, without: Block | None = None) -> Array:
        pairs = zip(self.features, self.scaled, strict=True)
        return np.hstack([scaled for part, scaled in pairs if part.block != without])


def build_profiles(
    selection: Selection, posts: Posts, options: GroupOptions, report: Callable[[float], None]
) -> Profiles:
    members, groups = selection.members, len(selection.names)
    measured = {
        "shape": shape_features(posts, members),
        "categories": category_features(posts, members),
        "text": text_features(posts, members, groups, options, report),
    }
    scale = scaling.by_maximum if options.scaling == "max" else scaling.as_block
    features, scaled = [], []
    for name, parts in measured.items():
        if name in options.blocks and (
            block := [kept for part in parts if (kept := part.varying(groups))]
        ):
            features += block
            scaled += scale(block, groups)
    if not features:
        raise InvalidInput(
            f"the groups do not differ in any feature of the blocks {', '.join(options.blocks)}",
            "no_features",
        )
    return Profiles(features, scaled, groups)
