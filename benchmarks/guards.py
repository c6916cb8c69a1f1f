"""What keys and metrics cost `/similar`: python -m benchmarks.guards"""

import os
import statistics
import tempfile
from pathlib import Path
from unittest.mock import patch

from benchmarks import data, harness
from tests.support import Server

# Metrics cannot be switched off, so the bare server has their one call stubbed out as it starts.
WITHOUT_METRICS = "import prometheus_client; prometheus_client.Histogram.observe = lambda *_: None"


def main():
    lines = data.lines("ads-100k")
    with (
        harness.lookalike(admin_key="admin", read_key="read") as guarded,
        tempfile.TemporaryDirectory() as folder,
    ):
        harness.load(guarded, harness.batches(lines))
        (Path(folder) / "sitecustomize.py").write_text(WITHOUT_METRICS)
        path = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        with patch.dict("os.environ", PYTHONPATH=path):
            bare = Server("--workers", "2", data_dir=guarded.settings["data_dir"])
        try:
            rates = {guarded: [], bare: []}
            for _ in range(10):  # in turn, so that a drift of the machine hits both
                for server, found in rates.items():
                    key = ["Authorization: Bearer read"] if server is guarded else []
                    found.append(
                        harness.wrk(
                            server.url, harness.similar(), len(lines), seconds=2, headers=key
                        )[0]
                    )
        finally:
            bare.stop()
    with_guards, without = (statistics.median(found[1:]) for found in rates.values())
    print(f"{with_guards:,.0f} requests/s with keys and metrics, {without:,.0f} without")


if __name__ == "__main__":
    main()
