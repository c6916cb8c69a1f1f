import subprocess
import sys

from tests.support import ok, sample_ads


def test_schemathesis_finds_no_500_and_no_reply_outside_the_schema(
    start_server, database_url, tmp_path
):
    server = start_server(database_url=database_url, run_tasks=False, admin_key="secret")
    ok(server.client.post("/documents", json=sample_ads()))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    command = [
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
        *("--checks", checks, "--header", "Authorization: Bearer secret"),
        *(
            "--phases",
            "examples,fuzzing",
            "--max-examples",
            "15",
            "--seed",
            "1",
            "--suppress-health-check",
            "all",
        ),
        # These wait for a task, and this server runs none.
        *("--exclude-name-regex", "GET .*/(topics|map)$"),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr
    assert "unexpected error" not in server.log
