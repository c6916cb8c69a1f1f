import gzip
import json

import orjson
import pytest

from lookalike.errors import InvalidInput, TooLarge

ADS = [
    {"id": "1", "title": " Chef ", "text": "NA", "Team Lead": {"name": "Ann"}, "price": 1.234},
    {"id": "2", "title": "Cook", "cluster": 4, "items": [{"title": "x"}], "text": "", "n": None},
]
LINES = "".join(json.dumps(ad) + "\n" for ad in ADS)


@pytest.mark.parametrize("name", ["ads.json", "ads.jsonl", "download"])
@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        gzip.compress(LINES.encode()),
        json.dumps(ADS),
        json.dumps(ADS, indent=2),
        json.dumps({"meta": {"n": 2}, "data": {"jobs": ADS}}, indent=1),
        "".join(json.dumps(ad, indent=1) for ad in ADS),
    ],
    ids=range(8),
)
def test_documents_pass_unchanged(read, content, name):
    assert read(content, name).documents == ADS


@pytest.fixture
def streamed(monkeypatch):
    """Every file counts as too long to hold, and is read in tiny chunks."""
    monkeypatch.setattr("lookalike.sources.jsonfile.MAX_RECORD_BYTES", 10)
    monkeypatch.setattr("lookalike.sources.source.CHUNK", 70)


@pytest.mark.parametrize("wrap", [list, lambda ads: {"page": {"hits": ads}, "z": [], "total": 200}])
def test_a_long_file_is_streamed(read, streamed, wrap):
    ads = [{"id": str(n), "title": 'é"]}": NaN,' * (n % 3 + 1), "n": 0.5} for n in range(200)]
    result = read(json.dumps(wrap(ads)), "a.json")
    assert (result.documents, result.report.incomplete) == (ads, None)


def test_a_streamed_file_may_hold_what_a_short_one_may(read, streamed):
    ads = '[{"id": 18446744073709551615, "title": "Chef\nde partie", "lat": NaN}]'
    result = read(f'{{"jobs": {ads}, "links": {{"next": "/2"}}}}', "a.json")
    assert result.documents == [{"id": str(2**64 - 1), "title": "Chef de partie", "lat": None}]
    assert result.report.incomplete
    with pytest.raises(InvalidInput, match="cut short"):
        read(ads[:-1], "a.json")


def test_other_names_and_spellings_are_mapped(read):
    content = '{"jobId": 7.0, "jobTitle": "Chef", "Location": "Leeds", "datePosted": 1801386000,'
    content += ' "n": "7"}'
    assert read(content, "a.json").documents == [
        {"id": "7", "title": "Chef", "city": "Leeds", "posted_at": "2027-01-31T09:00:00Z", "n": "7"}
    ]
    content = '{"id": 7.0, "title": "Chef", "price": "£1,200", "lat": NaN}\n'
    assert read(content, "a.jsonl").documents == [{"id": "7", "title": "Chef", "price": 1200}]


def test_a_document_keeps_its_names_unless_the_user_maps_them(read):
    sent = {"title": "Chef", "job_id": 7, "location": "Leeds"}
    ours = {"id": "7", "title": "Chef", "city": "Leeds"}
    assert read(json.dumps(sent), "a.json").documents == [sent | ours]
    assert read(json.dumps(sent), "a.json", map=["id=job_id", "city=location"]).documents == [ours]


def test_a_bad_line_is_rejected_and_the_rest_is_read(read):
    result = read(
        LINES + '\n{"title": \n[1]\n{"id": 9}\n' + "[" * 5000 + '\n{"title": "Last"}', "a.jsonl"
    )
    assert result.titles[-1] == "Last"
    assert [rejection["row"] for rejection in result.report.rejections] == [4, 5, 6, 7]
    assert result.report.incomplete


def test_a_document_is_not_mistaken_for_a_wrapper(read):
    document = {"id": "1", "title": "Chef", "items": [{"title": "Knife"}]}
    assert read(json.dumps(document), "a.json").documents == [document]


def test_half_a_character_is_rejected_and_the_report_can_be_saved(read):
    report = read('{"Title\\ud800": "Chef \\ud800"}\n', "a.jsonl").report
    assert orjson.loads(orjson.dumps(report.as_dict()))["rejected"] == 1


def test_a_cut_array_is_refused(read):
    with pytest.raises(InvalidInput, match=r"cut short: .* line"):
        read(json.dumps(ADS, indent=1)[:-1], "a.json")


def test_schema_org(read):
    posting = {
        "@type": "JobPosting",
        "title": "Chef &amp; Cook",
        "description": "&lt;p&gt;Soup&lt;/p&gt;",
        "url": "https://example.com/1",
        "validThrough": "2020-11-27T23:59:59+0000",
        "hiringOrganization": {"name": "Acme"},
        "jobLocation": [{"address": {"addressLocality": "Leeds"}, "geo": {"latitude": "53.8"}}],
        "baseSalary": {"currency": "GBP", "value": {"minValue": "27373", "unitText": "YEAR"}},
        "workHours": "Nights",
    }
    result = read(
        json.dumps({"@context": "https://schema.org", "@graph": [{"name": "x"}, posting]}), "a.json"
    )
    assert result.documents == [
        {
            "id": "https://example.com/1",
            "url": "https://example.com/1",
            "title": "Chef & Cook",
            "text": "<p>Soup</p>",
            "company": "Acme",
            "city": "Leeds",
            "lat": 53.8,
            "expires_at": "2020-11-27T23:59:59Z",
            "price": 27373,
            "salary_min": 27373,
            "salary_currency": "GBP",
            "salary_period": "YEAR",
            "work_hours": "Nights",
        }
    ]
    assert result.report.expired == 1


def test_greenhouse(read):
    job = {
        "id": 41,
        "title": "Chef",
        "location": {"name": "Leeds"},
        "absolute_url": "https://example.com/41",
    }
    board = {
        "jobs": [job | {"content": "&lt;p&gt;Soup &amp;amp; stew&lt;/p&gt;"}],
        "meta": {"total": 1},
    }
    [document] = read(json.dumps(board), "jobs").documents
    assert [document[name] for name in ("id", "title", "text", "city", "url")] == [
        "41",
        "Chef",
        "<p>Soup &amp; stew</p>",
        "Leeds",
        "https://example.com/41",
    ]


def test_lever(read):
    posting = {
        "id": "a-1",
        "text": "Chef",
        "description": "<p>Soup</p>",
        "descriptionPlain": "Soup",
        "lists": [{"text": "You have", "content": "<li>Knives</li>"}],
        "categories": {"location": "Leeds", "commitment": "Full-time"},
        "createdAt": 1801386000000,
    }
    assert read(json.dumps([posting]), "a.json").documents == [
        {
            "id": "a-1",
            "title": "Chef",
            "text": "<p>Soup</p>\n<h3>You have</h3><ul><li>Knives</li></ul>",
            "city": "Leeds",
            "posted_at": "2027-01-31T09:00:00Z",
            "commitment": "Full-time",
        }
    ]


@pytest.mark.parametrize(
    "content",
    [
        '{"title": {"0": "Chef", "1": "Nurse"}, "text": {"0": "Cook", "1": "Care"}}',
        '{"0": {"title": "Chef", "text": "Cook"}, "1": {"title": "Nurse", "text": "Care"}}',
        '{"columns": ["title", "text"], "data": [["Chef", "Cook"], ["Nurse", "Care"]]}',
    ],
)
def test_a_table_in_any_layout_of_pandas_gives_the_same_ads(read, content):
    assert (
        read(content, "ads.json").documents == read("title,text\nChef,Cook\nNurse,Care\n").documents
    )


def test_a_large_table_saved_by_column_is_refused_with_the_remedy(read):
    column = ", ".join(f'"{row}": "{"word " * 20_000}"' for row in range(180))
    with pytest.raises(TooLarge, match="orient='records'"):
        read(f'{{"text": {{{column}}}}}', "ads.json")
