"""A throwaway OpenSearch, from the conda-forge installation that OPENSEARCH_PREFIX names."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import orjson

from benchmarks.harness import BATCH
from tests.support import eventually, free_port, ok

ANALYZERS = {"en": "english", "de": "german", "zh": "cjk", "pl": "standard"}


@contextmanager
def opensearch():
    """A client, and the server's process."""
    if "OPENSEARCH_PREFIX" not in os.environ:
        sys.exit(
            "Run `micromamba create -p DIR -c conda-forge opensearch`; set OPENSEARCH_PREFIX=DIR"
        )
    prefix = Path(os.environ["OPENSEARCH_PREFIX"])
    home, port = prefix / "libexec/opensearch", free_port()
    (home / "plugins").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(home / "config", folder / "config")
        options = folder / "config/jvm.options"
        options.write_text(options.read_text().replace("logs/", f"{folder}/"))
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        for path in (folder, *folder.rglob("*")) if user else ():
            shutil.chown(path, user)
        settings = {
            "network.host": "127.0.0.1",
            "http.port": port,
            "transport.port": free_port(),
            "discovery.type": "single-node",
            "cluster.routing.allocation.disk.threshold_enabled": "false",
            "path.data": folder / "data",
            "path.logs": folder / "logs",
        }
        environment = os.environ | {
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
            "OPENSEARCH_JAVA_OPTS": "-Xms2g -Xmx2g",
        }
        command = [
            home / "bin/opensearch",
            *(f"-E{key}={value}" for key, value in settings.items()),
        ]
        with (folder / "output").open("w") as output:
            process = subprocess.Popen(
                command, env=environment, user=user, stdout=output, stderr=output
            )
        client = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False)

        def answers():
            assert process.poll() is None, (folder / "output").read_text()
            with suppress(httpx.TransportError):
                return client.get("/_cluster/health?wait_for_status=green").is_success

        try:
            eventually(answers, 180)
            yield client, process
        finally:
            process.terminate()
            process.wait()


def create(client, index, language="en"):
    text = {"type": "text", "analyzer": ANALYZERS[language]}
    mappings = {
        "dynamic": False,
        "properties": {"title": text, "text": text, "company": {"type": "keyword"}},
    }
    ok(
        client.put(
            f"/{index}",
            json={
                "settings": {"number_of_shards": 1, "number_of_replicas": 0},
                "mappings": mappings,
            },
        )
    )


def bulks(documents):
    pairs = [
        orjson.dumps({"index": {"_id": each["id"]}}) + b"\n" + orjson.dumps(each) + b"\n"
        for each in documents
    ]
    return [b"".join(pairs[start : start + BATCH]) for start in range(0, len(pairs), BATCH)]


def load(client, index, bodies):
    for body in bodies:
        headers = {"Content-Type": "application/x-ndjson"}
        assert not ok(
            client.post(f"/{index}/_bulk?filter_path=errors", content=body, headers=headers)
        )["errors"]
    ok(client.post(f"/{index}/_refresh"))


def more_like_this(document_id, tuned=False):
    like = {"fields": ["title", "text"], "like": [{"_id": document_id}]}
    if not tuned:
        return {"more_like_this": like}
    like |= {
        "min_term_freq": 1,
        "min_doc_freq": 2,
        "max_query_terms": 50,
        "minimum_should_match": 1,
    }
    clauses = [like, like | {"fields": ["title"], "boost": 3}]
    return {"bool": {"should": [{"more_like_this": clause} for clause in clauses]}}
