"""The tutorial's commands run as they are written, and so does the manual's library example."""

import csv
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support import ROOT, environment, free_port, sample_ads


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text()
    return "".join(re.findall(rf"```{language}\n(.*?)```", text, flags=re.DOTALL))


def write_export(path):
    columns = ["id", "title", "text", "company", "city", "category", "url"]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(sample_ads())


def run_script(script, folder):
    """What it prints. Its server is stopped even if a command fails."""
    command = folder / "bin" / "lookalike"
    command.parent.mkdir()
    command.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m lookalike "$@"\n')
    command.chmod(0o755)
    variables = environment() | {"PATH": f"{command.parent}:{os.environ['PATH']}", "no_proxy": "*"}
    with (folder / "output").open("w+") as output:
        shell = subprocess.Popen(
            ["bash", "-ec", script],
            cwd=folder,
            env=variables,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        try:
            status = shell.wait(600)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    printed = (folder / "output").read_text()
    assert status == 0, printed
    return printed


@pytest.mark.skipif(
    not all(map(shutil.which, ("bash", "curl", "openssl"))), reason="needs bash, curl and openssl"
)
def test_the_tutorial(tmp_path):
    write_export(tmp_path / "jobs.csv")
    printed = run_script(blocks("tutorial.md", "sh").replace("8000", str(free_port())), tmp_path)

    assert float(re.search(r"Lookalike +(\d\.\d+) \(", printed)[1]) > 0.7
    assert "held-out seeds" in printed
    assert '"recorded":2' in printed
    assert re.search(r"nearby +1 +1 +1 +0 ", printed)
    assert re.search(r'read-key="[0-9a-f]{48}"', (tmp_path / "snippet.html").read_text())


def test_the_library_example(capsys):
    exec(blocks("evaluation.md", "python"), {"documents": sample_ads()})
    assert "TF-IDF" in capsys.readouterr().out
