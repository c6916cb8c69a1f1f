"""JSON that names alone cannot map: schema.org, and Lever, whose `text` is the title."""

import html
import re
from typing import Any

from lookalike.documents import name_of
from lookalike.sources.columns import field_name, usual_field
from lookalike.sources.export import is_exported
from lookalike.sources.nesting import as_list, flattened, unwrapped
from lookalike.sources.records import Record, Shaped
from lookalike.sources.values import plain_name

_REFERRING = ("hiringOrganization", "jobLocation", "address", "geo", "baseSalary")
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
    """The postings anywhere in JSON-LD, with what they refer to by @id filled in."""
    nodes = _nodes(data)
    defined = {str(node["@id"]): node for node in sorted(nodes, key=len) if "@id" in node}
    for node in nodes:
        for key in node.keys() & _REFERRING:
            members = as_list(node[key])
            ids = [str(each.get("@id") if isinstance(each, dict) else each) for each in members]
            if defined.keys() & ids:
                node[key] = list(map(defined.get, ids, members))
    return list(filter(is_job_posting, nodes))


def fill_relations(reply: Record) -> None:
    """JSON:API names an ad's company or place by type and id, and describes it in `included`."""
    included = {_resource(node): node.get("attributes") for node in _nodes(reply["included"])}
    for node in _nodes(reply.get("data")):
        for name in filter(usual_field, node):
            for related in _nodes(node[name]):
                if "id" in related and included.get(_resource(related)):
                    related["attributes"] = included[_resource(related)]


def _resource(node: Record) -> str:
    return f"{node.get('type')}/{node.get('id')}"


def _nodes(data: Any) -> list[Record]:
    """Every object, once, even where references have made a cycle."""
    found, seen = [data], {id(data)}
    for holder in found:
        for member in holder.values() if isinstance(holder, dict) else as_list(holder):
            if isinstance(member, dict | list) and id(member) not in seen:
                seen.add(id(member))
                found.append(member)
    return [node for node in found if isinstance(node, dict)]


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
