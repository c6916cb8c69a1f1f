"""Real ads for measuring, from the folder that LOOKALIKE_BENCHMARK_DATA names."""

import gzip
import os
import sys
from pathlib import Path

import orjson

from lookalike.engine.fields import fold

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
TRADES = {"trades-polish": "pl", "trades-rare": "en"}


def contents(pattern):
    paths = sorted(DATA.glob(pattern))
    if not paths:
        sys.exit(f"No {pattern} in {DATA}; set LOOKALIKE_BENCHMARK_DATA")
    return (gzip.decompress(path.read_bytes()) for path in paths)


def lines(name):
    """The JSON lines of a data set, which may be split over several files."""
    return [line for content in contents(f"{name}*.jsonl.gz") for line in content.splitlines()]


def documents(name):
    return [orjson.loads(line) for line in lines(name)]


def whole(name):
    """A data set that is one JSON object."""
    return orjson.loads(next(contents(f"{name}.json.gz")))


def labelled(name):
    """A labelled set's documents without their labels, and the labels by id."""
    return _without_labels(documents(f"labelled-{name}"))


def trades(name):
    """The same for a set of occupations. Of trades-rare, only the rare trades have labels."""
    if name != "trades-rare":
        return _without_labels(documents(name))
    board = whole(name)
    ids = set(board["ids"])
    ads = map(orjson.loads, lines("ads-100k"))
    return [each for each in ads if each["id"] in ids], board["labels"]


def company_of(document):
    """As a filter compares it. An ad without a company is one of its own."""
    return fold((document.get("company") or "").strip()) or f"none {document['id']}"


def _without_labels(found):
    return found, {document["id"]: document.pop("label") for document in found}


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
