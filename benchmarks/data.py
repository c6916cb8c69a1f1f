"""Real ads for measuring. They are not part of the project: LOOKALIKE_BENCHMARK_DATA names their folder."""

import gzip
import os
import sys
from pathlib import Path

import orjson

DATA = Path(
    os.environ.get(
        "LOOKALIKE_BENCHMARK_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"
    )
)
LABELLED = {
    "afriwork": "en",
    "adzuna": "en",
    "nyc": "en",
    "polish": "pl",
    "chinese": "zh",
    "bbc": "en",
}


def lines(name):
    """The JSON lines of a data set, which may be split over several files."""
    paths = sorted(DATA.glob(f"{name}*.jsonl.gz"))
    if not paths:
        sys.exit(f"No {name}*.jsonl.gz in {DATA}; set LOOKALIKE_BENCHMARK_DATA")
    found = []
    for path in paths:
        with gzip.open(path) as file:
            found += file.read().splitlines()
    return found


def documents(name):
    return [orjson.loads(line) for line in lines(name)]


def labelled(name):
    """A labelled set's documents without their labels, and the labels by id."""
    found = documents(f"labelled-{name}")
    return found, {document["id"]: document.pop("label") for document in found}


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
