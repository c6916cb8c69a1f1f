import subprocess
import sys

COUNT = """
from lookalike.runtime.rehearsal import rehearse
from lookalike.search import kernels, picking

rehearse()
for name, loop in (vars(kernels) | vars(picking)).items():
    if hasattr(loop, "signatures") and not name.startswith("_"):
        print(name, len(loop.signatures))
"""


def test_the_rehearsal_reaches_every_loop_of_a_query():
    printed = subprocess.run([sys.executable, "-c", COUNT], capture_output=True, check=True).stdout
    compiled = dict(line.split() for line in printed.decode().splitlines())
    assert "related_rows" in compiled and "0" not in compiled.values(), compiled
