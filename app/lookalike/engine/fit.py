"""A fit: the last model plus the changes since make the next model."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import orjson

from lookalike.documents import Change, Document
from lookalike.engine import cells, lineage
from lookalike.engine.arrays import Array, find, map_chunks, row_chunks
from lookalike.engine.corpus import Corpus, TermCounts, id_key
from lookalike.engine.employers import balanced_rows
from lookalike.engine.labels import Description, describe
from lookalike.engine.membership import fit_sharpness
from lookalike.engine.model import Model
from lookalike.engine.settings import Settings
from lookalike.engine.space import Embedding, Space, learn_space
from lookalike.text.tokens import KIND_BITS, WORD

Reader = Callable[[list[str]], list[Document]]

NAME_DOCUMENTS = 6000  # read again to learn which title words are names
LABEL_DOCUMENTS = 3000  # read again to name the clusters
LABEL_DOCUMENTS_PER_CLUSTER = (40, 300)

# A large collection keeps its space through small changes, and only places the changed documents in it.
KEEP_SPACE_DOCUMENTS = 20_000
KEEP_SPACE_CHANGE = 0.1
KEEP_SPACE_STRANGERS = 0.1  # the share of new documents whose words are mostly unknown


class Draft:
    """Gathers changes in the order of their revisions, tokenising as they come."""

    def __init__(self, settings: Settings, previous: Model | None = None) -> None:
        self._settings = settings
        self._previous = previous
        # Without the old tokens, every document has to be added again.
        self.keeps_tokens = previous is not None and previous.settings.reads_like(settings)
        self._parts = [
            previous.corpus if previous and self.keeps_tokens else Corpus.of([], settings)
        ]
        self._deletions: list[tuple[int, int]] = []  # an id's hash, and how many rows came before

    def add(self, batches: Iterable[Sequence[Change]]) -> None:
        for deleted, part in map_chunks(partial(read_changes, self._settings), batches):
            rows = sum(map(len, self._parts))
            self._deletions += [(id_key(document_id), rows) for document_id in deleted]
            self._parts.append(part)

    def fit(self, read: Reader, first_id: int = 0, full: bool = False) -> Model | None:
        """The model, or None if no document is left. `full` learns the space again in any case."""
        settings, previous = self._settings, self._previous
        kept_rows = len(self._parts[0])
        rows = self._living_rows()
        if not len(rows):
            return None
        # The order of the ids' hashes is random, yet the same for the same documents however they arrived.
        corpus = Corpus.join(self._parts, rows)
        self._parts = []

        is_kept = rows < kept_rows
        written = corpus.words.take(np.flatnonzero(~is_kept)) if kept_rows else corpus.words
        change = (max(len(rows), kept_rows) - int(is_kept.sum())) / len(rows)
        if previous and not full and _space_holds(previous, settings, written, change):
            space, change = previous.space, previous.change_since_space + change
            sources = np.where(is_kept, rows, kept_rows + np.cumsum(~is_kept) - 1)
            embedding = Embedding.stack([previous.embedding, embed(space, written)]).take(sources)
        else:
            examples = read(
                [corpus.ids[row].decode() for row in range(min(len(corpus), NAME_DOCUMENTS))]
            )
            space, change = learn_space(corpus, settings, examples), 0.0
            embedding = embed(space, corpus.words)

        past = _inheritance(previous, corpus, settings) if previous else None
        by_company = settings.k == "auto" and settings.weighting != "plain"
        teachers = balanced_rows(corpus) if by_company else np.arange(len(corpus))
        labels, centres, ancestry = lineage.cluster(
            embedding.vectors, teachers, settings.k, past, first_id
        )
        sharpness = fit_sharpness(embedding.vectors, centres, labels)
        id_keys = np.ascontiguousarray(corpus.marks["id"])
        with ThreadPoolExecutor(1) as helper:
            arranging = helper.submit(_arranged, corpus, embedding, labels)
            if (
                previous
                and space is previous.space
                and np.array_equal(ancestry.ids, previous.lineage.ids)
            ):
                descriptions = previous.descriptions
            else:
                descriptions = _describe(corpus, labels, settings, space, read)
        corpus, embedding, order, layout = arranging.result()
        ids = corpus.ids.unpack()
        return Model(
            settings,
            corpus,
            space,
            change,
            embedding,
            labels[order].astype(np.int16),
            centres,
            sharpness,
            descriptions,
            ancestry,
            layout,
            id_keys,
            np.argsort(order).astype(np.int32),
            np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int32),
        )

    def _living_rows(self) -> Array:
        """The last version of each document that was not deleted after it, in the order of the ids' hashes."""
        keys = np.concatenate([part.marks["id"] for part in self._parts])
        distinct, from_end = np.unique(keys[::-1], return_index=True)
        rows = len(keys) - 1 - from_end
        deletions = np.array(self._deletions, np.uint64).reshape(-1, 2)
        places = find(deletions[:, 0], distinct)
        places, rows_before = places[places >= 0], deletions[places >= 0, 1]
        return np.delete(rows, places[rows[places] < rows_before])


def read_changes(settings: Settings, changes: Sequence[Change]) -> tuple[list[str], Corpus]:
    """The deleted ids and the written documents of one batch, in which no id stands twice."""
    deleted = [change.id for change in changes if change.body is None]
    return deleted, Corpus.of(
        [orjson.loads(change.body) for change in changes if change.body], settings
    )


def embed(space: Space, words: TermCounts) -> Embedding:
    chunks = (words.take(rows) for rows in row_chunks(len(words.row_starts) - 1))
    return Embedding.stack(map_chunks(space.embed, chunks))


def _arranged(
    corpus: Corpus, embedding: Embedding, labels: Array
) -> tuple[Corpus, Embedding, Array, cells.Cells]:
    order, layout = cells.arrange(embedding.vectors, labels)
    return Corpus.join([corpus], order), embedding.take(order), order, layout


def _space_holds(previous: Model, settings: Settings, written: TermCounts, change: float) -> bool:
    if (
        len(previous.corpus) < KEEP_SPACE_DOCUMENTS
        or not previous.settings.weighs_like(settings)
        or previous.change_since_space + change > KEEP_SPACE_CHANGE
    ):
        return False
    is_word = written.terms & KIND_BITS == WORD
    unknown = is_word & (find(written.terms, previous.space.weights.terms) < 0)
    uses = written.matrix.astype(np.float32)
    strangers = uses @ unknown > uses @ is_word / 2
    return bool(strangers.sum() <= max(KEEP_SPACE_STRANGERS * len(strangers), 1))


def _inheritance(previous: Model, corpus: Corpus, settings: Settings) -> lineage.Inheritance:
    places = find(corpus.marks["id"], previous.id_keys)
    old_rows = previous.id_key_rows[places]
    known = places >= 0
    if previous.settings.reads_like(settings):  # a rewritten document is a new one
        old = previous.corpus.marks.take(old_rows)
        known &= (old["title"] == corpus.marks["title"]) | (old["text"] == corpus.marks["text"])
    change = 1 - int(known.sum()) / max(len(corpus), len(previous.corpus))
    labels = np.where(known, previous.labels[old_rows], -1).astype(np.intp)
    return lineage.Inheritance(
        previous.lineage, labels, change, previous.settings.weighs_like(settings)
    )


def _describe(
    corpus: Corpus, labels: Array, settings: Settings, space: Space, read: Reader
) -> list[Description]:
    k = labels.max() + 1
    most = np.clip(LABEL_DOCUMENTS // k, *LABEL_DOCUMENTS_PER_CLUSTER)
    members = [np.flatnonzero(labels == place)[:most].tolist() for place in range(k)]
    return describe(
        [read([corpus.ids[row].decode() for row in rows]) for rows in members],
        settings,
        space.weights,
    )
