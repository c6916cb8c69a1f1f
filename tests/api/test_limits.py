import sys

import pytest

from lookalike.store import tasks
from tests.support import ads, ok, refusal

MEGABYTE = 1 << 20


def test_documents_past_a_limit_are_refused_by_name(sqlite_api):
    nested = "x"
    for _ in range(17):
        nested = [nested]
    for extra, named in (
        ({"text": "x" * 1_000_001}, "1,000,000 bytes"),
        ({"title": "x" * 5001}, "5,000 characters"),
        ({"id": "x" * 2001}, "2000 bytes"),
        ({f"field{number}": 1 for number in range(200)}, "200 fields"),
        ({"deep": nested}, "16 deep"),
        ({"wide": [0] * 5001}, "5,000 values"),
    ):
        assert named in refusal(
            sqlite_api.post("/documents", json={"title": "Nurse", **extra}), 422
        )
    assert "nested" in refusal(sqlite_api.post("/documents", content="[" * 100_000), 422)
    assert "50,000" in refusal(sqlite_api.post("/documents", json=[{}] * 50_001), 413)
    assert "32" in refusal(sqlite_api.get("/similar/1", params={"filter": ["city=x"] * 33}), 422)


def test_the_queue_of_tasks_is_bounded_but_a_refit_always_gets_in(make_api, monkeypatch):
    monkeypatch.setattr(tasks, "MAX_QUEUED", 2)
    api = make_api(run_tasks=False)
    api.post("/documents", json=ads(90))
    replies = [api.post("/group-analyses", json={"by": "city", "seed": seed}) for seed in range(3)]
    assert [reply.status_code for reply in replies] == [202, 202, 429] and replies[2].headers[
        "retry-after"
    ]
    assert len({ok(api.post("/model/refit"), 202)["id"] for _ in range(3)}) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it caps another process's memory with prlimit")
def test_huge_bodies_are_refused_under_a_cap_on_memory(start_server):
    import resource

    import psutil

    server = start_server()
    client = server.client
    client.post("/documents", json=ads(6))
    ok(client.get("/similar/0"))
    cap = psutil.Process(server.process.pid).memory_info().data + 500 * MEGABYTE
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (cap, cap))

    def chunks(megabytes):
        return (b" " * MEGABYTE for _ in range(megabytes))

    assert "100 MB" in refusal(client.post("/documents", content=chunks(600)), 413)
    assert "4 MB" in refusal(client.post("/similar", content=chunks(5)), 413)
    assert "4 MB" in refusal(client.post("/feedback", content=b" " * 5 * MEGABYTE), 413)
    assert "values" in refusal(
        client.post("/documents", content=b"[" + b"{}," * 30_000_000 + b"{}]"), 413
    )
    assert len(ok(client.get("/similar/0"))["items"]) == 1


def test_endless_digits_accents_and_names_are_harmless(sqlite_api, tmp_path):
    odd = {
        "id": "odd",
        "text": f"&#{'1' * 5000}; a" + "\u0301\u0323" * 100_000,
        "ref": "1" * 300_000 + "x",
        "k" * 50_000: {str(number): 1 for number in range(4000)},
    }
    ok(sqlite_api.post("/documents", json=[*ads(6), odd]))
    assert (
        ok(sqlite_api.get("/similar/0"))["items"] and ok(sqlite_api.get("/model"))["error"] is None
    )
    assert all(path.stat().st_size < MEGABYTE for path in (tmp_path / "data").glob("*.joblib"))
    refusal(sqlite_api.post("/similar", content='{"text": "nurse", "fields": ["\\ud800"]}'), 422)
