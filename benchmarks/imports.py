"""Import speed against POST /documents, and memory on a million rows.

python -m benchmarks.imports speed [--rounds 3]
python -m benchmarks.imports memory
"""

import argparse
import csv
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import escape

import orjson

from benchmarks import data
from tests.support import Server, environment, finished, ok

POST_BATCH = 1000
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# A child's peak counts its parent's at the fork, so the command is started by a small process.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, file=sys.stderr)"
)


def write(path, ads, copies=1):
    """The ads in the format of the file's suffix; each copy has ids of its own."""
    rows = (
        ad | {"id": f"{copy}-{ad['id']}" if copy else ad["id"]}
        for copy in range(copies)
        for ad in ads
    )
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, list({name: None for ad in ads for name in ad}))
            writer.writeheader()
            writer.writerows(rows)
        elif path.suffix == ".jsonl":
            file.writelines(orjson.dumps(row).decode() + "\n" for row in rows)
        elif path.suffix == ".json":
            file.writelines(
                ("," if n else "[") + orjson.dumps(row).decode() for n, row in enumerate(rows)
            )
            file.write("]")
        else:
            file.write("<source>")
            file.writelines(map(xml_job, rows))
            file.write("</source>")
    return path


def xml_job(ad):
    fields = "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in ad.items())
    return f"<job>{NOT_XML.sub(' ', fields)}</job>\n"


def through_server(send):
    """Seconds from the first byte until all is committed, on a fresh server that is already up."""
    with tempfile.TemporaryDirectory() as folder:
        server = Server(data_dir=folder)
        try:
            started = time.perf_counter()
            send(server.client)
            return time.perf_counter() - started
        finally:
            server.stop()


def post(client, bodies):
    for body in bodies:
        ok(client.post("/documents", content=body, headers={"Content-Type": "application/json"}))


def upload(client, path, count):
    with path.open("rb") as file:
        task = finished(client, ok(client.post("/imports", files={"file": file})))
    assert task["result"]["added"] == count, task


def command(path, count):
    """Seconds, start-up included, and the peak of resident memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        arguments = [
            sys.executable,
            "-c",
            MEASURE,
            sys.executable,
            "-m",
            "lookalike",
            "import",
            path,
            "--json",
        ]
        result = subprocess.run(
            arguments, env=environment(data_dir=folder), capture_output=True, check=True
        )
        seconds = time.perf_counter() - started
    assert orjson.loads(result.stdout)["added"] == count
    return seconds, int(result.stderr.split()[-1])


def speed(folder, ads, rounds):
    bodies = [
        orjson.dumps(ads[start : start + POST_BATCH]) for start in range(0, len(ads), POST_BATCH)
    ]
    ways = {
        f"POST /documents, {POST_BATCH:,} a request": lambda: through_server(
            lambda c: post(c, bodies)
        )
    }
    for suffix in ("jsonl", "csv"):
        path = write(folder / f"ads.{suffix}", ads)
        ways[f"POST /imports, {suffix}"] = lambda p=path: through_server(
            lambda c: upload(c, p, len(ads))
        )
        ways[f"lookalike import, {suffix}"] = lambda p=path: command(p, len(ads))[0]
    times = [[way() for way in ways.values()] for _ in range(rounds)]
    medians = [statistics.median(column) for column in zip(*times, strict=True)]
    rows = [
        (
            name,
            f"{median:.1f}",
            f"{min(column):.1f} to {max(column):.1f}",
            f"{median / medians[0]:.2f}",
        )
        for name, median, column in zip(ways, medians, zip(*times, strict=True), strict=True)
    ]
    data.print_table([f"{len(ads):,} ads", "Median s", "Range", "Against POST"], rows)


def memory(folder, ads, formats):
    rows = []
    for suffix in formats:
        for copies in (1, 10):
            path = write(folder / f"ads.{suffix}", ads, copies)
            seconds, peak = command(path, len(ads) * copies)
            rows.append(
                (
                    suffix,
                    f"{len(ads) * copies:,}",
                    path.stat().st_size >> 20,
                    f"{seconds:.0f}",
                    peak,
                )
            )
            path.unlink()
    data.print_table(["Format", "Ads", "File MB", "Seconds", "Peak MB"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["speed", "memory"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--formats", nargs="+", default=["jsonl", "csv", "json", "xml"])
    arguments = parser.parse_args()
    ads = data.documents("ads-100k")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "speed":
            speed(Path(folder), ads, arguments.rounds)
        else:
            memory(Path(folder), ads, arguments.formats)


if __name__ == "__main__":
    main()
