"""pgvector's HNSW index over ready vectors, from the installation that PGVECTOR_PREFIX names."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg

from benchmarks.harness import timed
from tests.postgres import Postgres

_QUERY = """
SELECT id FROM ads ORDER BY vector <=> (SELECT vector FROM ads WHERE id = :id) LIMIT 11;
"""


def measure(vectors):
    """Seconds to build the index, and queries per second."""
    if "PGVECTOR_PREFIX" not in os.environ:
        sys.exit("Run `micromamba create -p DIR -c conda-forge pgvector`; set PGVECTOR_PREFIX=DIR")
    folder = Path(os.environ["PGVECTOR_PREFIX"]) / "bin"
    with Postgres(durable=True, folder=folder) as server:
        url = server.new_database()
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET shared_buffers = '1GB'")
        server.stop()
        server.start()
        with psycopg.connect(url, autocommit=True) as connection:
            _load(connection, vectors)
            connection.execute("SET maintenance_work_mem = '1GB'")
            index = "CREATE INDEX ON ads USING hnsw (vector vector_cosine_ops)"
            seconds = timed(lambda: connection.execute(index))
            connection.execute("VACUUM ANALYZE ads")
        rates = [_pgbench(folder, url, len(vectors)) for _ in range(6)]
    return seconds, statistics.median(rates[1:])


def _load(connection, vectors):
    connection.execute("CREATE EXTENSION vector")
    connection.execute(f"CREATE TABLE ads (id int PRIMARY KEY, vector vector({vectors.shape[1]}))")
    with connection.cursor().copy("COPY ads FROM STDIN") as copy:
        for number, vector in enumerate(vectors.tolist()):
            copy.write_row((number, str(vector)))


def _pgbench(folder, url, count):
    with tempfile.NamedTemporaryFile("w", suffix=".sql") as script:
        script.write(f"\\set id random(0, {count - 1}){_QUERY}")
        script.flush()
        command = [folder / "pgbench", "-n", "-c8", "-M", "prepared", "-T3", "-f", script.name, url]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return float(re.search(r"tps = ([\d.]+)", output)[1])
