"""Replies as job sites and applicant-tracking systems shape them. All are invented."""

import json
from pathlib import Path

import pytest

from lookalike import Recommender
from lookalike.errors import InvalidInput
from lookalike.facts.remote import is_remote

CASES = Path(__file__).parent / "cases"
SECTIONS = (
    "<h3>Your tasks</h3>\n<ul><li>Run the monthly payroll</li></ul>\n"
    "<h3>Your profile</h3>\n<p>Two years of bookkeeping</p>"
)
LEEDS = {"city": "Leeds", "lat": 53.8, "lon": -1.55}
# The number of ads, and fields of the first.
EXPECTED = {
    "nested-company.json": (3, LEEDS | {"company": "Tidewater", "price": 55000}),
    "nested-snippet.json": (
        2,
        {"text": "Опыт работы на кухне\nГотовить обеды", "company": "Берёзка", "city": "Казань"},
    ),
    "usajobs-wrapper.json": (
        2,
        {"id": "1", "text": "Guide visitors and patrol trails", "city": "Moab, Utah"},
    ),
    "personio.xml": (2, {"text": SECTIONS, "company": "Birchwood GmbH", "city": "Bremen"}),
    "jooble-date.json": (2, {"text": "Bake bread at dawn", "posted_at": "2026-12-14"}),
    "plain-keys.jsonl": (2, LEEDS | {"price": 34500, "salary": 34500, "posted_at": "2026-11-17"}),
    "price-words.csv": (4, {"price": 120}),
    "rss-bare-ampersand.xml": (3, {"company": "Crumb", "city": "York"}),
    "atom.xml": (1, {"url": "https://example.com/jobs/1", "title": "Nurse & carer"}),
    "lever.json": (1, {"cities": ["Leeds", "York"], "price": 70000}),
    "jobspy-pay.csv": (1, {"city": "Dallas, TX, US", "price": 87500}),
    "company-object-reposts.json": (4, {"title": "Financial analyst", "company": "Alder Bank"}),
}


@pytest.fixture
def case(read):
    return lambda name, **options: read((CASES / name).read_bytes(), name, **options)


def fields(document, expected):
    return {name: document.get(name) for name in expected}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_case_imports_with_no_options(case, name):
    count, expected = EXPECTED[name]
    result = case(name)
    assert (len(result.documents), result.report.rejected) == (count, 0)
    assert fields(result.documents[0], expected) == expected
    assert bool(result.report.incomplete) == (name == "atom.xml")


@pytest.mark.parametrize(
    ("name", "prices"),
    [
        ("salaries.json", [83200, 84000, 52000, 105000, 55000]),
        ("salary-ranges.csv", [125000, 100000, 42000, 88000, None, 70000, 450000, 1200000]),
        ("sentinel-salary.csv", [None, 30000]),
    ],
)
def test_the_price_of_a_job_is_a_years_pay(case, name, prices):
    assert [ad.get("price") for ad in case(name).documents] == prices


def test_what_the_cases_must_report(case):
    assert "'GBP', 'INR', 'USD'" in case("salary-ranges.csv").warnings
    assert case("mixed-language.csv").report.languages == ["nl", "en"]
    assert case("price-words.csv").documents[3]["price_text"] == "15 € per hour"
    assert case("rss-bare-ampersand.xml").documents[1]["company"] == "Oak & Ash"
    with pytest.raises(InvalidInput, match=r"lists jobs.*--follow /acme/jobs/"):
        case("board.html")


@pytest.mark.parametrize(("city", "found"), [("Leeds", 1), ("York", 1), ("Hull", 0)])
def test_an_ad_in_two_places_is_found_under_both(case, city, found):
    seed = {"id": "seed", "title": "Engineer", "text": "Build bridges", "city": "Bath"}
    recommender = Recommender.fit([seed, *case("lever.json").documents], k=1)
    assert len(recommender.similar("seed", filter=[f"city={city}"])) == found


def test_a_mapped_ad_is_still_known_to_be_remote(read):
    [ad] = read('[{"jobTitle": "Tutor", "isRemote": true}]', "a.json").documents
    assert is_remote(ad) is True


def test_a_mapping_takes_paths(case, read):
    [ad, _] = case("nested-snippet.json", map=["text=snippet.responsibility"]).documents
    assert (ad["text"], ad["snippet"]["requirement"]) == ("Готовить обеды", "Опыт работы на кухне")
    content = '[{"title": "Chef", "sites": [{"where": "Leeds"}, {"where": "York"}]}]'
    [ad] = read(content, "a.json", map=["city=sites.where"]).documents
    assert (ad["city"], ad["cities"]) == ("Leeds", ["Leeds", "York"])


CHEF = {"id": "7", "title": "Chef", "text": "Cook", "company": "Acme", "city": "Leeds"}
PLAIN = {"id": 7, "title": "Chef", "description": "Cook", "company": "Acme", "location": "Leeds"}
REPLIES = {
    "WordPress": [
        {
            "id": 7,
            "title": {"rendered": "Chef"},
            "content": {"rendered": "Cook", "protected": False},
            "meta": {"_company_name": "Acme", "_job_location": "Leeds"},
            "_links": {"self": [{"href": "https://example.com/7"}]},
        }
    ],
    "JSON:API": {"data": [{"id": "7", "type": "jobs", "attributes": PLAIN}], "included": []},
    "GraphQL": {"data": {"board": {"postings": {"edges": [{"cursor": "a", "node": PLAIN}]}}}},
    "Elasticsearch": {"hits": {"total": {"value": 1}, "hits": [{"_id": "x", "_source": PLAIN}]}},
    "by department": {"departments": [{"id": 1, "name": "Food", "jobs": [PLAIN]}]},
    "pages": [{"page": 1, "results": [PLAIN]}, {"page": 2, "results": []}],
    "beside facets": {"facets": [{"name": "Leeds", "count": 9}], "openings": [PLAIN]},
    "titled holder": {"name": "Acme", "description": "We cook", "jobs": [PLAIN]},
    "one in a wrapper": {"job": PLAIN | {"skills": [{"id": 1, "name": "Knives"}]}},
    "others' fields": {
        "content": [
            {
                "uuid": "7",
                "name": "Chef",
                "company": {"id": 9, "name": "Acme", "city": "York", "description": "We cook"},
                "location": {"name": "Head office", "city": "Leeds"},
                "jobAd": {"sections": {"jobDescription": {"text": "Cook"}}},
            }
        ]
    },
    "a summary deep down": [
        {
            "id": 7,
            "descriptor": {
                "PositionTitle": "Chef",
                "OrganizationName": "Acme",
                "Places": [{"CityName": "Leeds"}],
                "Remuneration": [{"Description": "Per Hour"}],
                "FormattedDescription": [{"Label": "Teaser"}],
                "UserArea": {"Details": {"JobSummary": "Cook"}},
            },
        }
    ],
    "a text in two forms": [
        PLAIN | {"description": {"text": "Cook", "html": "<p>Cook</p>"}, "hq": {"city": "York"}}
    ],
    "relations": {
        "data": [
            {
                "id": "7",
                "type": "jobs",
                "attributes": {"title": "Chef", "body": "Cook"},
                "relationships": {
                    "company": {"data": {"type": "companies", "id": "1"}},
                    "locations": {"data": [{"type": "places", "id": "1"}]},
                },
            }
        ],
        "included": [
            {"type": "companies", "id": "1", "attributes": {"name": "Acme"}},
            {"type": "places", "id": "1", "attributes": {"name": "Head office", "city": "Leeds"}},
        ],
    },
    "boxed fields": [{"node": PLAIN | {"location": {"edges": [{"node": {"name": "Leeds"}}]}}}],
    "one ad with titled sections": {
        "id": 7,
        "name": "Chef",
        "company": "Acme",
        "city": "Leeds",
        "jobAd": {"sections": {"jobDescription": {"text": "Cook"}, "perks": {"title": "Perks"}}},
    },
    "MongoDB, in two languages": [
        {"_id": {"$oid": "7"}, "title": {"de": "Koch", "en": "Chef"}, "body": "Cook"}
        | {"company": "Acme", "city": "Leeds"}
    ],
    "prefixed": [{f"job_{name}": value for name, value in CHEF.items()}],
    "references": {
        "@graph": [
            {"@type": "Organization", "@id": "#org", "name": "Acme"},
            {"@type": "Place", "@id": "#at", "address": {"@id": "#address"}},
            {"@id": "#address", "addressLocality": "Leeds"},
            {
                "@type": "JobPosting",
                "identifier": 7,
                "url": "7",
                "title": "Chef",
                "description": "Cook",
                "hiringOrganization": {"@id": "#org"},
                "jobLocation": "#at",
            },
        ]
    },
}


@pytest.mark.parametrize("shape", REPLIES)
def test_the_ad_is_found_however_it_is_wrapped(read, shape):
    result = read(json.dumps(REPLIES[shape]), "a.json")
    assert [fields(ad, CHEF) for ad in result.documents] == [CHEF]
    assert not result.report.incomplete


GRAPH = REPLIES["references"]["@graph"]


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (GRAPH, "a.json"),
        ({"@graph": GRAPH}, "a.jsonl"),
        ({"@type": "ItemList", "itemListElement": [{"item": node} for node in GRAPH]}, "a.json"),
    ],
)
def test_only_the_postings_of_linked_data_are_ads(read, data, name):
    assert [fields(ad, CHEF) for ad in read(json.dumps(data), name).documents] == [CHEF]


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({"secondaryLocations": [{"location": "York"}]}, {"cities": ["Leeds", "York"]}),
        ({"geo": {"type": "Point", "coordinates": [-1.55, 53.8]}}, LEEDS),
        ({"requirements": "<p>Knives</p>"}, {"text": "Cook\n<p>Knives</p>", "description": None}),
        ({"requirements": "Degree"}, {"text": "Cook"}),
        ({"meta": {"_job_salary": "900", "_job_salary_unit": "WEEK"}}, {"price": 46800}),
        ({"date": "01/12/2026", "expires": "25/03/2027"}, {"posted_at": "2026-12-01"}),
    ],
)
def test_what_an_ad_says_elsewhere(read, more, expected):
    [ad] = read(json.dumps([PLAIN | more]), "a.json").documents
    assert fields(ad, expected) == expected


def test_a_further_office_follows_the_ads_own(read):
    offices = "<office>Kiel</office><additionalOffices><office>Bonn</office></additionalOffices>"
    [ad] = read(f"<jobs><job><name>Koch</name>{offices}</job></jobs>", "a.xml").documents
    assert (ad["city"], ad["cities"]) == ("Kiel", ["Kiel", "Bonn"])


def test_a_table_that_was_made_from_json(read):
    header = "id,title.rendered,content.rendered,company.display_name,location.city,employer.lat"
    [ad] = read(f"{header}\n7,Chef,Cook,Acme,Leeds,51\n").documents
    assert ad == CHEF | {"employer_lat": 51}
    [ad] = read("title,location\nChef,\"[{'name': 'Leeds'}, {'name': 'York'}]\"\n").documents
    assert (ad["city"], ad["cities"]) == ("Leeds", ["Leeds", "York"])


def test_one_resource_is_not_mistaken_for_its_relations(read):
    reply = REPLIES["relations"] | {"data": REPLIES["relations"]["data"][0]}
    assert [fields(ad, CHEF) for ad in read(json.dumps(reply), "a.json").documents] == [CHEF]


def test_ads_that_are_keyed_instead_of_listed(read):
    keyed = {"a": PLAIN, "b": {"id": 8, "title": "Nurse"}}
    for reply in (keyed, {"data": {"jobs": keyed}}):
        assert read(json.dumps(reply), "a.json").titles == ["Chef", "Nurse"]


def test_a_legal_notice_among_the_ads_is_no_lost_ad(read):
    report = read(json.dumps([{"legal": "Link back to us"}, PLAIN]), "a.json").report
    assert (report.rejected, report.incomplete) == (1, None)


def test_nested_xml(read):
    ad = (
        '<vacancy id="7"><details><title>Chef</title><description>Cook</description></details>'
        "<employer><id>9</id><name>Acme</name></employer><location><city>Leeds</city></location>"
        '<salary currency="GBP" period="hour">10</salary></vacancy>'
    )
    [document] = read(f"<reply><found>{ad}</found></reply>", "a.xml").documents
    expected = CHEF | {"employer_id": "9", "salary": 10, "salary_currency": "GBP", "price": 20800}
    assert fields(document, expected) == expected


@pytest.mark.parametrize(
    "envelope",
    [
        {"total": 2},
        {"count": "2"},
        {"meta": {"pagination": {"total_count": 2}}},
        {"found": 2, "page": 0, "pages": 2},
        {"current_page": 1, "last_page": 2},
        {"has_more": True},
        {"nextPageToken": "abc"},
        {"pageInfo": {"hasNextPage": True}},
        {"errors": [{"message": "Timed out"}]},
    ],
)
def test_a_reply_that_says_there_is_more_is_incomplete(read, envelope):
    assert read(json.dumps({"jobs": [PLAIN]} | envelope), "a.json").report.incomplete


def test_a_whole_reply_is_not(read):
    envelope = {"total": 1, "size": 20, "next": None, "has_more": False, "errors": [], "pages": 1}
    assert not read(json.dumps({"jobs": [PLAIN]} | envelope), "a.json").report.incomplete
    feed = "<rss><channel><totalResults>{}</totalResults><item><title>Chef</title></item>"
    assert not read(feed.format(1) + "</channel></rss>", "a.xml").report.incomplete
    assert read(feed.format(2) + "</channel></rss>", "a.xml").report.incomplete


def test_an_old_excel_file(case):
    expected = {"id": "7", "title": "Café chef", "price": 1.234, "posted_at": "2027-01-02"}
    assert case("excel-97.xls").documents == [expected]
