"""JSON that names alone cannot map: schema.org, and Lever, whose `text` is the title."""

import html
import re
from operator import is_not
from typing import Any

from lookalike.documents import name_of
from lookalike.sources.columns import field_name
from lookalike.sources.export import is_exported
from lookalike.sources.nesting import as_list, flattened, unwrapped
from lookalike.sources.records import Record, Shaped
from lookalike.sources.values import plain_name

_MAX_DEPTH = 8
_REFERRING = ("hiringOrganization", "jobLocation", "address", "geo", "baseSalary", "data")
_CAPITAL = re.compile(r"(?=[A-Z])")
# Each field, and the paths that may hold it.
_PLACE = {
    "city": "address.addressLocality addressLocality address",
    "street": "address.streetAddress",
    "state": "address.addressRegion",
    "country": "address.addressCountry",
    "postal_code": "address.postalCode",
    "lat": "geo.latitude latitude",
    "lon": "geo.longitude longitude",
}
_SALARY = {
    "salary": "value.value value",
    "salary_min": "value.minValue minValue",
    "salary_max": "value.maxValue maxValue",
    "salary_currency": "currency",
    "salary_period": "value.unitText unitText",
}


def reshaped(record: Record) -> Record:
    if is_exported(record):
        return record
    if "text" not in record and "@type" in record and is_job_posting(record):
        return from_schema_org(record)
    if "text" in record and "title" not in record and ("hostedUrl" in record or "lists" in record):
        return _from_lever(record)
    return unwrapped(record)


def is_job_posting(node: Record) -> bool:
    return any(str(kind).endswith("JobPosting") for kind in as_list(node.get("@type")))


def job_postings(data: Any) -> list[Record]:
    """The postings anywhere in JSON-LD."""
    return list(filter(is_job_posting, resolve_references(data)))


def resolve_references(data: Any) -> list[Record]:
    """Fill in what JSON-LD refers to by @id, and JSON:API by type and id. Gives every object."""
    nodes = _nodes(data, 0)
    defined = {name: node for node in sorted(nodes, key=len) if (name := _reference(node))}
    for node in nodes:
        for key in _REFERRING:
            members = as_list(node.get(key))
            found = [defined.get(_reference(member), member) for member in members]
            if any(map(is_not, found, members)):
                node[key] = found if isinstance(node[key], list) else found[0]
    return nodes


def _reference(node: Any) -> str:
    if not isinstance(node, dict):
        return str(node)
    is_resource = "type" in node and "id" in node
    return f"{node['type']}/{node['id']}" if is_resource else str(node.get("@id", ""))


def _nodes(data: Any, depth: int) -> list[Record]:
    if not isinstance(data, dict | list) or depth > _MAX_DEPTH:
        return []
    members = data.values() if isinstance(data, dict) else data
    inner = [node for member in members for node in _nodes(member, depth + 1)]
    return [data, *inner] if isinstance(data, dict) else inner


def from_schema_org(node: Record, page_url: str | None = None) -> Shaped:
    rest = {key: value for key, value in node.items() if not key.startswith("@")}
    company = plain_name(rest.pop("hiringOrganization", None))
    url = name_of(rest.pop("url", None)) or page_url
    number = _picked(rest.pop("identifier", None), {"number": "value name"})["number"]
    places = [_picked(place, _PLACE) for place in as_list(rest.pop("jobLocation", None) or node)]
    cities = [place["city"] for place in places if place["city"]]
    shaped = {
        # The address comes first: many sites put the employer's number in `identifier`.
        "id": url or (f"{company}:{number}" if company and number else number),
        "title": plain_name(rest.pop("title", None) or rest.pop("name", None)),
        "text": rest.pop("description", None),
        "company": company,
        "url": url,
        "identifier": number,
        "category": plain_name(rest.pop("occupationalCategory", None)),
        "posted_at": rest.pop("datePosted", None),
        "expires_at": rest.pop("validThrough", None),
        "cities": cities if len(cities) > 1 else None,
        "remote": "TELECOMMUTE" in as_list(rest.get("jobLocationType")) or None,
    }
    for key in ("address", "geo", "latitude", "longitude"):
        rest.pop(key, None)
    return _with_rest(shaped | places[0] | _picked(rest.pop("baseSalary", None), _SALARY), rest)


def _picked(thing: Any, paths: dict[str, str]) -> Record:
    """schema.org allows a plain value, an object, or a list of either, nearly everywhere."""
    first = next(iter(as_list(thing)), None)
    flat = flattened(first)[0] if isinstance(first, dict) else {"value": first, "address": first}
    picked = {}
    for field, choices in paths.items():
        values = [value for path in choices.split() for value in as_list(flat.get(path))]
        names = (value if isinstance(value, int | float) else plain_name(value) for value in values)
        picked[field] = next(filter(None, names), None)
    return picked


def _from_lever(posting: Record) -> Shaped:
    # `description` holds `opening` and `descriptionBody`, and each *Plain key repeats another.
    repeats = ("Plain", "opening", "descriptionBody")
    rest = {key: value for key, value in posting.items() if not key.endswith(repeats)}
    parts = [rest.pop("description", None) or posting.get("descriptionPlain")]
    for section in as_list(rest.pop("lists", None)):
        heading, content = _picked(section, {"heading": "text", "content": "content"}).values()
        parts.append(f"<h3>{html.escape(str(heading or ''))}</h3><ul>{content or ''}</ul>")
    parts.append(rest.pop("additional", None) or posting.get("additionalPlain"))
    categories = rest.pop("categories", None)
    categories = dict(categories) if isinstance(categories, dict) else {}
    cities = as_list(categories.get("allLocations"))
    shaped = {
        "id": rest.pop("id", None),
        "title": rest.pop("text"),
        "text": parts,
        "city": categories.pop("location", None),
        "cities": cities if len(cities) > 1 else None,
        "category": categories.get("team") or categories.get("department"),
        "url": rest.pop("hostedUrl", None),
        "posted_at": rest.pop("createdAt", None),
    }
    return _with_rest(shaped, categories | rest)


def _with_rest(shaped: Record, rest: Record) -> Shaped:
    others = {field_name(_CAPITAL.sub(" ", key)): value for key, value in rest.items()}
    fields = shaped | {name: value for name, value in others.items() if shaped.get(name) is None}
    return Shaped({name: value for name, value in fields.items() if value is not None})
