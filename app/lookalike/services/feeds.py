"""Replacing a feed: which of its ads have left, and whether the file can be believed."""

from collections.abc import Iterator, Sequence

import orjson

from lookalike.documents import Checked, Document
from lookalike.sources.intake import Intake
from lookalike.sources.options import FORCE, NeedsOption
from lookalike.sources.seen import SeenIds
from lookalike.store import documents, feeds
from lookalike.store.database import Connection

HANDFUL = 5  # a feed this small may lose most of its ads in a night
_BODIES_AT_ONCE = 1000


class Replacement:
    def __init__(self, feed: str, intake: Intake) -> None:
        self._feed = feed
        self._intake = intake
        self._titles = SeenIds()

    def note(self, batch: Sequence[Checked]) -> None:
        self._titles.add([_title(orjson.loads(document.body)) for document in batch])

    def size(self, connection: Connection, collection_id: int) -> int:
        return sum(map(len, feeds.members(connection, collection_id, self._feed)))

    def absent(self, connection: Connection, collection_id: int) -> list[str]:
        members = feeds.members(connection, collection_id, self._feed)
        return [id for ids in members for id in self._intake.absent(ids)]

    def refuse_loss(self, connection: Connection, collection_id: int, size_before: int) -> None:
        """Once all is read: stop at a file that was cut, or that drops most of the feed."""
        absent = self.absent(connection, collection_id)
        for last in self._intake.unended if absent else ():
            # An id that was derived from a cut row is not the stored one.
            is_stored = documents.existing(connection, collection_id, [last.id])
            stored = _read(connection, collection_id, [last.id] if is_stored else absent)
            cut = orjson.loads(last.body)
            if any(_begins(whole, cut) for whole in stored):
                cause = "The file stops within its last cell, so no ad was closed"
                self._intake.report.doubt("the file stops within its last cell")
                raise NeedsOption(cause, "incomplete_read", FORCE)

        if size_before <= HANDFUL or len(absent) <= size_before / 2:
            return
        report = self._intake.report
        arrived = report.read - report.repeated - (size_before - len(absent))
        titles = list(map(_title, _read(connection, collection_id, absent)))
        under_new_ids = min(arrived, int(self._titles.holds(titles).sum()))
        if len(absent) - under_new_ids > size_before / 2:
            loss = f"{len(absent):,} of the feed's {size_before:,} ads"
            cause = f"The file lacks {loss}, which is over half, so none was closed"
            raise NeedsOption(cause, "feed_shrank", FORCE)


def _read(connection: Connection, collection_id: int, ids: Sequence[str]) -> Iterator[Document]:
    for start in range(0, len(ids), _BODIES_AT_ONCE):
        bodies = documents.bodies(connection, collection_id, ids[start : start + _BODIES_AT_ONCE])
        yield from map(orjson.loads, bodies.values())


def _title(document: Document) -> str:
    return str(document.get("title") or document.get("text"))


def _begins(whole: Document, cut: Document) -> bool:
    """Whether `cut` is the same ad with the end of one value missing."""
    # The price may have been worked out from the value that was cut.
    names = whole.keys() - {"id"} - ({"price"} if "salary" in whole else set())
    differing = [name for name in names if whole[name] != cut.get(name)]
    if len(differing) != 1:
        return False
    return str(whole[differing[0]]).startswith(str(cut.get(differing[0], "")))
