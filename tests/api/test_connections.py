import socket
import threading
import time

import httpx
import pytest
import uvicorn

from lookalike.api import connections
from lookalike.config import Config
from lookalike.main import create_app
from tests.support import ads, eventually, ok, refusal

POST = b"POST /documents HTTP/1.1\r\nHost: localhost\r\n"
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


@pytest.fixture
def impatient(tmp_path, monkeypatch):
    """The address of a server in this process whose time-outs are half a second."""
    monkeypatch.setattr(connections, "HEAD_SECONDS", 0.5)
    monkeypatch.setattr(connections, "BODY_PAUSE_SECONDS", 0.5)
    monkeypatch.setattr(connections, "CHECK_SECONDS", 0.05)
    app = create_app(Config(data_dir=tmp_path, run_tasks=False))
    options = uvicorn.Config(app, http=connections.LimitedProtocol, log_config=None, ws="none")
    server = uvicorn.Server(options)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        eventually(lambda: server.started)
        yield listener.getsockname()
        server.should_exit = True
        thread.join()


def replies(address, sent):
    """All that the server says before it hangs up."""
    with socket.create_connection(address, timeout=60) as connection:
        connection.sendall(sent)
        return connection.makefile("rb").read()


def test_an_unfinished_request_is_given_up(impatient):
    assert replies(impatient, b"") == b""
    for unfinished in (POST, POST + b"Content-Length: 9\r\n\r\n{", HEALTH[:-2]):
        assert replies(impatient, unfinished).startswith(b"HTTP/1.1 408")


def test_a_body_that_drips_is_given_up(impatient):
    with socket.create_connection(impatient, timeout=60) as connection:
        connection.sendall(POST + b"Content-Length: 600\r\n\r\n")
        with pytest.raises(ConnectionError):
            for _ in range(599):
                connection.sendall(b" ")
                time.sleep(0.05)


def test_a_steady_upload_and_a_slow_answer_outlast_the_time_outs(impatient, monkeypatch):
    def steadily():
        for _ in range(20):
            yield b" " * 5000
            time.sleep(0.05)
        yield b"[]"

    monkeypatch.setattr("lookalike.services.documents.add", lambda *_, **__: time.sleep(1) or [])
    url = f"http://127.0.0.1:{impatient[1]}/documents"
    assert ok(httpx.post(url, content=steadily(), trust_env=False)) == {"ids": []}


def test_a_reply_that_nobody_reads_is_dropped(impatient, monkeypatch):
    monkeypatch.setattr(connections, "UNREAD_SECONDS", 0.2)
    monkeypatch.setattr("lookalike.api.system.exposition", lambda _: bytes(50_000_000))
    with socket.create_connection(impatient, timeout=60) as connection:
        connection.sendall(HEALTH.replace(b"health", b"metrics"))
        assert connection.recv(12) == b"HTTP/1.1 200"
        time.sleep(2)
        assert len(connection.makefile("rb").read()) < 50_000_000


def test_endless_trailers_are_refused(impatient):
    start = POST + b"Transfer-Encoding: chunked\r\n\r\n2\r\n[]\r\n0\r\nTrailer: "
    with socket.create_connection(impatient, timeout=60) as connection:
        connection.sendall(start)
        with pytest.raises(ConnectionError):
            for _ in range(1000):
                connection.sendall(b"x" * 100_000)


def test_the_served_command_limits_headers_but_not_bodies(start_server):
    client = start_server().client
    ok(client.post("/documents", json=ads(400)))
    for _ in range(3):
        ok(client.get("/health", headers={"Cookie": "x" * 60_000}))
    assert "64 kB" in refusal(client.get("/health", headers={"Cookie": "x" * 66_000}), 431)
    ok(client.get("/health"))


def test_a_redirect_keeps_the_proxy_s_scheme(sqlite_api):
    headers = {"X-Forwarded-Proto": "https"}
    for path in ("/docs/", "/clusters/"):
        reply = sqlite_api.get(path, headers=headers, follow_redirects=False)
        assert reply.headers["location"] == f"https://localhost{path[:-1]}"
