"""Random writes, deletes, refits and queries, against a reference that scores every document from scratch."""

import tempfile
from pathlib import Path

import numpy as np
import orjson
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from lookalike.config import Config
from lookalike.engine.corpus import Corpus
from lookalike.errors import NotFound
from lookalike.runtime import fitting, live
from lookalike.runtime.service import Service
from lookalike.search.probes import Probe
from lookalike.search.ranking import Options
from lookalike.services import documents, models, similar
from tests.support import CITIES, ads

TEXTS = ads(30, seed=1)
IDS = st.integers(0, 24).map(str)


@pytest.mark.parametrize("small_collection", [500, 1], ids=["fitted at once", "with a tail"])
def test_hits_match_a_brute_force_reference(database_url, small_collection, monkeypatch):
    monkeypatch.setattr(live, "SMALL_COLLECTION", small_collection)
    monkeypatch.setattr("lookalike.engine.space.SMALL_COLLECTION", small_collection)
    with tempfile.TemporaryDirectory() as folder:
        config = Config(data_dir=Path(folder), database_url=database_url)
        writer, reader = Service(config), Service(config)

        class Board(RuleBasedStateMachine):
            def __init__(self):
                super().__init__()
                self.stored = {ad["id"]: ad for ad in [*ads(15), *ads(3, start=100)]}
                documents.add(writer, "default", list(self.stored.values()))
                self.refit()

            def teardown(self):
                models.delete_collection(writer, "default")

            @rule(batch=st.lists(st.tuples(IDS, st.sampled_from(TEXTS)), min_size=1, max_size=4))
            def write(self, batch):
                written = [ad | {"id": key} for key, ad in batch]
                documents.add(writer, "default", written)
                self.stored |= {ad["id"]: ad for ad in written}

            @rule(key=IDS)
            def delete(self, key):
                assert documents.remove(writer, "default", [key]) == (
                    self.stored.pop(key, None) is not None
                )

            @rule()
            def refit(self):
                fitting.fit(writer, writer.collection("default").id)

            @rule(key=IDS, city=st.none() | st.sampled_from(CITIES))
            def query(self, key, city):
                snapshot = reader.live.snapshot("default").usable(complete=True)
                filters = [f"city={city}"] if city else []
                options = Options(
                    scope="all", collapse=False, per_company=0, limit=100, filter=filters
                )
                if key not in self.stored:
                    with pytest.raises(NotFound):
                        similar.to_document(reader, snapshot, key, options)
                    return
                hits = orjson.loads(similar.to_document(reader, snapshot, key, options))["items"]
                expected = [
                    (other, score)
                    for other, score in reference(snapshot.index, self.stored, key)
                    if city in (None, self.stored[other]["city"])
                ]
                assert [hit["id"] for hit in hits] == [other for other, _ in expected]
                assert [hit["score"] for hit in hits] == pytest.approx(
                    [score for _, score in expected], abs=1e-5
                )

            @invariant()
            def counts_agree(self):
                assert writer.collection("default").documents == len(self.stored)

        quick = settings(
            derandomize=True,
            max_examples=6,
            stateful_step_count=30,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        run_state_machine_as_test(Board, settings=quick)
        writer.close(), reader.close()


def reference(index, stored, seed):
    """It shares the model's space and formula with the service, but none of its rows, masks or scans."""
    space, ids = index.model.space, list(stored)
    embedding = space.embed(Corpus.of(list(stored.values()), index.model.settings).words)
    row = ids.index(seed)
    scores = Probe.of(index, embedding, row).scores(embedding, space.term_share)
    if space.term_share < 1:
        scores *= embedding.vectors.astype(int) @ embedding.vectors[row].astype(int) > 0
    millionths = np.minimum(scores * 1e6, 1e6).astype(int).tolist()
    ranked = sorted(zip(ids, millionths, strict=True), key=lambda pair: (-pair[1], pair[0]))
    return [(key, score / 1e6) for key, score in ranked if score > 0 and key != seed]
