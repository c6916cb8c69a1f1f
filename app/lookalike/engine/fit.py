"""A fit: the last model plus the changes since make the next model."""

import operator
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import orjson

from lookalike.documents import Change
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, find, join_rows, map_chunks, row_chunks
from lookalike.engine.assignments import Assignments
from lookalike.engine.clusters import (
    Reader,
    assign_clusters,
    describe_clusters,
    nearest_clusters,
    telling_rows,
)
from lookalike.engine.corpus import Corpus, learn_places
from lookalike.engine.encodings import Encodings
from lookalike.engine.lineage import Partition
from lookalike.engine.marks import key_of
from lookalike.engine.model import Model, Overlay
from lookalike.engine.params import Params
from lookalike.engine.segment import Segment
from lookalike.engine.settings import Settings
from lookalike.engine.shelf import NO_SHELF, Shelf
from lookalike.engine.space import Space

Caller = Callable[..., Any]  # calls a function with some arguments, here or in another process

_BATCHES_IN_MEMORY = 40
_ROWS_IN_MEMORY = 120_000
# A smaller segment is laid out again in seconds, which spares its queries a second one.
_OVERLAID_ROWS = 200_000
_OVERLAY_SHARE = 0.05  # of the segment's rows: the most that may be dead, or come after it


class _Placed(NamedTuple):
    """The next model's documents: the chosen rows of some parts, as if these were stacked."""

    space: Space
    corpora: list[Corpus]
    encoded: list[Encodings]
    rows: Array


class Draft:
    """Gathers changes in the order of their revisions, reading them as they come."""

    def __init__(
        self,
        settings: Settings,
        previous: Model | None = None,
        params: Params | None = None,
        shelf: Shelf = NO_SHELF,
    ) -> None:
        self._shelf = shelf
        self._settings = settings.for_fitting()
        self._params = params or Params()
        self._previous = previous
        # Without the old tokens, every document has to be added again.
        self.keeps_tokens = previous is not None and previous.settings.reads_like(settings)
        kept = previous if self.keeps_tokens else None
        self._analyser = kept.space.analyser if kept else settings.analyser
        self._parts = [segment.corpus for segment in kept.segments] if kept else []
        self._dead_rows = np.flatnonzero(~kept.alive()) if kept else np.zeros(0, int)
        self._shelved = len(self._parts)  # how many of them need no shelf
        self._deletions: list[tuple[int, int]] = []  # an id's hash, and how many rows came before

    def add(self, batches: Iterable[Sequence[Change]], call: Caller = operator.call) -> None:
        """No id may stand twice in one batch."""
        batches = iter(batches)
        first = next(batches, ())
        if not any(self._parts):  # a guess at the main language, which `fit` checks
            documents = [orjson.loads(change.body) for change in first[:300] if change.body]
            self._analyser = self._analyser.for_documents(documents)
        read = partial(call, _read, self._analyser)
        batches = chain([first], batches)
        while done := map_chunks(read, islice(batches, _BATCHES_IN_MEMORY)):
            for deleted, part in done:
                rows = sum(map(len, self._parts))
                self._deletions += [(key, rows) for key in deleted]
                self._parts.append(part)
            done.clear()
            self._shelve()

    @property
    def is_large(self) -> bool:
        """Whether its fit has to be sparing with memory."""
        return sum(map(len, self._parts)) > _ROWS_IN_MEMORY

    def _shelve(self) -> None:
        latest = self._parts[self._shelved :]
        if sum(map(len, latest)) > _ROWS_IN_MEMORY:
            self._parts[self._shelved :] = self._shelf.put(latest)
            self._shelved = len(self._parts)

    def fit(
        self,
        read: Reader,
        first_id: int = 0,
        full: bool = False,
        assignments: Assignments | None = None,
        may_overlay: bool = False,
        call: Caller = operator.call,
    ) -> Model | None:
        """The model, or None if no document is left. `full` learns the space again in any case.

        Clusters take their ids from `assignments`, by default those of the previous model.
        With `may_overlay`, a small change to a large model leaves its segment as it is.
        `call` is given the steps that keep the interpreter busy while this thread works on.
        """
        if not self._parts or not len(rows := self._living_rows()):
            return None
        if len(rows) <= _ROWS_IN_MEMORY:
            self._shelf = NO_SHELF
        placed = None if full else self._in_kept_space(rows)
        if placed and may_overlay and (model := self._overlaid(placed, read)):
            return model
        space, corpora, encoded, rows = placed or self._in_new_space(rows, read, call)
        self._parts = []
        corpus = Corpus.join([part.outline() for part in corpora], rows)

        if assignments is None and self._previous is not None:
            assignments = Assignments.of(self._previous)
        key = self._settings.weighting_key()
        past = assignments.inheritance(corpus.marks, key) if assignments else None
        vectors = space.clustering_vectors(join_rows([part.vectors for part in encoded], rows))
        found = assign_clusters(corpus, vectors, space, self._settings, past, first_id)
        last = self._previous.clusters if self._previous else None
        with ThreadPoolExecutor(1) as helper:
            laid_out = helper.submit(
                Segment.join, corpora, encoded, rows, found[0], self._params.candidates, self._shelf
            )
            clusters = describe_clusters(corpus, vectors, space, found, read, last)
            del corpus, vectors, past  # The layout takes longer, and needs the room.
        return Model(self._settings, space, clusters, laid_out.result()[0])

    def _living_rows(self) -> Array:
        """The last version of each document that was not deleted after it.

        They come in the order of the ids' hashes: random, yet the same however they arrived.
        """
        keys = np.concatenate([part.marks["id"] for part in self._parts])
        distinct, from_end = np.unique(keys[::-1], return_index=True)
        rows = len(keys) - 1 - from_end
        deletions = np.array(self._deletions, np.uint64).reshape(-1, 2)
        positions = find(deletions[:, 0], distinct)
        rows_before = deletions[positions >= 0, 1]
        positions = positions[positions >= 0]
        rows = np.delete(rows, positions[rows[positions] < rows_before])
        return rows[~np.isin(rows, self._dead_rows)]

    def _in_kept_space(self, rows: Array) -> _Placed | None:
        """Only the changed documents are encoded, and the others' hits stay as they were."""
        previous, limits = self._previous, self._params.refitting
        if previous is None or previous.space.params != self._params:
            return None
        old = previous.segments
        old_rows = sum(map(len, old))
        is_kept = rows < old_rows
        change = (max(len(rows), len(previous)) - int(is_kept.sum())) / len(rows)
        space = replace(previous.space, change=previous.space.change + change)
        if (
            previous.settings.weighting_key() != self._settings.weighting_key()
            or len(previous) < limits.keep_space_documents
            or space.change > limits.keep_space_change
        ):
            return None
        parts = [Corpus.of([], self._analyser), *self._parts[len(old) :]]
        written = Corpus.join(parts, rows[~is_kept] - old_rows, self._shelf)
        written = written.located(space.geography)
        unknown = np.count_nonzero(space.knows_little_of(written.words))
        if unknown > max(limits.keep_space_unknown * len(rows), 1):
            return None
        sources = np.where(is_kept, rows, old_rows + np.cumsum(~is_kept) - 1)
        corpora = [*(segment.corpus for segment in old), written]
        encoded = [*(segment.encodings for segment in old), self._shelf.put(space.encode(written))]
        return _Placed(space, corpora, encoded, sources)

    def _overlaid(self, placed: _Placed, read: Reader) -> Model | None:
        """The clusters keep their centres, and later documents join the nearest."""
        previous = self._previous
        if previous is None or previous.settings != self._settings:
            return None
        space, corpora, encoded, rows = placed
        base, last = previous.segment, previous.clusters
        is_later = rows >= len(base)
        later_rows = rows[is_later] - len(base)
        is_alive = np.zeros(len(base), bool)
        is_alive[rows[~is_later]] = True
        dead_rows = np.flatnonzero(~is_alive)
        if (
            len(base) < _OVERLAID_ROWS
            or max(len(dead_rows), len(later_rows)) > _OVERLAY_SHARE * len(base)
            or not np.bincount(base.clusters, is_alive).all()  # A cluster may have to end.
        ):
            return None

        clusters = base.clusters.take(rows, mode="clip")
        later = None
        if len(later_rows):
            vectors = join_rows([part.vectors for part in encoded[1:]], later_rows)
            clusters[is_later] = nearest_clusters(vectors, space, last)
            later, _ = Segment.join(
                corpora[1:], encoded[1:], later_rows, clusters[is_later], self._params.candidates
            )

        closing = np.concatenate([part.marks["closes_at"] for part in corpora])[rows]
        telling = telling_rows(clusters, closing, space)
        corpus = Corpus.join([part.outline() for part in corpora], rows[telling])
        vectors = join_rows([part.vectors for part in encoded], rows[telling])
        found = Partition(clusters[telling], last.centres, last.lineage)
        described = describe_clusters(
            corpus, space.clustering_vectors(vectors), space, found, read, last
        )
        described = replace(last, descriptions=described.descriptions)
        return Model(self._settings, space, described, base, Overlay(dead_rows, later))

    def _in_new_space(self, rows: Array, read: Reader, call: Caller) -> _Placed:
        corpus = Corpus.join(self._parts, rows, self._shelf)
        self._parts = []
        count = min(len(corpus), self._params.weighting.name_documents)
        examples = read([corpus.ids[row].decode() for row in range(count)])
        analyser = self._analyser.for_documents(examples)
        if analyser != self._analyser:
            corpus = _read_again(corpus, analyser, read)
        with ThreadPoolExecutor(1) as helper:
            start = partial(helper.submit, call)
            located = start(learn_places, corpus.locations)
            space, encodings = Space.learn(
                corpus, examples, self._settings, analyser, self._params, start
            )
        geography, places = located.result()
        space, corpus = replace(space, geography=geography), corpus.with_places(places)
        return _Placed(space, [corpus], [self._shelf.put(encodings)], np.arange(len(corpus)))


def _read(analyser: Analyser, changes: Sequence[Change]) -> tuple[list[int], Corpus]:
    """The hashes of the deleted ids, and the written documents."""
    deleted = [key_of(change.id) for change in changes if change.body is None]
    return deleted, Corpus.of_changes(analyser, changes)


def _read_again(corpus: Corpus, analyser: Analyser, read: Reader) -> Corpus:
    """The main language has changed, and with it the terms of documents that show none."""
    untold = np.flatnonzero([language is None for language in corpus.languages()])
    parts, sources = [corpus], np.arange(len(corpus))
    for chunk in row_chunks(len(untold)):
        row_of = {corpus.ids[row].decode(): row for row in untold[chunk].tolist()}
        documents = read(list(row_of))
        rows = [row_of[document["id"]] for document in documents]
        part = Corpus.of(documents, analyser)
        for name in ("added", "closes_at"):  # the documents themselves do not hold these
            part.marks[name] = corpus.marks[name][rows]
        sources[rows] = sum(map(len, parts)) + np.arange(len(rows))
        parts.append(part)
    return Corpus.join(parts, sources)
