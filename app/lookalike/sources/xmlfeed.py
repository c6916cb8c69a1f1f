"""XML job feeds, RSS and Atom, one ad at a time. Declared entities are refused."""

import html
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from lookalike.errors import InvalidInput
from lookalike.sources.columns import usual_field
from lookalike.sources.envelope import read_envelope
from lookalike.sources.limits import MAX_XML_DEPTH
from lookalike.sources.nesting import as_list, has_names, unwrapped
from lookalike.sources.options import ReadOptions
from lookalike.sources.records import Reading, Record, Row
from lookalike.sources.source import Mended, Source, absolute
from lookalike.sources.values import plain_name

_AD_TAG = re.compile("job|item|entry|vacancy|position|ad|listing|posting|offer|row")
_FEED_TAG = re.compile("rss|feed|rdf|source|jobs|channel|image|textinput|errors?")
_HTML_TAG = re.compile(r"p|div|span|[uod]l|li|br|h\d|[abiu]|strong|em|table|font")
_MARKUP_KEY = re.compile("type|ispermalink|lang|base|scheme|domain|term|about|nil")
_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_VERBATIM = re.compile(r"(<!(?:\[CDATA\[(?:[^\]]++|](?!]>))*+(?:]]>)?|--.*?(?:-->|\Z)))", re.DOTALL)
# What feeds hold although XML forbids it: a bare & or <, HTML's entities, and control characters.
_AMPERSAND = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;|#39;|#x27;)(#?\w{1,32};)?")
_LESS_THAN = re.compile(r"<(?=[\s\d=])")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


def read_xml(source: Source, options: ReadOptions) -> Reading:
    tag = _find_ad_tag(source.head)

    def rows() -> Iterator[Row]:
        with source.open_text() as text:
            for row, ad in enumerate(_ads(text, tag, source), 1):
                yield row, _record(ad)

    return Reading("xml", "cells", rows, is_lone=not _AD_TAG.fullmatch(tag))


class _Mender:
    """Remembers a CDATA section or a comment that goes on in the next chunk."""

    def __init__(self) -> None:
        self._opening: str | None = None

    def __call__(self, chunk: str) -> str:
        opening = self._opening or ""
        text = chunk.lstrip() if self._opening is None else opening + chunk
        parts = _VERBATIM.split(text)
        parts[::2] = map(_escaped, parts[::2])
        self._opening = ""
        for start, end in (("<![CDATA[", "]]>"), ("<!--", "-->")):
            if len(parts) > 1 and parts[-2].startswith(start) and not parts[-2].endswith(end):
                self._opening = start
        return "".join(parts)[len(opening) :].encode().translate(None, _CONTROLS).decode()


def _escaped(text: str) -> str:
    if "&" in text:
        text = _AMPERSAND.sub(lambda slip: html.escape(html.unescape(slip[0])), text)
    return _LESS_THAN.sub("&lt;", text)


def _elements(text: IO[str], tag: str | None) -> Iterator[tuple[Element, list[Element]]]:
    """Each element as it ends, with its ancestors."""
    stream: Any = Mended(text, _Mender(), "one ad")
    ancestors: list[Element] = []
    for event, element in iterparse(stream, ("start", "end")):
        if event == "start":
            element.tag = _local(element.tag)
            ancestors.append(element)
            if len(ancestors) > MAX_XML_DEPTH:
                raise InvalidInput(f"the XML is nested more than {MAX_XML_DEPTH} deep", "too_deep")
        else:
            if element.tag == tag:
                stream.since_last_ad = 0
            yield ancestors.pop(), ancestors


def _find_ad_tag(head: str) -> str:
    """A usual name for an ad's element, or else the one that most often holds a title or text."""
    titled: Counter[tuple[int, str]] = Counter()  # by depth and name
    with suppress(ParseError, DefusedXmlException):  # reading the file reports these
        for element, ancestors in _elements(io.StringIO(head), None):
            if ancestors:
                titled[len(ancestors), ancestors[-1].tag] += has_names([element.tag], True)
            if len(element.attrib) > 1:
                titled[len(ancestors) + 1, element.tag] += has_names(element.attrib, True)
    if usual := [place for place in titled if _AD_TAG.fullmatch(place[1])]:
        return min(usual, key=lambda place: (not titled[place], place[0]))[1]
    others = [place for place in titled if not _FEED_TAG.fullmatch(place[1])]
    others = [place for place in others if usual_field(place[1]) is None] or [(0, "job")]
    return max(others, key=lambda place: (titled[place], place[0] == 2))[1]


def _ads(text: IO[str], tag: str, source: Source) -> Iterator[Element]:
    is_first = True
    try:
        for element, ancestors in _elements(text, tag):
            if element.tag == "link" and "href" in element.attrib:
                base = source.url or ""
                for holder in (*ancestors, element):
                    base = absolute(base, holder.get(_BASE, ""))
                element.set("href", absolute(base, element.attrib["href"]))
            if element.tag == tag and all(holder.tag != tag for holder in ancestors):
                if ancestors:
                    ancestors[-1].remove(element)
                if ancestors and is_first:  # the feed's date is needed for its ads
                    read_envelope(_members(ancestors[0], tag), source)
                is_first = False
                yield element
            elif not ancestors:
                read_envelope(_members(element, tag), source)
    except DefusedXmlException:
        detail = "the XML declares entities, which are never expanded; remove its <!DOCTYPE>"
        raise InvalidInput(detail, "xml_entities") from None
    except ParseError as error:
        raise InvalidInput(f"the XML is invalid or cut short: {error}", "invalid_xml") from None


def _members(parent: Element, without: str = "") -> Record:
    """Attributes and children by name. A repeated child gives a list."""
    attributes = ((_local(key), value) for key, value in parent.attrib.items())
    members: Record = {key: text for key, text in attributes if not _MARKUP_KEY.fullmatch(key)}
    prefix = f"{parent.tag}_" if usual_field(parent.tag) else ""
    for child in parent:
        name = child.tag.removeprefix(prefix)
        if name == without:
            continue
        if name == "link" and "href" in child.attrib:
            relation = child.get("rel", "alternate")
            name = {"alternate": name, "next": relation}.get(relation, f"link_{relation}")
            value = child.attrib["href"]
        else:
            value = _value(child, without)
        if not members.get(name):
            members[name] = value
        elif value and value != members[name]:
            members[name] = as_list(members[name])
            members[name].append(value)
    return members


def _value(element: Element, without: str) -> Any:
    text = (element.text or "").strip() or element.get("term", "")
    if len(element) and (text or _HTML_TAG.fullmatch(element[0].tag)):
        if usual_field(element.tag) == "title":
            return "".join(element.itertext())
        return (element.text or "") + "".join(tostring(child, "unicode") for child in element)
    if ";" in text and usual_field(element.tag) in ("title", "company", "city", "category"):
        text = plain_name(text) or ""
    if (len(element) or element.attrib) and (members := _members(element, without)):
        return {"value": text} | members if text else members
    return text


def _record(ad: Element) -> Record:
    record = unwrapped(_members(ad))
    if ad.tag not in ("item", "entry"):
        return record
    if record.get("encoded"):  # content:encoded is the whole text, and the description a summary
        if "description" in record:
            record["summary"] = record.pop("description")
        record["content"] = record.pop("encoded")
    if record.get("link") and not any(usual_field(key) == "id" and record[key] for key in record):
        record["guid"] = record["link"]
    return record


@lru_cache(maxsize=1024)
def _local(tag: str) -> str:
    """A name without its namespace. Media RSS reuses RSS's own names, so it keeps a prefix."""
    namespace, _, name = tag.rpartition("}")
    return ("media_" if "/mrss" in namespace else "") + name.lower()
