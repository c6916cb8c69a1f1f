"""A real server answers a quick `GET /similar/{id}` without ASGI. Nothing else may differ."""

import re
import socket

import pytest

from tests.support import Server, ads, hit_ids, ok, refit, refusal

ADMIN_KEY, READ_KEY = "a" * 32, "r" * 32
USUAL_WAY = {"Origin": "http://localhost"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shortcut")
    server = Server(data_dir=folder, admin_key=ADMIN_KEY, read_key=READ_KEY)
    try:
        company = {"name": "Acme", "email": "hidden@example.com"}
        documents = [ad | {"company": company, "notes": "hidden"} for ad in ads(600)]
        ok(server.client.post("/documents", json=documents))
        refit(server.client)
        yield server
    finally:
        server.stop()


def twice(server, path, key=ADMIN_KEY, **headers):
    """The first request prepares its options, and so lets the second take the shortcut."""
    headers["Authorization"] = f"Bearer {key}"
    server.client.get(path, headers=headers)
    return server.client.get(path, headers=headers)


@pytest.mark.parametrize("key", [ADMIN_KEY, READ_KEY])
@pytest.mark.parametrize("path", ["0", "%30?limit=3&fields=company", "0?fields=notes", "none"])
def test_both_ways_give_the_same_reply(server, key, path):
    quick = twice(server, f"/similar/{path}", key)
    usual = twice(server, f"/similar/{path}", key, **USUAL_WAY)
    assert (quick.status_code, quick.content) == (usual.status_code, usual.content)
    assert set(quick.headers) == {
        name for name in usual.headers if not name.startswith(("access-control", "vary"))
    }
    assert key == ADMIN_KEY or b"hidden" not in quick.content


def test_a_key_is_checked_on_each_request_of_a_connection(server):
    made = ok(server.client.post("/keys", json={"name": "page", "actions": ["read"]}))
    ok(twice(server, "/similar/0", made["key"]))
    refusal(twice(server, "/similar/0", "wrong"), 401)
    ok(server.client.delete(f"/keys/{made['id']}"))
    refusal(twice(server, "/similar/0", made["key"]), 401)


def test_a_deletion_shows_in_the_very_next_reply(server):
    for _ in range(20):
        first = hit_ids(twice(server, "/similar/1"))[0]
        ok(server.client.delete(f"/documents/{first}"))
        assert first not in hit_ids(server.client.get("/similar/1"))


def test_replies_keep_the_order_of_pipelined_requests_and_are_counted(server):
    def counted():
        line = r'_count\{method="GET",route="/similar/\{id\}",status="200"\} (\d+)'
        return int(re.search(line, server.client.get("/metrics").text)[1])

    def request(number, path, more=""):
        head = f"GET {path} HTTP/1.1\r\nAuthorization: Bearer {ADMIN_KEY}\r\n"
        return f"{head}X-Request-ID: {number}\r\n{more}\r\n"

    ok(twice(server, "/similar/2"))
    before = counted()
    sent = [
        request(0, "/similar/2"),
        request(1, "/clusters"),
        request(2, "/similar/2"),
        request(3, "/similar/2", "Content-Length: 2\r\n") + "{}",
        request(4, "/similar/2", "Connection: close\r\n"),
    ]
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall("".join(sent).encode())
        replies = connection.makefile("rb").read()
    assert re.findall(rb"x-request-id: (\d)", replies) == [b"0", b"1", b"2", b"3", b"4"]
    assert replies.count(b"HTTP/1.1 200") == 5
    assert counted() == before + 4
