"""One ad in a file of its own: a web page, or plain text."""

import json
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import lxml.html

from lookalike.errors import InvalidInput
from lookalike.sources.layouts import from_schema_org, job_postings
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Record, Row, Shaped, Unreadable
from lookalike.sources.source import Source, absolute

_MAX_TITLE_LINE = 200
_SITE_TYPE = re.compile("Organization|Corporation|Web(Site|Page)|(Breadcrumb|Item)List|Person")
_LIST_HEADING = re.compile(
    r"\b(jobs|openings|vacancies|positions|roles|careers|stellen\w*e|offres|ofertas|vacatures)\b",
    re.IGNORECASE,
)
_OWN_LINKS = "//a[@href][not(ancestor::nav | ancestor::aside | ancestor::footer)]"


def read_page(source: Source, options: ReadOptions) -> Reading:
    reading = Reading("html", "json", lambda: _page_rows(source, reading, options))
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

    return Reading("text", "json", rows, is_lone=True)


def parse_page(source: Source) -> Any:
    """lxml takes linear time, where an HTML5 parser reopens every unclosed tag in each block."""
    markup = source.read_text().encode() + b"<p>"  # it refuses a page without elements
    return lxml.html.document_fromstring(markup, lxml.html.HTMLParser(encoding="utf-8"))


def words_of(element: Any) -> str:
    return " ".join(" ".join(element.itertext()).split())


def _page_rows(source: Source, reading: Reading, options: ReadOptions) -> Iterator[Row]:
    page = parse_page(source)
    stated = page.xpath("//link[@rel='canonical']/@href")
    stated += page.xpath("//meta[@property='og:url']/@content")
    url = source.url or next((str(each) for each in stated if each.startswith("http")), None)
    data = list(_linked_data(page))
    postings = job_postings(data)
    reading.is_lone = not postings
    if len(postings) > 1:
        ads = [from_schema_org(_with_absolute_url(posting, url)) for posting in postings]
        yield from enumerate(ads, 1)
        return

    subject = postings[0] if postings else _subject(data)
    ad = from_schema_org(_with_absolute_url(subject, url), url)
    ad["title"] = ad.get("title") or _heading(page)
    if not (postings or options.format or options.mapping):
        _refuse_list(page, ad["title"] or "")
    if not postings or not ad.get("text"):
        ad["text"] = _main_text(page) or ad.get("text")
    if source.one_of_many:
        ad.setdefault("id", source.name)
    is_empty = not (postings or ad["text"])
    yield 1, Unreadable("the page has no text; it may need JavaScript") if is_empty else ad


def _refuse_list(page: Any, heading: str) -> None:
    """A list of ads links to several pages of one folder, and says little else."""
    links = {link.get("href"): len(words_of(link)) for link in page.xpath(_OWN_LINKS)}
    folders = {href: re.sub(r"[^/=]*/?$", "", href[:500]) for href in links}
    folder, count = max(Counter(folders.values()).items(), key=lambda f: f[1], default=("", 0))
    linked = sum(size for href, size in links.items() if folders[href] == folder)
    prose = sum(map(len, page.xpath("//p//text()[not(ancestor::a)] | //li/text()")))
    if count > 1 and prose < linked * (10 if _LIST_HEADING.search(heading) else count > 9):
        command = f"lookalike import ADDRESS --follow {folder or 'PATTERN'}"
        detail = f"this page lists jobs, and is not an ad. To read the ads it links to: {command}"
        raise InvalidInput(detail, "list_page")


def _linked_data(page: Any) -> Iterator[Any]:
    for script in page.iter("script"):
        start = re.search(r"\{|\[(?!CDATA)(?=\s*\{)", script.text or "")
        if start and "ld+json" in script.get("type", "").lower():
            with suppress(ValueError, RecursionError):  # the page's main text stands in
                yield json.JSONDecoder(strict=False).raw_decode(script.text, start.start())[0]


def _subject(data: list[Any]) -> Record:
    """The flat, product or article that the page describes, if it describes just one."""
    things = [node for node in data if isinstance(node, dict) and node.get("name")]
    things = [node for node in things if not _SITE_TYPE.fullmatch(str(node.get("@type")))]
    return things[0] if len(things) == 1 else {}


def _with_absolute_url(node: Record, base: str | None) -> Record:
    is_relative = base and str(node.get("url")).startswith("/")
    return node | {"url": absolute(base or "", node["url"])} if is_relative else node


def _heading(page: Any) -> str | None:
    headings = list(map(words_of, page.xpath("//main//h1 | //article//h1") or page.iter("h1")))
    title = " ".join(page.findtext(".//title", "").split())
    # A logo may be an h1 too; the ad's own is the one that the page's title starts with.
    leading = [heading for heading in headings if title.startswith(heading)]
    return next(filter(None, (*leading, *reversed(headings[:2]), title)), None)


def _main_text(page: Any) -> str | None:
    with warnings.catch_warnings(action="ignore"):  # about its downloader, which is not used
        import trafilatura  # slow to import

    return trafilatura.extract(page, include_comments=False, prune_xpath="//nav | //footer")
