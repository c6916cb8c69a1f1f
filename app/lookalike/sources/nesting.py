"""Nested records: the ad within its wrapper, its values by path, and its sections as one text."""

import html
import re
from collections.abc import Iterable
from typing import Any

from lookalike.documents import WRAPPER_KEYS, name_of
from lookalike.sources.columns import bare, is_vague, usual_field
from lookalike.sources.limits import MAX_COLUMNS
from lookalike.sources.records import Record

_MAX_DEPTH = 5
_CONTAINERS = frozenset([dict, list])
_HEADINGS = ("name", "title", "heading", "label")
_FORM = re.compile("html|rendered|raw|plain|markdown|text(formatted)?")  # of one and the same text


def has_names(keys: Iterable[str], vague_too: bool = False) -> bool:
    """Whether one of the keys is a title or a text."""
    named = (key for key in keys if usual_field(key) in ("title", "text"))
    return any(vague_too or not is_vague(key) for key in named)


def unwrapped(record: Record, depth: int = 0) -> Record:
    """{"id": 1, "attributes": {"title": ...}} with the inner object's members moved up."""
    if "title" in record or depth == _MAX_DEPTH:
        return record
    objects = [key for key in record if isinstance(record[key], dict)]
    if not objects or has_names(record.keys() - objects, vague_too=True):
        return record
    for key in objects:
        if usual_field(key) is None or is_vague(key):
            inner = unwrapped(record[key], depth + 1)
            if has_names(inner, vague_too=len(objects) == 1):
                outer = {name: record[name] for name in record if name != key}
                if isinstance(outer.get("relationships"), dict):
                    relations = outer["relationships"].items()
                    outer = {name: to for name, to in relations if usual_field(name)} | outer
                return {name: _unboxed(value) for name, value in (outer | inner).items()}
    return record


def _unboxed(value: Any, depth: int = 0) -> Any:
    """{"edges": [{"node": {"name": "Leeds"}}]} as [{"name": "Leeds"}]."""
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return [_unboxed(member, depth + 1) for member in value]
    if isinstance(value, dict) and name_of(value | dict.fromkeys(WRAPPER_KEYS)) is None:
        for key in WRAPPER_KEYS:
            if isinstance(value.get(key), dict | list) and depth < _MAX_DEPTH:
                return _unboxed(value[key], depth + 1)
    return value


def flattened(record: Record) -> tuple[Record, dict[str, str]]:
    """Every value by its path, and the parent of each inner one. A list gives a list of values."""
    if _CONTAINERS.isdisjoint(map(type, record.values())):
        return record, {}
    flat = dict(record)
    parents: dict[str, str] = {}
    waiting = [(key, value, 1) for key, value in record.items() if type(value) in _CONTAINERS]
    for parent, value, depth in waiting:
        for key, member in _members(value).items():
            path = f"{parent}.{key}"
            if member in (None, []) or path in flat or len(parents) == MAX_COLUMNS:
                continue
            flat[path], parents[path] = member, parent
            if type(member) in _CONTAINERS and depth < _MAX_DEPTH:
                waiting.append((path, member, depth + 1))
    return flat, parents


def joined(value: Any, depth: int = 0) -> str:
    """The text of sections, such as [{"name": "Your tasks", "value": "<p>Cook</p>"}]."""
    if isinstance(value, dict):
        headings = [key for key in value if bare(key) in _HEADINGS and len(value) > 1]
        forms = [key for key in value if _FORM.fullmatch(bare(key)) and value[key]]
        parts = [f"<h3>{html.escape(joined(value[key], _MAX_DEPTH))}</h3>" for key in headings]
        value = parts + [value[key] for key in value if key not in (*headings, *forms[1:], "id")]
    if isinstance(value, list) and depth < _MAX_DEPTH:
        return "\n".join(filter(None, (joined(member, depth + 1) for member in value)))
    return value.strip() if isinstance(value, str) else ""


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _members(value: Any) -> Record:
    if isinstance(value, dict):
        if value.get("type") == "Point":  # GeoJSON
            return value | dict(
                zip(("lon", "lat"), as_list(value.get("coordinates")), strict=False)
            )
        return value
    members: Record = {}
    for item in value:
        for key, member in item.items() if isinstance(item, dict) else ():
            members.setdefault(key, []).extend(as_list(member))
    return members
