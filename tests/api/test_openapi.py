import subprocess
import sys

from lookalike.api.common import query_parameters
from lookalike.main import ROUTERS
from tests.support import lookalike, ok, sample_ads


def test_schemathesis_finds_no_500_and_no_reply_outside_the_schema(
    start_server, database_url, tmp_path
):
    server = start_server(database_url=database_url, run_tasks=False, admin_key="secret")
    ok(server.client.post("/documents", json=sample_ads()))
    assert lookalike("refit", data_dir=tmp_path / "data", database_url=database_url).returncode == 0
    conforming = ("status_code", "content_type", "response_schema")
    checks = ",".join(["not_a_server_error", *(f"{part}_conformance" for part in conforming)])
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
        *("--checks", checks, "--header", "Authorization: Bearer secret"),
        *("--phases", "examples,fuzzing", "--max-examples", "15", "--seed", "1"),
        *("--suppress-health-check", "all"),
        # These wait for a task, and this server runs none.
        *("--exclude-name-regex", "GET .*/(topics|map)$"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr
    assert "unexpected error" not in server.log


def test_the_query_parameters_that_are_taken_are_those_of_the_schema(sqlite_api):
    paths = ok(sqlite_api.get("/openapi.json"))["paths"]
    for route in (route for router in ROUTERS for route in router.routes):
        for method in route.methods if route.include_in_schema else ():
            listed = paths[route.path][method.lower()].get("parameters", ())
            names = [each["name"] for each in listed if each["in"] == "query"]
            assert list(query_parameters(route)) == names, route.path
