import csv
import io

import orjson
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lookalike.documents import check_document
from lookalike.sources.export import Exported, write_csv, write_json_lines

NAMES = st.sampled_from(
    [
        "cluster",
        "_cluster",
        "cluster_label",
        "left_feed_at",
        "similar",
        "_similar",
        "location",
        "salary",
        "Job Title",
        "@type",
        "jobs",
        "absolute_url",
    ]
) | st.sampled_from(["lists", "other_fields", "=x", "'", "", " a", "description"])
WORDS = st.text("ab =+-@'\",;\t\r\né", min_size=1, max_size=8) | st.sampled_from(
    ["NA", "007", "1.50", "JobPosting"]
)
VALUES = (
    WORDS
    | st.booleans()
    | st.integers(-(2**62), 2**62)
    | st.floats(allow_nan=False, allow_infinity=False)
)
VALUES |= st.lists(WORDS, max_size=2) | st.lists(
    st.fixed_dictionaries({"title": WORDS}), max_size=2
)
EXTRAS = st.lists(st.dictionaries(NAMES, VALUES, max_size=5), min_size=1, max_size=3)
QUICK = settings(
    max_examples=80, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)


def exported(write, documents, hits=None):
    bodies = [check_document(document).body for document in documents]
    return b"".join(write(Exported(body, 3, "=Cooks", None, hits) for body in bodies))


@QUICK
@given(
    extras=EXTRAS,
    form=st.sampled_from([(write_json_lines, "a.jsonl"), (write_csv, "a.csv")]),
    hits=st.sampled_from([None, [], [{"id": "7", "title": "Cook"}]]),
)
def test_an_export_imports_as_the_same_documents(read, extras, form, hits):
    write, name = form
    raw = [
        {"id": f"{n}.0", "title": " -Chef ", "price": 1.234, **extra}
        for n, extra in enumerate(extras)
    ]
    documents = [orjson.loads(check_document(document).body) for document in raw]
    assert read(exported(write, documents, hits), name).documents == documents


def test_a_line_carries_its_cluster():
    line = exported(write_json_lines, [{"id": "1", "title": "Chef", "cluster": "mine"}])
    expected = {
        "id": "1",
        "title": "Chef",
        "_cluster": "mine",
        "cluster": 3,
        "cluster_label": "=Cooks",
    }
    assert orjson.loads(line) == expected


def test_no_cell_runs_as_a_formula():
    content = exported(
        write_csv, [{"id": "-1", "title": "=1+1", "text": "\t@x", "lon": -1.5, "+a": "＝b"}]
    )
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) == [
        ["id", "title", "text", "lon", "'+a", "cluster", "cluster_label"],
        ["'-1", "'=1+1", "'\t@x", "-1.5", "'＝b", "3", "'=Cooks"],
    ]


def test_a_csv_export_of_very_many_field_names_stays_narrow(read):
    documents = [{"id": str(n), "title": "Chef", f"field{n}": n} for n in range(1200)]
    result = read(exported(write_csv, documents))
    assert result.documents == documents
    assert len(result.report.columns) == 206


def test_excel_is_told_that_a_csv_export_is_utf8(read):
    documents = [{"id": "1", "title": "Café – 2 500 €"}]
    content = exported(write_csv, documents)
    assert content.startswith(b"\xef\xbb\xbfid,")
    assert read(content).documents == documents
