import json

import pytest

from lookalike.errors import InvalidInput
from lookalike.sources.intake import Intake
from lookalike.sources.locate import files_in
from lookalike.sources.options import ReadOptions

INDEED = """
<source><publisher>Board</publisher>
<job><title>
<![CDATA[ Chef ]]>
</title><referencenumber><![CDATA[ 041 ]]></referencenumber>
<date>Sun, 31 Jan 2027 09:00:00 GMT</date>
<description>Caf&eacute; work<p>Soup</p></description>
<category>Food</category><category>Nights</category>
<salary><salary_min>1000</salary_min><period>month</period></salary></job>
</source>"""
RSS = """<?xml version="1.0" encoding="ISO-8859-1"?>
<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel><title>Channel</title>
<image><title>Logo</title></image>
<item><title>Café chef</title><link>https://example.com/1</link><description>Short</description>
<content:encoded>&lt;p&gt;Long&lt;/p&gt;</content:encoded></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Feed</title><entry><id>urn:1</id>
<title type="text">Chef</title><link rel="self" href="/self"/><link href="https://example.com/1"/>
<updated>2027-01-31T09:00:00Z</updated><category term="Food"/>
<summary>Soup</summary></entry></feed>"""
PROSE = "We need a chef who can cook for sixty guests a night, plan the menu and order the stock."


def test_an_indeed_feed(read):
    assert read(INDEED, "feed.xml").documents == [
        {
            "id": "041",
            "title": "Chef",
            "text": "Café work<p>Soup</p>",
            "posted_at": "2027-01-31T09:00:00Z",
            "category": "Food",
            "category_list": ["Food", "Nights"],
            "price": 12000,
            "salary_min": 1000,
            "salary_period": "month",
        }
    ]


def test_rss(read):
    link = "https://example.com/1"
    assert read(RSS.encode("latin-1"), "feed").documents == [
        {"id": link, "url": link, "title": "Café chef", "text": "<p>Long</p>", "summary": "Short"}
    ]


def test_atom(read):
    [entry] = read(ATOM, "feed").documents
    assert [entry[name] for name in ("id", "title", "text", "category")] == [
        "urn:1",
        "Chef",
        "Soup",
        "Food",
    ]
    assert (entry["url"], entry["posted_at"]) == ("https://example.com/1", "2027-01-31T09:00:00Z")


def test_ads_under_any_element_name(read):
    ads = "".join(f"<stelle id='{n}'><titel>Koch {n}</titel></stelle>" for n in range(2))
    assert read(f"<export><liste>{ads}</liste></export>", "a.xml").documents == [
        {"id": "0", "title": "Koch 0"},
        {"id": "1", "title": "Koch 1"},
    ]


def test_a_feed_without_ads_has_no_rows(read):
    assert read("<rss><channel><title>Jobs</title></channel></rss>", "a.rss").report.read == 0


def test_a_cut_feed_is_refused(read):
    with pytest.raises(InvalidInput, match="invalid or cut short"):
        read(INDEED.removesuffix("</source>"), "feed.xml")


def test_entities_are_never_expanded_or_fetched(read, tmp_path):
    (tmp_path / "other.dtd").write_text('<!ENTITY e "leaked">')
    feed = "<source><job><title>&e;</title></job></source>"
    for declaration in ('[<!ENTITY e "x">]', f'[<!ENTITY e SYSTEM "{tmp_path}/other.dtd">]'):
        with pytest.raises(InvalidInput, match="declares entities"):
            read(f"<!DOCTYPE source {declaration}>{feed}", "a.xml")
    assert read(f'<!DOCTYPE source SYSTEM "{tmp_path}/other.dtd">{feed}', "a.xml").titles == ["&e;"]


def page(linked_data=None):
    script = (
        f'<script type="application/ld+json">{json.dumps(linked_data)}</script>'
        if linked_data
        else ""
    )
    body = f"<nav><a href='/'>All our vacancies</a></nav><main><h1>Chef</h1><p>{PROSE}</p></main>"
    head = f"<head><title>Chef - Board</title>{script}</head>"
    return f"<!DOCTYPE html><html>{head}<body>{body}</body></html>"


def test_a_page_with_a_job_posting(read):
    [ad] = read(
        page({"@type": "JobPosting", "title": "Head chef", "description": "Soup"}), "a.html"
    ).documents
    assert (ad["title"], ad["text"]) == ("Head chef", "Soup")


@pytest.mark.parametrize(
    ("data", "title"), [(None, "Chef"), ({"@type": "Apartment", "name": "Flat"}, "Flat")]
)
def test_a_page_without_one_gives_its_main_text(read, data, title):
    [ad] = read(page(data), "a.html").documents
    assert ad["title"] == title
    assert PROSE in ad["text"]
    assert "vacancies" not in ad["text"]


def test_a_folder_of_mixed_files(tmp_path, take):
    folder = tmp_path / "ads"
    (folder / "more").mkdir(parents=True)
    files = {
        "a.txt": "Chef, nights\r\n\r\nCook, serve  \r\nWash, dry\r\n",
        "broken.xml": "<source><job>",
        "more/b.csv": "title\nDriver\n",
        "photo.png": "x",
        ".hidden.txt": "Secret",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content.encode())
    intake = Intake(ReadOptions())
    result = take(files_in(folder, intake.options, intake.report), intake)
    assert result.documents[0] == {
        "id": "ads/a.txt",
        "title": "Chef, nights",
        "text": "Cook, serve\nWash, dry",
    }
    assert result.titles == ["Chef, nights", "Driver"]
    assert [failure["source"] for failure in result.report.failures] == ["ads/broken.xml"]
    assert "photo.png" in result.warnings


def test_slips_in_xml_are_mended_wherever_a_chunk_ends(read, monkeypatch):
    text = "<![CDATA[<p>R&D, &amp; a < b,</p>]]> Q&A, &eacute;&#8211; <5 years\x0b &amp; more"
    feed = "<jobs>" + f"<job><title>Chef</title><!-- a, & --><text>{text}</text></job>" + "</jobs>"
    for size in range(30, 70):
        monkeypatch.setattr("lookalike.sources.source.CHUNK", size)
        [ad] = read(feed, "a.xml").documents
        assert ad["text"] == "<p>R&D, &amp; a < b,</p> Q&A, é– <5 years & more"


def test_an_ad_with_links_to_others_is_no_list(read):
    others = "".join(f'<li><a href="/jobs/{n}">Sous chef in Leeds</a></li>' for n in range(4))
    assert read(page().replace("</main>", f"<ul>{others}</ul></main>"), "a.html").titles == ["Chef"]


@pytest.mark.parametrize(
    "tags",
    ["".join(f"<b id={n}>" for n in range(2499)) + "<p>x" * 2499, "<div>" * 100_000],
    ids=len,
)
def test_unclosed_tags_do_not_blow_up_a_page(read, tags):
    assert read(page().replace("</main>", tags), "a.html").titles == ["Chef"]
