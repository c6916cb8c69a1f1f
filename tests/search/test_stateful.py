"""Random writes, deletes, refits and queries, against a reference that scores from scratch."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from lookalike.config import Config
from lookalike.errors import NotFound
from lookalike.runtime import fitting, live
from lookalike.runtime.service import Service
from lookalike.search.options import Options
from lookalike.services import documents, models, similar
from tests.search import reference
from tests.support import CITIES, ads

TEXTS = ads(30, seed=1)
IDS = st.integers(0, 24).map(str)


@pytest.mark.parametrize("small_collection", [500, 1], ids=["fitted at once", "with a tail"])
def test_hits_match_a_brute_force_reference(database_url, small_collection, monkeypatch):
    monkeypatch.setattr(live, "SMALL_COLLECTION", small_collection)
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
                    scope="all",
                    collapse=False,
                    per_company=0,
                    limit=100,
                    filter=filters,
                    prefer="none",
                    min_score=0,
                )
                search = similar.Search(reader, snapshot, options)
                if key not in self.stored:
                    with pytest.raises(NotFound):
                        search.to_document(key)
                    return
                hits = search.to_document(key)
                space, stored = snapshot.index.model.space, list(self.stored.values())
                expected = {
                    other: value
                    for other, value in reference.Encoded(space, stored).similarities(key).items()
                    if value >= 1e-4 and city in (None, self.stored[other]["city"])
                }
                found = {hit.id: hit.similarity for hit in hits}
                assert found == pytest.approx(expected, abs=2e-3)
                assert hits == sorted(hits, key=lambda hit: (-hit.similarity, hit.id))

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
