"""One headless Chromium and two servers for all these tests. A test fails on any console error."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.pages import ADMIN_KEY, READ_KEY
from tests.browser.site import Site
from tests.postgres import programs
from tests.support import Server, ads, ok, refit

CHROMIUM = shutil.which(os.environ.get("LOOKALIKE_TEST_BROWSER") or "chromium")
PATIENCE_MS = 90_000
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("there is no chromium on PATH, and LOOKALIKE_TEST_BROWSER names no browser")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    """Without keys. Tests that change ads or settings use a collection of their own."""
    server = Server("--demo", data_dir=tmp_path_factory.mktemp("demo"))
    refit(server.client)
    yield server
    server.stop()


@pytest.fixture(scope="package")
def locked(request, tmp_path_factory):
    """With both keys and 30 ads of three trades, on PostgreSQL where that is installed."""
    database_url = programs() and request.getfixturevalue("postgres").new_database()
    server = Server(
        data_dir=tmp_path_factory.mktemp("locked"),
        database_url=database_url,
        admin_key=ADMIN_KEY,
        read_key=READ_KEY,
        read_collections="*",
    )
    ok(server.client.post("/documents", json=ads(30)))
    refit(server.client)
    yield server
    server.stop()


@pytest.fixture(scope="package")
def site(locked):
    with Site(locked) as site:
        yield site


@pytest.fixture
def errors():
    """What the console has logged. A test that causes a refusal on purpose takes it out."""
    return []


@pytest.fixture
def page(browser, errors):
    context = browser.new_context(viewport={"width": 1360, "height": 900}, locale="en-GB")
    context.set_default_timeout(PATIENCE_MS)
    context.on("console", lambda message: message.type == "error" and errors.append(message.text))
    context.on("weberror", lambda failure: errors.append(failure.error.stack))
    context.on(
        "dialog",
        lambda dialog: (errors.append(f"a script said {dialog.message}"), dialog.dismiss()),
    )
    hosts = set()
    context.on("request", lambda request: hosts.add(request.url.split("/")[2].partition(":")[0]))
    yield context.new_page()
    context.close()
    assert errors == []
    assert hosts <= {"127.0.0.1", "localhost"}
