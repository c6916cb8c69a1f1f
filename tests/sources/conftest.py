from types import SimpleNamespace

import orjson
import pytest

from lookalike.errors import LookalikeError
from lookalike.sources.intake import Intake
from lookalike.sources.options import ReadOptions, parse_mapping
from lookalike.sources.source import Source


@pytest.fixture
def take():
    """Read sources to the end: the documents and the report."""

    def take(sources, intake=None):
        intake = intake or Intake(ReadOptions())
        try:
            batches = list(intake.batches(sources))
        except LookalikeError as error:
            error.args = (intake.report.explain(error),)
            raise
        documents = [orjson.loads(checked.body) for batch in batches for checked in batch]
        titles = [document.get("title") for document in documents]
        warnings = " ".join(intake.report.warnings)
        return SimpleNamespace(
            documents=documents, titles=titles, report=intake.report, warnings=warnings
        )

    return take


@pytest.fixture
def read(tmp_path, take):
    """Save content as a file and read it."""

    def read(content, name="ads.csv", map=(), **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        intake = Intake(ReadOptions(parse_mapping(map), **options))
        return take([Source(path, name, encoding=options.get("encoding"))], intake)

    return read
