"""Invented ads, waiting, and the real command line."""

import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import orjson
import psutil
import pytest

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(
    not SHARED.is_dir(), reason="the real ads in ../shared are not part of the project"
)

TRADES = {
    "nurse": "patients ward medicines clinical wounds hospital bedside triage "
    "infection dosage surgical discharge",
    "developer": "python django database deploy testing software server cloud "
    "debugging linux queries compiler",
    "accountant": "ledger audit tax payroll invoices budgets reconciliation forecasts "
    "accruals vat balance credit",
    "chef": "kitchen menus restaurant sauces pastry grill hygiene ingredients "
    "plating baking dishes recipes",
    "driver": "lorry routes deliveries licence tachograph depot loading pallets "
    "motorway vehicle freight trailer",
    "teacher": "pupils lessons classroom curriculum marking school homework exams "
    "parents literacy tutoring term",
}
COMMON = (
    "team friendly pension holiday flexible training salary apply experience busy growing support"
)
CITIES = ("Leeds", "York", "Hull", "Dublin")


def ads(count, trades=tuple(TRADES)[:3], start=0, seed=0):
    """Distinct ads that take turns among the trades; `trade` holds the truth."""
    chance = random.Random(f"{seed} {start}")
    made = []
    for number in range(start, start + count):
        trade = trades[number % len(trades)]
        words = chance.choices(TRADES[trade].split(), k=16) + chance.choices(COMMON.split(), k=8)
        chance.shuffle(words)
        title = f"{chance.choice(TRADES[trade].split())} {trade}".title()
        fields = {
            "company": f"Firm {number}",
            "city": chance.choice(CITIES),
            "price": chance.randrange(20, 80) * 1000,
        }
        made.append(
            {"id": str(number), "title": title, "text": " ".join(words), "trade": trade, **fields}
        )
    return made


def sample_ads():
    return [
        orjson.loads(line)
        for line in (ROOT / "app/lookalike/sample/ads.jsonl").read_bytes().splitlines()
    ]


def ok(response, status=None):
    """The JSON of a successful reply."""
    assert response.status_code == status if status else response.is_success, response.text
    return response.json() if response.content else None


def refusal(response, status):
    """The detail of a problem."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]


def hit_ids(response):
    return [hit["id"] for hit in ok(response)["items"]]


def eventually(check, seconds=300):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.05)
    return result


def finished(client, task):
    """A task's final state."""

    def ended():
        state = ok(client.get(f"/tasks/{task['id']}"))
        return state if state["status"] in ("succeeded", "failed") else None

    return eventually(ended)


def refit(client, **params):
    task = finished(client, ok(client.post("/model/refit", params=params), 202))
    assert task["status"] == "succeeded", task
    return task["result"]


def settled(client, **params):
    """The model's state, once fits that start by themselves have seen every write."""

    def state():
        model = ok(client.get("/model", params=params))
        return model if model["pending"] == 0 else None

    return eventually(state)


def running_fit(client, parent):
    """The process of a fit that runs below this one."""

    def find():
        if not any(
            task["status"] in ("queued", "running") for task in ok(client.get("/tasks"))["items"]
        ):
            client.post("/model/refit")
        root = psutil.Process(parent.pid)
        with suppress(psutil.NoSuchProcess):
            return next(
                (child for child in root.children(recursive=True) if child.nice() > root.nice()),
                None,
            )

    return eventually(find)


def environment(**settings):
    given = {
        f"LOOKALIKE_{name.upper()}": str(value)
        for name, value in settings.items()
        if value is not None
    }
    return {
        name: value for name, value in os.environ.items() if not name.startswith("LOOKALIKE_")
    } | given


def lookalike(*arguments, **settings):
    """Run a command to its end. Settings are those of `Config`, such as data_dir."""
    command = [sys.executable, "-m", "lookalike", *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, timeout=300
    )


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """`lookalike serve` in a process of its own. `client` carries the admin key, if any."""

    def __init__(self, *arguments, port=None, **settings):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = tempfile.NamedTemporaryFile("ab")  # noqa: SIM115
        command = [sys.executable, "-m", "lookalike", "serve", "--port", str(self.port), *arguments]
        self.process = subprocess.Popen(
            command, env=environment(**settings), stdout=self._log, stderr=self._log
        )
        headers = (
            {"Authorization": f"Bearer {settings['admin_key']}"}
            if settings.get("admin_key")
            else {}
        )
        self.client = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)
        eventually(self._answers)

    def _answers(self):
        assert self.process.poll() is None, self.log
        try:
            return self.client.get("/health").is_success
        except httpx.TransportError:
            return False

    @property
    def log(self):
        return Path(self._log.name).read_text()

    def stop(self):
        self.client.close()
        self.process.terminate()
        return self.process.wait(60)
