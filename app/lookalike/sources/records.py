"""What every reader hands to the mapping."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Record = dict[str, Any]


class Unreadable(NamedTuple):
    """A row that could not be taken apart, so nobody knows which ad it was."""

    reason: str


class Shaped(dict[str, Any]):
    """A record that is under our field names already. Its values are yet to be parsed."""


Row = tuple[int, Record | Unreadable]  # numbered as the user's editor or spreadsheet would


@dataclass
class Reading:
    """One file, opened. `rows` starts from the top each time it is called."""

    format: str
    # Values are text as people type it, are typed already, or are the cells of our own export.
    kind: Literal["cells", "json", "exported"]
    rows: Callable[[], Iterator[Row]]
    columns: list[str] = field(default_factory=list)  # if known before the first row
    about: dict[str, Any] = field(default_factory=dict)  # for the report, such as the separator
    notes: dict[str, str] = field(default_factory=dict)  # by topic
    is_lone: bool = False  # its one record stands in no list, as a notice would
    cut_short: bool = False  # it stops in the middle of a row
