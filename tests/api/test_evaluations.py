import json

import numpy as np

from lookalike import Recommender
from lookalike.engine.marks import key_of
from lookalike.engine.meanings import titles_of
from lookalike.runtime import title_vectors
from lookalike.services import evaluations
from tests.evaluate.boards import misleading_titles, shuffled, views_within_trade_and_city
from tests.support import ads, finished, lookalike, ok, refusal, settled


def evaluated(api, **request):
    task = finished(api, ok(api.post("/evaluations", json=request), 202))
    return api.get(f"/evaluations/{task['id']}"), task


def test_feedback_judges_a_profile_and_options_over_it(api):
    documents = ads(240)
    ok(api.post("/documents", json=documents))
    ok(api.patch("/settings", json={"profiles": {"far": {"prefer": "none", "limit": 3}}}))
    views = views_within_trade_and_city(documents, 100)
    sent = [{"user": view.user, "id": view.id, "kind": "view", "at": view.at} for view in views]
    ok(api.post("/feedback", json=[*sent, {"user": "u0", "id": "239", "kind": "dislike"}]))

    far = ok(evaluated(api, feedback=True, profile="far")[0])
    near = ok(evaluated(api, feedback=True, profile="far", options={"prefer": "place"})[0])
    assert (far["seeds"], far["options"]) == (200, {"prefer": ["none"]})
    assert near["hit_rate"] > 2 * far["hit_rate"] > 0
    assert "precision" not in near


def test_a_deleted_ad_leaves_no_words_in_the_worst_lists(sqlite_api):
    documents = shuffled(ads(60))
    ok(sqlite_api.post("/documents", json=documents))
    reply, task = evaluated(sqlite_api, label="trade", seeds=20)
    seed = ok(reply)["worst"][0]["seed"]
    document = documents[int(seed["id"])]
    assert (seed["title"], seed["label"]) == (document["title"], document["trade"])
    assert task["result"]["precision"] == ok(reply)["precision"]
    assert seed["title"] not in json.dumps(task)

    ok(sqlite_api.delete(f"/documents/{seed['id']}"))
    after = ok(sqlite_api.get(f"/evaluations/{task['id']}"))["worst"][0]["seed"]
    assert after == {"id": seed["id"], "title": None, "label": None}


def test_refusals_name_their_cause(sqlite_api):
    def refused(**request):
        return refusal(sqlite_api.post("/evaluations", json=request), 422)

    assert "no documents" in refused(label="trade")
    ok(sqlite_api.post("/documents", json=ads(9)))
    assert "either a label" in refused()
    assert "either a label" in refused(label="trade", feedback=True)
    assert "no profile" in refused(label="trade", profile="missing")
    assert "scope" in refused(label="trade", options={"scope": "wide"})
    assert "POST /feedback" in refusal(evaluated(sqlite_api, feedback=True)[0], 409)


def test_an_evaluation_is_for_its_collection_s_admin(make_api):
    api = make_api(admin_key="admin")
    api.headers["Authorization"] = "Bearer admin"
    ok(api.post("/documents", json=ads(9)))
    path = f"/evaluations/{evaluated(api, label='trade')[1]['id']}"
    for action, collection, status in (
        ("admin", "default", 200),
        ("admin", "other", 403),
        ("read", "default", 403),
    ):
        scope = {"name": "key", "actions": [action], "collections": [collection]}
        key = ok(api.post("/keys", json=scope))["key"]
        assert api.get(path, headers={"Authorization": f"Bearer {key}"}).status_code == status


def test_tune_saves_only_what_is_better_and_only_when_told(sqlite_api, tmp_path):
    documents = misleading_titles()
    noise = [each["trade"] for each in shuffled(documents)]
    documents = [each | {"noise": label} for each, label in zip(documents, noise, strict=True)]
    ok(sqlite_api.post("/documents", json=documents))
    ok(sqlite_api.patch("/settings", json={"weights": {"letters": 2}}))
    version = settled(sqlite_api)["version"]

    def tuned(*arguments):
        result = lookalike("tune", *arguments, "--json", data_dir=tmp_path / "data")
        assert "Searching weights" in result.stderr, result.stderr
        return json.loads(result.stdout), ok(sqlite_api.get("/settings"))["weights"]

    for arguments in (("--label", "trade"), ("--label", "noise", "--apply")):
        result, saved = tuned(*arguments)
        assert (result["applied"], saved) == (False, {"letters": 2})
    result, saved = tuned("--label", "trade", "--apply")
    assert (result["applied"], saved) == (True, result["weights"])
    assert settled(sqlite_api)["version"] == version


def test_the_encoder_s_kept_vectors_take_part(make_api):
    """No model has this name, so nothing can have been encoded again."""
    api = make_api(encoder="kept", run_tasks=False)
    documents = [each | {"title": f"post {each['id']}"} for each in shuffled(ads(90))]
    ok(api.post("/documents", json=documents))
    trades = {each["title"]: each["trade"] for each in documents}
    titles = sorted(set(titles_of(Recommender.fit(documents).index.model)), key=key_of)
    axes = ("nurse", "developer", "accountant", None)
    vectors = [[127 * (trades.get(title) == axis) for axis in axes] for title in titles]
    service = api.app.app.state.snapshots.service
    np.savez(
        title_vectors.path_of(service, service.collection("default").id),
        encoder="kept",
        keys=np.array(list(map(key_of, titles)), np.uint64),
        vectors=np.array(vectors, np.int8),
    )
    result = evaluations.evaluate(service, "default", evaluations.EvaluationRequest(label="trade"))
    assert result.precision > 0.8 > 0.45 > result.baseline.precision
