import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from lookalike.errors import InvalidInput
from lookalike.sources.crawl import Crawler, feed_address, link_matches
from lookalike.sources.fetch import Fetcher
from lookalike.sources.intake import Intake
from lookalike.sources.options import CrawlOptions, ReadOptions


def ad(title):
    posting = {"@type": "JobPosting", "title": title, "description": "Work"}
    return f'<html><script type="application/ld+json">{json.dumps(posting)}</script></html>'


@pytest.fixture
def site():
    """A local job site. A page is a text, (status, headers, body), or a list of these in turn."""
    site = SimpleNamespace(requests=[], pauses=[], over=threading.Event())
    site.pages = {
        "/jobs/": '<a href="1#top">A</a><a href="/jobs/2">B</a><a href="1">A</a>'
        '<a href="/about">Us</a>'
        '<a href="mailto:x@example.com?body=/jobs/1">Mail</a>'
        '<a href="?page=2">2</a><a href="?page=2">Next ›</a>',
        "/jobs/?page=2": '<a href="/jobs/">1</a><a href="/jobs/3">C</a>',
        **{f"/jobs/{n}": ad(f"Ad {n}") for n in (1, 2, 3)},
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            answer = site.pages.get(self.path, (404, {}))
            answer = answer.pop(0) if isinstance(answer, list) else answer
            if answer is None:
                site.over.wait()
                return
            answer = (200, {}, answer) if isinstance(answer, str) else answer
            status, headers, body = (*answer, "")[:3]
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        yield site
        site.over.set()
        server.shutdown()


@pytest.fixture
def crawl(site, take):
    def crawl(path="/jobs/", timeout=10, **options):
        intake = Intake(ReadOptions())
        fetcher = Fetcher(delay=5, timeout=timeout, sleep=site.pauses.append)
        crawler = Crawler(
            fetcher, CrawlOptions(**{"follow": "/jobs/", **options}), intake.report, None
        )
        try:
            return take(crawler.sources(site.url + path), intake)
        finally:
            fetcher.close()

    return crawl


def test_a_search_is_followed_through_its_pages_at_a_polite_pace(site, crawl):
    result = crawl()
    assert result.titles == ["Ad 1", "Ad 2", "Ad 3"]
    assert result.documents[0]["id"] == result.documents[0]["url"] == f"{site.url}/jobs/1"
    assert site.requests == [
        "/robots.txt",
        "/jobs/",
        "/jobs/1",
        "/jobs/2",
        "/jobs/?page=2",
        "/jobs/3",
    ]
    assert len(site.pauses) == 5
    assert not result.report.incomplete


@pytest.mark.parametrize("limit", [{"max_pages": 1}, {"max_ads": 2}])
def test_a_crawl_that_stops_at_a_limit_is_incomplete(crawl, limit):
    result = crawl(**limit)
    assert result.titles == ["Ad 1", "Ad 2"]
    assert "--max-" in result.report.incomplete


def test_robots_txt_is_obeyed_even_after_a_redirect(site, crawl):
    site.pages["/robots.txt"] = (
        "User-agent: *\nDisallow: /jobs/2\nDisallow: /private\nCrawl-delay: 100"
    )
    site.pages["/jobs/3"] = (302, {"Location": "/private"})
    result = crawl()
    assert result.titles == ["Ad 1"]
    assert not {"/jobs/2", "/private"} & set(site.requests)
    assert ["robots.txt" in failure["reason"] for failure in result.report.failures] == [True, True]
    assert min(site.pauses) > 5


@pytest.mark.parametrize("robots", ["User-agent: lookalike\nDisallow: /", (500, {})])
def test_a_site_that_forbids_crawling_or_cannot_say_is_left_alone(site, crawl, robots):
    site.pages["/robots.txt"] = robots
    with pytest.raises(InvalidInput, match=r"robots\.txt"):
        crawl()
    assert site.requests == ["/robots.txt"]


def test_retry_after_is_waited_out(site, crawl):
    site.pages["/jobs/2"] = [(429, {"Retry-After": 90}), ad("Ad 2")]
    assert crawl().titles == ["Ad 1", "Ad 2", "Ad 3"]
    assert max(site.pauses) > 60


def test_a_site_that_asks_for_a_long_pause_gets_no_more_requests(site, crawl):
    site.pages["/jobs/1"] = (503, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})
    assert crawl().report.failed == 3
    assert site.requests[-1] == "/jobs/1"
    assert site.requests.count("/jobs/1") == 1


def test_pages_that_fail_are_reported_and_the_rest_is_read(site, crawl):
    site.pages |= {"/jobs/1": (410, {}), "/jobs/2": None}
    result = crawl(timeout=0.4)
    assert result.titles == ["Ad 3"]
    assert [failure["reason"] for failure in result.report.failures] == [
        "HTTP 410 Gone",
        "timed out",
    ]


def test_a_feed_address_is_read_as_a_file(site, crawl):
    site.pages["/feed"] = "<rss><channel><item><title>Chef</title></item></channel></rss>"
    assert crawl("/feed", follow=None).titles == ["Chef"]


def test_a_pattern_that_matches_nothing_is_an_error(crawl):
    with pytest.raises(InvalidInput, match="no link matches"):
        crawl(follow="/vacancy/")


@pytest.mark.parametrize("pattern", ["view?jk=", "*/view?jk=*", r"jk=\d+$"])
def test_patterns(pattern):
    assert link_matches(pattern, "https://example.com/view?jk=12")
    assert not link_matches(pattern, "https://example.com/about")


@pytest.mark.parametrize(
    "address",
    [
        "https://boards.greenhouse.io/acme",
        "https://job-boards.eu.greenhouse.io/acme/?gh_src=x#jobs",
        "https://boards.greenhouse.io/embed/job_board?b=1&for=acme&x=2",
        "https://boards-api.greenhouse.io/v1/boards/acme/jobs?x=1",
    ],
)
def test_a_greenhouse_board_stands_for_its_json(address):
    assert (
        feed_address(address) == "https://boards-api.greenhouse.io/v1/boards/acme/jobs?content=true"
    )


@pytest.mark.parametrize(("host", "end"), [("lever.co", "/"), ("eu.lever.co", "?lever-source=x")])
def test_a_lever_board_stands_for_its_json(host, end):
    api = f"https://api.{host}/v0/postings/acme?mode=json"
    assert feed_address(f"https://jobs.{host}/acme{end}") == api
    assert feed_address(ad := f"https://jobs.{host}/acme/5ac2") == ad


CHEF, COOK = [{"id": 1, "title": "Chef"}], [{"id": 2, "title": "Cook"}]
ENTRY = "<entry><id>1</id><title>Chef</title></entry>"


@pytest.mark.parametrize(
    "first",
    [
        (200, {"Link": '</page2>; rel="next"', "X-WP-Total": 2}, json.dumps(CHEF)),
        json.dumps({"data": CHEF, "links": {"next": "/page2"}, "meta": {"total": 2}}),
        json.dumps({"data": CHEF, "links": [{"rel": "next", "href": "/page2"}]}),
        json.dumps({"_embedded": {"jobs": CHEF}, "_links": {"next": {"href": "/page2"}}}),
        f'<feed>{ENTRY}<link rel="next" href="page2"/></feed>',
    ],
)
def test_a_feed_is_followed_through_its_pages(site, crawl, first):
    site.pages |= {"/feed": first, "/page2": json.dumps({"data": COOK, "next": None, "total": 2})}
    result = crawl("/feed", follow=None)
    assert (result.titles, result.report.incomplete) == (["Chef", "Cook"], None)
    assert crawl("/feed", follow=None, max_pages=1).report.incomplete
    del site.pages["/page2"]
    assert crawl("/feed", follow=None).report.incomplete


def test_a_feed_that_goes_round_in_a_circle_is_incomplete(site, crawl):
    site.pages["/feed"] = json.dumps({"data": CHEF, "next": "/feed"})
    assert "read before" in crawl("/feed", follow=None).report.incomplete


@pytest.mark.parametrize(
    ("label", "codec", "title"),
    [
        ("iso-8859-1", "cp1252", "Chef d’équipe – 2 500 €"),
        ("gb2312", "gb18030", "镕炉工程师"),
        ("iso-8859-1", "utf-8-sig", "Chef d’équipe"),
        ("no-such-charset", "utf-8", "Chef d’équipe"),
    ],
)
def test_a_charset_is_read_as_a_browser_reads_it(site, crawl, label, codec, title):
    body = f"id,title\n1,{title}\n".encode(codec)
    site.pages["/feed.csv"] = (200, {"Content-Type": f"text/csv; charset={label}"}, body)
    assert crawl("/feed.csv", follow=None).titles == [title]


def test_a_long_robots_txt_is_cut_off_and_obeyed(site, crawl):
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /jobs/2\n" + f"# {'x' * 999}\n" * 3000
    assert crawl().titles == ["Ad 1", "Ad 3"]
