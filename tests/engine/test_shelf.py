import mmap

import orjson
import pytest

from lookalike import compiled
from lookalike.documents import Change
from lookalike.engine import fit, modelfile, shelf
from lookalike.engine.settings import Settings
from lookalike.text.tokens import tokeniser_for
from tests.support import ads

STORED = {ad["id"]: ad for ad in ads(620)}
STORED["7"] = STORED["7"] | {"text": "zymurgist", "note": "Quetzalcoatl"}


def fitted(ids, deleted=(), previous=None, on=shelf.NO_SHELF):
    changes = [Change(str(key), orjson.dumps(STORED[str(key)])) for key in ids]
    changes += [Change(key, None) for key in deleted]
    draft = fit.Draft(Settings(), previous, shelf=on)
    draft.add(changes[start : start + 50] for start in range(0, len(changes), 50))
    return draft.fit(lambda wanted: [STORED[key] for key in wanted])


@pytest.fixture
def small_shelf(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "LEAST_BYTES", 1)
    monkeypatch.setattr(fit, "_BATCHES_IN_MEMORY", 3)
    monkeypatch.setattr(fit, "_ROWS_IN_MEMORY", 200)
    monkeypatch.setattr(compiled, "_BLOCK_RUNS", 64)
    (tmp_path / "shelf").mkdir()
    return shelf.Shelf(tmp_path / "shelf")


def test_a_fit_through_the_disk_gives_the_same_file_and_leaves_no_other(tmp_path, small_shelf):
    checksums = []
    for on in (shelf.NO_SHELF, small_shelf):
        first = fitted(range(600), on=on)
        second = fitted(range(595, 620), ["7", "8"], first, on)
        assert second.space.weights is first.space.weights
        checksums.append([modelfile.save(model, tmp_path / "model") for model in (first, second)])
    assert checksums[0] == checksums[1]
    assert isinstance(second.segment.corpus.words.columns.base, mmap.mmap)
    assert not list(small_shelf.folder.iterdir())


def test_a_deleted_document_leaves_the_file_with_the_next_fit(tmp_path, small_shelf):
    path = tmp_path / "model"
    traces = [b"Quetzalcoatl", tokeniser_for("en")(["zymurgist"]).terms.tobytes()]
    first = fitted(range(600), on=small_shelf)
    modelfile.save(first, path)
    assert all(trace in path.read_bytes() for trace in traces)
    modelfile.save(fitted([], ["7"], first, small_shelf), path)
    assert not any(trace in path.read_bytes() for trace in traces)
