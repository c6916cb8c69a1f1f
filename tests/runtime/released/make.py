"""Makes the archives beside it, which hold what release 0.1.0 (commit f787c8b) stored.

    git worktree add ../released f787c8b
    python -m venv ../released/.venv
    ../released/.venv/bin/pip install --constraint ../released/constraints.txt ../released
    python -m tests.runtime.released.make ../released/.venv/bin/lookalike

Each archive has the data folder, `expected.json` with that release's own answers and, for
PostgreSQL, `dump.sql`. The ads are invented.
"""

import subprocess
import sys
import tarfile
import tempfile
from contextlib import suppress
from os.path import getmtime
from pathlib import Path

import httpx
import orjson

from tests.postgres import Postgres, programs
from tests.support import (
    TRADES,
    ads,
    environment,
    eventually,
    finished,
    free_port,
    ok,
    refit,
    sample_ads,
    settled,
)

COLLECTIONS = {"default": sample_ads(), "large": ads(600, tuple(TRADES))}
UPLOAD = "id,title,text\nupload,Lighthouse keeper,Polish the lantern on Zanzibar.\n"


def fill(client, collection, documents):
    def call(method, path, **options):
        return ok(client.request(method, path, params={"collection": collection}, **options))

    dated = documents[0] | {"id": "dated", "expires_at": "2099-01-31"}
    timed = documents[1] | {"id": "timed", "expires_at": "2099-01-31T00:00:00Z"}
    call("POST", "/documents", json=[*documents, dated, timed])
    finished(client, call("POST", "/imports", files={"file": ("ads.csv", UPLOAD)}))
    for liked in ("1", "upload"):
        call("POST", "/feedback", json={"user": "ann", "id": liked, "kind": "like"})
    call("DELETE", "/documents/upload")
    # Ids are never reused, so these steps leave ids that no first fit would give.
    for k in (12, 2, None):
        call("PATCH", "/settings", json={"k": k, "max_features": 500})
        refit(client, collection=collection, full=True)
    call("PATCH", "/settings", json={"stop_words": ["pension", "holiday"]})
    settled(client, collection=collection)
    named = call("GET", "/clusters")["items"][1]["id"]
    call("PATCH", f"/clusters/{named}", json={"label": "Our own name"})
    export = client.get("/export", params={"collection": collection})
    return {
        "export": [orjson.loads(line) for line in export.iter_lines()],
        "settings": call("GET", "/settings"),
        "named": named,
    }


def answers(client):
    with suppress(httpx.TransportError):
        return client.get("/health").is_success


def make(command, name, database_url=None):
    with tempfile.TemporaryDirectory() as temporary:
        folder, port = Path(temporary), free_port()
        settings = environment(data_dir=folder / "data", database_url=database_url)
        server = subprocess.Popen([*command, "serve", "--port", str(port)], env=settings)
        try:
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client:
                eventually(lambda: answers(client))
                expected = {key: fill(client, key, each) for key, each in COLLECTIONS.items()}
        finally:
            server.terminate()
            server.wait()
        (folder / "expected.json").write_bytes(orjson.dumps(expected))
        for collection_id in range(1, len(COLLECTIONS) + 1):
            replaced, _ = sorted(folder.glob(f"data/model-{collection_id}-*"), key=getmtime)
            replaced.unlink()  # It would double the archive.
        if database_url:
            (folder / "dump.sql").write_text(dump(database_url))
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz"), "w:xz") as archive:
            archive.add(folder, ".")


def dump(database_url):
    """Plain statements, without those that only psql or one version of the server knows."""
    command = [programs() / "pg_dump", "--no-owner", "--inserts", database_url]
    lines = subprocess.check_output(command, text=True).splitlines()
    return "\n".join(line for line in lines if not line.startswith(("\\", "SET ")))


if __name__ == "__main__":
    make(sys.argv[1:], "sqlite")
    with Postgres() as postgres:
        make(sys.argv[1:], "postgresql", postgres.new_database())
