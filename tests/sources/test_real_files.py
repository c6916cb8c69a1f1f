"""Files from public repositories, as people saved them. They are not part of the project."""

from pathlib import Path

import pytest

from lookalike.sources.options import NeedsOption

FILES = Path(__file__).parents[3] / "shared" / "files"
pytestmark = pytest.mark.skipif(
    not FILES.is_dir(), reason="the real files are not in ../shared/files"
)

OPTIONS = {
    "chinese-gb18030.csv": {"map": ["title=职位", "text=岗位信息"]},
    "unnamed-columns.csv": {"map": ["title=Field1", "text=Field4"]},
    "no-header.csv": {"map": ["title=4"], "no_header": True},
}
# Documents, repeated rows, rejected rows, the first title, and what the report must say.
EXPECTED = {
    "indeed-feed.xml": (31, 0, 0, "SUPERVISOR DE ALMACEN Y PLANIFICACION", ""),
    "talent-feed.xml": (88, 0, 0, "Content Moderation with Italian", "All of the ads have expired"),
    "jobs.rss": (25, 0, 0, "Kaleo Software: Senior Software Engineer", ""),
    "jobspy.csv": (100, 0, 0, "Operario/a de producción", ""),
    "pandas.xlsx": (11, 0, 0, "Competent Authority and Administrator", ""),
    "jobposting.json": (1, 0, 0, "RMN £3,000 Welcome Bonus", "expired"),
    "jobposting.html": (1, 0, 0, "Senior DevOps Engineer", ""),
    "craigslist-post.html": (1, 0, 0, "5411-5421 S. Ellis Avenue 5421BSMT", ""),
    "r-write-table.txt": (730, 0, 1, "Dementia Friendly Communities Officer", "1252"),
    "nyc-open-data.csv": (
        2188,
        1789,
        0,
        "Account Manager",
        "Only 18 of the 3,977 rows have a text",
    ),
    "chinese-gb18030.csv": (4921, 1, 28, "IT培训咨询顾问 人工智能大数据区块链", "GB18030"),
    "unnamed-columns.csv": (464, 0, 0, "Technical Project Manager", ""),
    "no-header.csv": (10, 0, 0, "Research Data Scientist / Big Data Engineer, AI Dept", ""),
}


@pytest.fixture
def read_real(read):
    return lambda name, **options: read((FILES / name).read_bytes(), name, **options)


@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_file(read_real, name):
    result = read_real(name, **OPTIONS.get(name, {}))
    *expected, warning = EXPECTED[name]
    assert [
        len(result.documents),
        result.report.repeated,
        result.report.rejected,
        result.titles[0],
    ] == expected
    assert warning in result.warnings


@pytest.mark.parametrize(
    ("name", "column"), [*zip(OPTIONS, ["职位", "Field1", "SmartBlkTrade"], strict=True)]
)
def test_unknown_columns_are_listed(read_real, name, column):
    with pytest.raises(NeedsOption, match=f"'{column}'"):
        read_real(name)


def test_the_catches(read_real):
    assert read_real("indeed-feed.xml").documents[0]["id"] == "41650"
    assert read_real("jobposting.json").documents[0]["text"].startswith("<p>WE ARE LOOKING")
    assert "Renovated Kitchen" in read_real("craigslist-post.html").documents[0]["text"]
    first, second, *_ = read_real("r-write-table.txt").documents
    assert (first["salary"], "type" in second) == ("£28,283 a year", False)
    assert read_real("indeed-feed.xml").report.languages[0] == "es"
