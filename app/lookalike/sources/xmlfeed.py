"""XML job feeds, RSS and Atom, one ad at a time. Declared entities are refused, never expanded or fetched."""

import html
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from html.entities import name2codepoint
from typing import Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from lookalike.errors import InvalidInput
from lookalike.sources.columns import usual_field
from lookalike.sources.limits import MAX_RECORD_BYTES, MAX_XML_DEPTH
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Record, Row
from lookalike.sources.source import CHUNK, Source, too_large

_AD_TAGS = (
    "job",
    "item",
    "entry",
    "vacancy",
    "position",
    "ad",
    "listing",
    "posting",
    "offer",
    "row",
)
_FEED_TAGS = ("rss", "feed", "rdf", "source", "jobs")
_MARKUP_ATTRIBUTES = (
    "type",
    "rel",
    "ispermalink",
    "lang",
    "base",
    "scheme",
    "domain",
    "term",
    "about",
)
_HTML_ENTITIES = {name: chr(code) for name, code in name2codepoint.items()}


def read_xml(source: Source, options: ReadOptions) -> Reading:
    tag = _find_ad_tag(source.head)

    def rows() -> Iterator[Row]:
        for row, element in enumerate(_elements(source, tag), 1):
            yield row, _record(element)

    return Reading("xml", "cells", rows)


class _Target:
    """Builds the outermost elements of one name, and forgets everything around them."""

    def __init__(self, tag: str | None) -> None:
        self.finished: list[Element] = []
        self.parents: Counter[tuple[int, str]] = Counter()  # (depth, name) of each element's parent
        self._tag = tag
        self._path: list[str] = []
        self._builder: TreeBuilder | None = None
        self._ad_depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        name = _local(tag)
        if len(self._path) >= MAX_XML_DEPTH:
            raise InvalidInput(f"the XML is nested more than {MAX_XML_DEPTH} deep", "too_deep")
        if self._builder is None and name == self._tag:
            self._builder, self._ad_depth = TreeBuilder(), len(self._path)
        if self._builder is not None:
            self._builder.start(name, attributes)
        elif self._tag is None:
            if self._path:
                self.parents[len(self._path) - 1, self._path[-1]] += usual_field(name) in (
                    "title",
                    "text",
                )
            if len(attributes) > 1:
                self.parents[len(self._path), name] += any(
                    usual_field(key) == "title" for key in attributes
                )
        self._path.append(name)

    def data(self, text: str) -> None:
        if self._builder is not None:
            self._builder.data(text)

    def end(self, tag: str) -> None:
        name = self._path.pop()
        if self._builder is not None:
            element = self._builder.end(name)
            if len(self._path) == self._ad_depth:
                self.finished.append(element)
                self._builder = None

    def close(self) -> None:
        pass


def _parser(target: _Target) -> Any:
    parser: Any = DefusedXMLParser(target=target)
    # Feeds use HTML's &nbsp; and &eacute; without declaring them. Nothing is fetched for this.
    parser.parser.UseForeignDTD(True)
    parser.entity.update(_HTML_ENTITIES)
    return parser


def _find_ad_tag(head: str) -> str | None:
    """A usual name for an ad's element; or else the element that most often holds a title or a text."""
    target = _Target(None)
    with suppress(ParseError, DefusedXmlException):  # reading the file reports these
        _parser(target).feed(head.lstrip())
    parents = target.parents
    usual = [(depth, name) for depth, name in parents if name in _AD_TAGS]
    if usual:
        return min(usual, key=lambda place: (not parents[place], place[0]))[1]
    others = [
        place for place in parents if place[1] not in (*_FEED_TAGS, "channel", "image", "textinput")
    ]
    return max(others, key=lambda place: (parents[place], place[0] == 1))[1] if others else "job"


def _elements(source: Source, tag: str | None) -> Iterator[Element]:
    target = _Target(tag)
    parser = _parser(target)
    pending = 0  # characters since the last ad
    try:
        with source.open_text() as stream:
            for number, chunk in enumerate(iter(partial(stream.read, CHUNK), "")):
                parser.feed(chunk if number else chunk.lstrip())
                pending = 0 if target.finished else pending + len(chunk)
                if pending > MAX_RECORD_BYTES:
                    raise too_large("one ad")
                yield from target.finished
                target.finished.clear()
        parser.close()
        yield from target.finished
    except DefusedXmlException:
        detail = (
            "the XML declares entities, which are never expanded or fetched; remove its <!DOCTYPE>"
        )
        raise InvalidInput(detail, "xml_entities") from None
    except ParseError as error:
        detail = (
            f"the XML is invalid or cut short: {error}. In text, write & as &amp; and < as &lt;"
        )
        raise InvalidInput(detail, "invalid_xml") from None


def _record(ad: Element) -> Record:
    record: Record = {}
    for name, value in _fields(ad, ""):
        if name not in record or not record[name]:
            record[name] = value
        elif value and value != record[name]:
            # Our own fields take one value, so a second <category> or <title> goes into a list beside it.
            several = f"{name}_list" if usual_field(name) else name
            earlier = record.get(several, record[name])
            if isinstance(earlier, list):
                earlier.append(value)
            else:
                record[several] = [earlier, value]
    if ad.tag in ("item", "entry"):
        _complete_feed_entry(record)
    return record


def _fields(parent: Element, prefix: str) -> Iterator[tuple[str, str]]:
    """Nested elements under joined names: <salary><min> is salary_min."""
    yield from _attributes(parent, prefix)
    for child in parent:
        name = child.tag if child.tag.startswith(prefix) else prefix + child.tag
        field = usual_field(name)
        if len(child) and (field in ("title", "text") or (child.text or "").strip()):
            markup = (child.text or "") + "".join(
                tostring(inner, encoding="unicode") for inner in child
            )
            yield name, markup if field != "title" else "".join(child.itertext())
        elif len(child):
            yield from _fields(child, name + "_")
        elif name == "link" and "href" in child.attrib:
            relation = child.get("rel", "alternate")
            yield name if relation == "alternate" else f"link_{relation}", child.attrib["href"]
        else:
            text = (child.text or "").strip() or child.get("term", "")
            is_name = field in ("title", "company", "city", "category")
            yield name, html.unescape(text) if is_name and ";" in text else text
            yield from _attributes(child, name + "_")


def _attributes(element: Element, prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in element.attrib.items():
        if (name := _local(key)) not in _MARKUP_ATTRIBUTES:
            yield prefix + name, value


def _complete_feed_entry(entry: Record) -> None:
    """What RSS and Atom leave implied."""
    if entry.get(
        "encoded"
    ):  # content:encoded is the whole text, and the description then a summary
        if "description" in entry:
            entry["summary"] = entry.pop("description")
        entry["content"] = entry.pop("encoded")
    if entry.get("link") and not any(usual_field(name) == "id" and entry[name] for name in entry):
        entry["guid"] = entry["link"]
    if "updated" in entry and not any(usual_field(name) == "posted_at" for name in entry):
        entry["published"] = entry.pop("updated")


@lru_cache(maxsize=1024)
def _local(tag: str) -> str:
    """A name without its namespace. Media RSS reuses RSS's own names, so it keeps a prefix."""
    namespace, _, name = tag.rpartition("}")
    return ("media_" if "/mrss" in namespace else "") + name.lower()
