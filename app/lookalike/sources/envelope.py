"""What a reply says around its ads: that there are more, when it was made, or that it failed."""

import re

from lookalike.sources.columns import bare
from lookalike.sources.nesting import as_list, flattened
from lookalike.sources.records import Record
from lookalike.sources.source import Source

_NEXT = re.compile(r"(odata)?next(page)?(url|link|cursor|token|offset)?|has(more|next)(page)?")
_THINGS = "(count|results?|items|hits|jobs|elements|records|entries|found)"
_TOTAL = re.compile(rf"total({_THINGS}*|size)|{_THINGS}+total")
_COUNT = re.compile(rf"(num|nb|searchresult)?{_THINGS}+(all)?")  # which may be of one page only
_PAGES = re.compile(r"(total|nb|num|numberof)?pages|pagecount|lastpage")
_ERRORS = ("error", "errors", "fault", "errorcode")
_NOTHING: tuple[object, ...] = (None, "", False, "false", "0", [], {})
MADE_AT = re.compile(
    r"(scraped?|crawl(ed)?|fetched|retrieved|collected|extracted|generated|exported|lastbuild)"
    r"(at|on|date|time|timestamp)|date(scraped|crawled|collected)"
)


def read_envelope(envelope: Record, source: Source) -> None:
    """The envelope is a reply without its list of ads."""
    flat, _ = flattened(envelope)
    numbers = {}
    for path, value in flat.items():
        name = bare(path.removesuffix(".value").rpartition(".")[2])
        links = [link for link in as_list(value) if isinstance(link, dict)]
        onward = [link for link in links if link.get("rel") == "next"]
        if onward or (_NEXT.fullmatch(name) and value not in _NOTHING):
            link = onward[0] if onward else value
            address = link.get("href") or link.get("url") if isinstance(link, dict) else link
            is_address = isinstance(address, str) and re.search(r"^(https?:|\.*/)|\?", address)
            source.next_page = source.next_page or (address if is_address else "")
        elif name in _ERRORS and value not in _NOTHING:
            source.next_page = source.next_page or ""
        elif MADE_AT.fullmatch(name) or name in ("createdat", "timestamp", "updated"):
            source.made_at = source.made_at or value
        elif str(value).isdecimal() and len(str(value)) < 12 and "facet" not in path:
            numbers[name] = int(value)
    totals = [number for name, number in numbers.items() if _TOTAL.fullmatch(name)]
    totals = totals or [number for name, number in numbers.items() if _COUNT.fullmatch(name)]
    source.total = max([source.total, *totals])
    pages = max((number for name, number in numbers.items() if _PAGES.fullmatch(name)), default=0)
    if not source.total and pages > max(numbers.get("page", 1), numbers.get("currentpage", 1)):
        source.next_page = source.next_page or ""


def is_error(record: Record) -> bool:
    """Such as {"title": "Service Unavailable", "status": 503}."""
    for key, value in record.items():
        is_status = bare(key) in ("status", "statuscode", "code")
        if is_status and re.fullmatch(r"[45]\d\d|error|fail\w*", str(value).lower()):
            return True
    return any(record.get(key) not in _NOTHING for key in _ERRORS)
