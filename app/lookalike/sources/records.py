"""What every reader hands to the mapping."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Record = dict[str, Any]

# How far the names and values of records can be taken as they are:
#   cells     text as people type it: names are recognised and values parsed
#   json      typed values; a record that already is a document passes unchanged
#   exported  the cells of our own CSV export
Kind = Literal["cells", "json", "exported"]


class Unreadable(NamedTuple):
    """A row that could not be taken apart, so nobody knows which ad it was."""

    reason: str


class Shaped(dict[str, Any]):
    """A record from a known layout, already under our field names. Its values are yet to be parsed."""


Row = tuple[int, Record | Unreadable]  # numbered as the user's editor or spreadsheet would


@dataclass
class Reading:
    """One file, opened. `rows` starts from the top each time it is called."""

    format: str
    kind: Kind
    rows: Callable[[], Iterator[Row]]
    columns: list[str] = field(default_factory=list)  # if known before the first row
    separator: str | None = None
    notes: dict[str, str] = field(
        default_factory=dict
    )  # by topic; a reader may add some as it goes
    is_prose: bool = (
        False  # any text or page would have given this one ad; known after the first row
    )
    cut_short: bool = False  # the file seems to stop in the middle of a row
