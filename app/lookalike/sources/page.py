"""One ad in a file of its own: a web page, or plain text."""

import json
import unicodedata
import warnings
from collections.abc import Iterator
from typing import Any
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser

from lookalike.sources.layouts import from_schema_org, job_postings
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Record, Row, Shaped, Unreadable
from lookalike.sources.source import Source

_MAX_TITLE_LINE = 200
_SITE_TYPES = (
    "Organization",
    "Corporation",
    "WebSite",
    "WebPage",
    "BreadcrumbList",
    "ItemList",
    "Person",
)


def read_page(source: Source, options: ReadOptions) -> Reading:
    reading = Reading("html", "json", lambda: _page_rows(source, reading))
    return reading


def read_text(source: Source, options: ReadOptions) -> Reading:
    def rows() -> Iterator[Row]:
        lines = unicodedata.normalize("NFC", source.read_text()).replace("\xa0", " ").splitlines()
        text = "\n".join(map(str.rstrip, lines)).strip()
        first_line, _, rest = text.partition("\n")
        if len(first_line) <= _MAX_TITLE_LINE:
            ad = Shaped(title=first_line.lstrip("# "), text=rest)
        else:
            ad = Shaped(text=text)
        # In a folder a file's path is its identity, so that editing the file changes its document.
        yield 1, Shaped(id=source.name, **ad) if source.one_of_many else ad

    return Reading("text", "json", rows, is_prose=True)


def _page_rows(source: Source, reading: Reading) -> Iterator[Row]:
    markup = source.read_text()
    page = LexborHTMLParser(markup)
    url = source.url or _own_address(page)
    data = list(_linked_data(page))
    postings = list(job_postings(data))
    reading.is_prose = not postings
    if len(postings) > 1:
        ads = [from_schema_org(_with_absolute_url(posting, url)) for posting in postings]
        yield from enumerate(ads, 1)
        return

    subject = postings[0] if postings else _subject(data)
    ad = from_schema_org(_with_absolute_url(subject, url), url)
    if not postings or not ad.get("text"):
        ad["text"] = _main_text(markup) or ad.get("text")
    if not ad.get("title"):
        ad["title"] = _heading(page)
    if source.one_of_many:
        ad.setdefault("id", source.name)
    yield (
        1,
        ad
        if postings or ad["text"]
        else Unreadable("the page has no text; it may need JavaScript"),
    )


def _linked_data(page: LexborHTMLParser) -> Iterator[Any]:
    for script in page.css('script[type*="ld+json" i]'):
        text = script.text()
        start = min((place for place in map(text.find, "{[") if place >= 0), default=0)
        if text[start : start + 7] == "[CDATA[":
            start = text.find("{")
        try:
            yield json.JSONDecoder(strict=False).raw_decode(text, max(start, 0))[0]
        except (ValueError, RecursionError):
            continue  # the page's main text stands in


def _subject(data: list[Any]) -> Record:
    """The flat, product or article that the page describes, if it describes just one."""
    things = [node for node in data if isinstance(node, dict) and node.get("name")]
    things = [node for node in things if node.get("@type") not in _SITE_TYPES]
    return things[0] if len(things) == 1 else {}


def _with_absolute_url(node: Record, base: str | None) -> Record:
    if base and isinstance(node.get("url"), str) and node["url"].startswith("/"):
        return node | {"url": absolute(base, node["url"])}
    return node


def absolute(base: str, link: str) -> str | None:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return None


def _own_address(page: LexborHTMLParser) -> str | None:
    for selector, attribute in (
        ('link[rel="canonical"]', "href"),
        ('meta[property="og:url"]', "content"),
    ):
        node = page.css_first(selector)
        if node and (address := node.attributes.get(attribute) or "").startswith("http"):
            return address
    return None


def _heading(page: LexborHTMLParser) -> str | None:
    headings = [
        node.text(separator=" ", strip=True)
        for node in page.css("main h1, article h1") or page.css("h1")
    ]
    title = node.text(strip=True) if (node := page.css_first("title")) else ""
    # A logo may be an h1 too; the ad's own is the one that the page's title starts with.
    leading = [heading for heading in headings if heading and title.startswith(heading)]
    return next((text for text in (*leading, *reversed(headings[:2]), title) if text), None)


def _main_text(markup: str) -> str | None:
    with warnings.catch_warnings(
        action="ignore"
    ):  # about extras of its downloader, which is not used
        import trafilatura  # slow to import

    return trafilatura.extract(markup, include_comments=False, prune_xpath="//nav | //footer")
