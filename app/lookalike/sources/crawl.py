"""Gathering ads from the web: a feed or a board, or the links on pages of search results.

Only the command line uses this; the server never fetches a URL.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urlsplit

from lookalike.errors import InvalidInput, LookalikeError
from lookalike.sources.fetch import Fetcher, FetchFailed
from lookalike.sources.limits import MAX_RECORD_BYTES, MAX_SOURCE_BYTES
from lookalike.sources.options import CrawlOptions
from lookalike.sources.page import parse_page, words_of
from lookalike.sources.report import Report
from lookalike.sources.source import Source, absolute

# These boards' pages are drawn from public JSON, which is one request instead of hundreds.
_GREENHOUSE = r"https://boards-api.greenhouse.io/v1/boards/\1/jobs?content=true"
_BOARDS = {
    r"[\w.-]+\.greenhouse\.io/embed/job_board[/\w]*\?(?:.*&)?for=([\w-]+).*": _GREENHOUSE,
    r"(?:job-)?boards(?:\.eu)?\.greenhouse\.io/([\w-]+)": _GREENHOUSE,
    r"boards-api\.greenhouse\.io/v1/boards/([\w-]+)/jobs": _GREENHOUSE,
    r"jobs\.((?:eu\.)?lever\.co)/([\w.-]+)": r"https://api.\1/v0/postings/\2?mode=json",
}
_NEXT_WORDS = re.compile(
    r"(go to )?(next|older|weiter|nächste|(page )?suivante?|siguiente|próxima|następna|volgende"
    r"|下一页)( (page|results|jobs|seite|strona|\d+))*\W*|[›»>→]"
)
_OTHER_PAGES = re.compile(r"\d{1,3}|\W*(prev|previous|first|last)( page)?\W*|[«»‹<←]+")
SEARCH_PAGES, FEED_PAGES = 10, 1000  # unless the user says


def feed_address(url: str) -> str:
    for pattern, replacement in _BOARDS.items():
        if match := re.fullmatch(rf"https?://{pattern}/?([?#].*)?", url):
            return match.expand(replacement)
    return url


def link_matches(pattern: str, url: str) -> bool:
    """A pattern is a piece of the address, a wildcard pattern or a regular expression."""
    if pattern in url or ("*" in pattern and fnmatchcase(url, f"*{pattern}*")):
        return True
    with suppress(re.error):
        return re.search(pattern, url) is not None
    return False


class Crawler:
    """Each source that it yields is a temporary file, valid until the next is asked for."""

    def __init__(
        self, fetcher: Fetcher, options: CrawlOptions, report: Report, encoding: str | None
    ) -> None:
        self._fetcher = fetcher
        self._options = options
        self._report = report
        self._encoding = encoding
        self._ads: set[str] = set()

    def sources(self, url: str) -> Iterator[Source]:
        with tempfile.TemporaryDirectory(prefix="lookalike-") as folder:
            path = Path(folder, "download")
            try:
                if self._options.follow:
                    yield from self._search_results(url, self._options.follow, path)
                else:
                    yield from self._feed_pages(feed_address(url), path)
            except FetchFailed as error:
                raise InvalidInput(f"{url}: {error}", "fetch_failed") from None

    def _feed_pages(self, url: str, path: Path) -> Iterator[Source]:
        """Reading a page tells its source where the next one is."""
        pages = {url}
        yield (page := self._download(url, path, MAX_SOURCE_BYTES))
        while page.next_page:
            url = absolute(page.url or url, page.next_page)
            if url in pages or _host(url) != _host(page.url or ""):
                return self._stop_early("a next page that is on another site, or was read before")
            if len(pages) >= (most := self._options.max_pages or FEED_PAGES):
                return self._stop_early(f"--max-pages {most}")
            pages.add(url)
            try:
                page = self._download(url, path, MAX_SOURCE_BYTES)
            except FetchFailed as error:
                return self._report.fail(url, str(error))
            page.is_further_page = True
            yield page

    def _search_results(self, url: str, pattern: str, path: Path) -> Iterator[Source]:
        pages = {url}
        links, next_page = self._links(url, pattern, path)
        if not links:
            raise FetchFailed(f"no link matches --follow {pattern!r}. The page may need JavaScript")
        while True:
            for link in links:
                if link in self._ads or link in pages:
                    continue
                if len(self._ads) >= self._options.max_ads:
                    return self._stop_early(f"--max-ads {self._options.max_ads}")
                self._ads.add(link)
                try:
                    yield self._download(link, path, MAX_RECORD_BYTES, one_of_many=True)
                except FetchFailed as error:
                    self._report.fail(link, str(error))
            if next_page is None or next_page in pages:
                return None
            if len(pages) >= (most := self._options.max_pages or SEARCH_PAGES):
                return self._stop_early(f"--max-pages {most}")
            pages.add(url := next_page)
            try:
                links, next_page = self._links(url, pattern, path)
            except (FetchFailed, LookalikeError) as error:
                return self._report.fail(url, str(error))

    def _stop_early(self, limit: str) -> None:
        self._report.doubt(f"the crawl stopped at {limit}")
        self._report.warn(f"Stopped at {limit}; the site has more")

    def _download(self, url: str, path: Path, most: int, one_of_many: bool = False) -> Source:
        source = self._fetcher.fetch(url, path, most)
        source.encoding = self._encoding or source.encoding
        source.one_of_many = one_of_many
        return source

    def _links(self, url: str, pattern: str, path: Path) -> tuple[list[str], str | None]:
        """The page's links to ads, and its link to the next page."""
        source = self._download(url, path, MAX_RECORD_BYTES)
        page = parse_page(source)
        here = source.url or url
        base = absolute(here, page.xpath("string(//base/@href)"))
        ads, paging, next_page = [], {here}, None
        for node in page.xpath("//a[@href] | //link[@href][contains(@rel, 'next')]"):
            link = urldefrag(absolute(base, node.get("href"))).url
            # Share buttons quote an ad's address, so another site must be named by the pattern.
            host = _host(link)
            if not host or (host != _host(here) and host not in pattern.replace("\\", "")):
                continue
            if _is_next(node) and link != here:
                next_page = next_page or link
                paging.add(link)
            elif _OTHER_PAGES.fullmatch(words_of(node).lower()):
                paging.add(link)
            elif link_matches(pattern, link):
                ads.append(link)
        return [link for link in ads if link not in paging], next_page


def _host(url: str) -> str | None:
    parts = urlsplit(url)
    return parts.netloc.removeprefix("www.") if parts.scheme in ("http", "https") else None


def _is_next(node: Any) -> bool:
    marks = f"{node.get('rel')} {node.get('class')}".lower().split()
    labels = (words_of(node), node.get("aria-label", ""), node.get("title", ""))
    return "next" in marks or any(_NEXT_WORDS.fullmatch(each.strip().lower()) for each in labels)
