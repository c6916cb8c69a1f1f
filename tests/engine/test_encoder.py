"""With a real, small model. It is fetched from the hub on first use."""

from importlib.util import find_spec

import pytest

from lookalike import Recommender
from lookalike.config import Config
from lookalike.engine import encoder
from lookalike.errors import InvalidInput
from lookalike.runtime import fitting, queue
from lookalike.runtime.service import Service
from lookalike.search.options import Options
from lookalike.services import documents, models
from lookalike.services.similar import Search
from lookalike.store import tasks
from tests.search.boards import ids

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TITLES = ["Attorney", "Lawyer", "Physician", "Medical Doctor", "Welder", "Florist", "LAWYER"]
ADS = [{"id": str(n), "title": title, "company": f"Firm {n}"} for n, title in enumerate(TITLES)]

pytestmark = pytest.mark.skipif(
    find_spec("sentence_transformers") is None, reason="the encoder extra is not installed"
)


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the encoder has been given."""
    try:
        encoder.encode(NAME, ["nurse"])
    except InvalidInput as error:
        pytest.skip(error.detail)
    texts, real = [], encoder._load(NAME).encode
    monkeypatch.setattr(
        encoder._load(NAME),
        "encode",
        lambda batch, **rest: texts.extend(batch) or real(batch, **rest),
    )
    return texts


def test_synonyms_are_found_by_id_and_by_text(encoded):
    assert Recommender.fit(ADS).similar("0") == []
    recommender = Recommender.fit(ADS, encoder=NAME)
    assert ids(recommender.search("surgeon"))[0] in ("2", "3")
    assert recommender.search("HGV driver") == []
    assert sorted(ids(recommender.similar("0"))) == ["1", "6"]


def test_the_service_serves_by_words_first_and_encodes_each_title_once(encoded, tmp_path):
    service = Service(Config(data_dir=tmp_path, encoder=NAME))

    def similar(key):
        return ids(Search(service, service.live.snapshot("default"), Options()).to_document(key))

    def refit(**params):
        queued = queue.start(service, "default", tasks.FIT, params)
        with service.db.write() as connection:
            task = tasks.claim(connection, queued)
        collection = fitting.fit(service, task.collection_id, task)
        with service.db.write() as connection:
            tasks.finish(connection, task)
        return models.describe_model(collection)

    documents.add(service, "default", ADS)
    assert similar("0") == [] and similar("1") == ["6"] and encoded == []
    assert models.describe_model(service.collection("default"))["pending"] > 0

    state = refit()
    assert (state["encoder"], state["pending"]) == (NAME, 0)
    assert encoded.count("lawyer") == 1
    encoded.clear()
    assert sorted(similar("0")) == ["1", "6"]
    refit(full=True)
    assert encoded == []
    documents.add(service, "default", {"id": "new", "title": "Solicitor"})
    refit()
    assert encoded == ["solicitor"] and "new" in similar("0")

    models.delete_collection(service, "default")
    assert not list(tmp_path.glob("titles-*"))
    service.close()


def test_a_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(InvalidInput, match="cannot be loaded"):
        Recommender.fit(ADS, encoder=str(tmp_path))
