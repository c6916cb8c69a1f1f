from contextlib import closing

from lookalike.config import Config
from lookalike.runtime.service import Service
from lookalike.services import documents
from tests.support import ads, lookalike


def test_a_name_is_given_waits_and_is_deleted(tmp_path):
    with closing(Service(Config(data_dir=tmp_path))) as service:
        documents.add(service, "default", ads(60))

    def run(*arguments):
        return lookalike(*arguments, data_dir=tmp_path)

    run("name", "Care", "--cluster", 0)
    run("refit", "--k", 1)
    assert "Waiting for a cluster that fits: Care" in run("clusters").stdout
    assert run("name", "Care", "--delete").returncode == 0
    assert "no name 'Care'" in run("name", "Care", "--delete").stderr
