import gzip
import io
import json
import zipfile

import pytest

from lookalike.errors import InvalidInput, TooLarge
from lookalike.sources.limits import MAX_RECORD_BYTES, RATIO_APPLIES_FROM_BYTES

OPENINGS = {"a.csv": b"id,title\n1,", "a.jsonl": b'{"title": "', "a.json": b'[{"title": "'}
OPENINGS |= {"a.xml": b"<source><job><title>", "a.html": b"<html><p>", "a.txt": b"Chef\n"}


@pytest.mark.parametrize("name", OPENINGS)
def test_one_endless_ad_is_refused(read, name, monkeypatch):
    monkeypatch.setattr("lookalike.sources.limits.RATIO_APPLIES_FROM_BYTES", 2**30)
    with pytest.raises(TooLarge, match="at most 8 MB"):
        read(gzip.compress(OPENINGS[name] + b"x" * (2 * MAX_RECORD_BYTES + 2**20), 1), name)


def test_a_file_that_expands_too_much_is_refused(read):
    filler = (b" " * 10**6 + b"\n") * (RATIO_APPLIES_FROM_BYTES // 10**6 + 2)
    with pytest.raises(TooLarge, match="500 times"):
        read(gzip.compress(b'{"title": "Chef"}\n' + filler), "a.jsonl.gz")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", filler)
    with pytest.raises(TooLarge, match="500 times"):
        read(packed.getvalue(), "a.xlsx")


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("[" * 100_000, "a.json", "nested too deeply"),
        ("<a>" * 100_000, "a.xml", "nested more than 64"),
        (gzip.compress(b"title\nChef\n")[:-5], "a.csv.gz", "cut short"),
        (b"\xd0\xcf\x11\xe0", "a.xls", "no workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.png", "not text"),
        (" \n", "a.csv", "empty"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_file_and_the_cause(read, content, name, cause):
    with pytest.raises(InvalidInput, match=f"{name}: .*{cause}"):
        read(content, name)


def test_a_record_with_countless_keys_is_rejected(read):
    wide = {"title": "Chef"} | {f"Key {n}": n for n in range(5000)}
    result = read(json.dumps([wide, {"title": "Cook"}]), "a.json")
    assert result.titles == ["Cook"]
    assert "more than 1,000 fields" in result.report.rejections[0]["reason"]
