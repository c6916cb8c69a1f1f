"""Ads in well-known JSON layouts, put under our field names: schema.org, Greenhouse and Lever."""

import html
from collections.abc import Iterator
from typing import Any

from lookalike.sources.columns import field_name
from lookalike.sources.export import is_exported
from lookalike.sources.records import Reading, Record, Row, Shaped

# A record with none of these keys is in none of the layouts.
_TELLING_KEYS = frozenset(["@type", "absolute_url", "hostedUrl", "lists"])
_MAX_DEPTH = 8


def reshaped_rows(reading: Reading) -> Iterator[Row]:
    if reading.kind != "json":
        return reading.rows()
    return (
        (
            row,
            _reshape(record)
            if type(record) is dict and not _TELLING_KEYS.isdisjoint(record)
            else record,
        )
        for row, record in reading.rows()
    )


def _reshape(record: Record) -> Record:
    """The record in our names if its layout is known, and otherwise the record itself."""
    if is_exported(record):
        return record
    if is_job_posting(record) and "text" not in record:
        return from_schema_org(record)
    has_board_keys = "content" in record or isinstance(record.get("location"), dict)
    if "absolute_url" in record and "title" in record and "text" not in record and has_board_keys:
        return _from_greenhouse(record)
    if "text" in record and "title" not in record and ("hostedUrl" in record or "lists" in record):
        return _from_lever(record)
    return record


def is_job_posting(node: Record) -> bool:
    return any(
        isinstance(kind, str) and kind.endswith("JobPosting") for kind in _listed(node.get("@type"))
    )


def job_postings(node: Any, depth: int = 0) -> Iterator[Record]:
    """The postings anywhere in JSON-LD: at the top, in a @graph, or in an ItemList."""
    if isinstance(node, dict) and is_job_posting(node):
        yield node
    elif isinstance(node, dict | list) and depth < _MAX_DEPTH:
        for member in node.values() if isinstance(node, dict) else node:
            yield from job_postings(member, depth + 1)


def from_schema_org(node: Record, page_url: str | None = None) -> Shaped:
    rest = {key: value for key, value in node.items() if not key.startswith("@")}
    title = rest.pop("title", None) or rest.pop("name", None)
    company = _name(rest.pop("hiringOrganization", None))
    url = _name(rest.pop("url", None)) or page_url
    identifier = _dig(reference := rest.pop("identifier", None), "value") or _name(reference)
    shaped = Shaped(
        # The address comes first: many sites put the employer's number in `identifier`.
        id=url or (f"{company}:{identifier}" if company and identifier else identifier),
        title=_name(title),
        text=_markup(rest.pop("description", None)),
        company=company,
        url=url,
        identifier=identifier,
        category=_name(rest.pop("occupationalCategory", None)),
        posted_at=rest.pop("datePosted", None),
        expires_at=rest.pop("validThrough", None),
        employment_type=rest.pop("employmentType", None),
    )
    places = [place for place in _listed(rest.pop("jobLocation", None)) if place] or [node]
    shaped |= _place(places[0])
    if len(places) > 1:
        shaped["cities"] = [city for place in places if (city := _place(place)["city"])]
    for key in ("address", "geo", "latitude", "longitude"):
        rest.pop(key, None)
    if "TELECOMMUTE" in _listed(rest.get("jobLocationType")):
        shaped["remote"] = True
    return _with_rest(shaped | _salary(rest.pop("baseSalary", None)), rest)


def _place(place: Any) -> Record:
    address = _dig(place, "address") or place
    return {
        "city": _name(
            _dig(address, "addressLocality") or (address if isinstance(address, str) else None)
        ),
        "street": _name(_dig(address, "streetAddress")),
        "state": _name(_dig(address, "addressRegion")),
        "country": _name(_dig(address, "addressCountry")),
        "postal_code": _name(_dig(address, "postalCode")),
        "lat": _dig(place, "geo", "latitude") or _dig(place, "latitude"),
        "lon": _dig(place, "geo", "longitude") or _dig(place, "longitude"),
    }


def _salary(salary: Any) -> Record:
    amount = _dig(salary, "value") or salary
    return {
        "salary": amount.get("value") if isinstance(amount, dict) else amount,
        "salary_min": _dig(amount, "minValue"),
        "salary_max": _dig(amount, "maxValue"),
        "salary_currency": _dig(salary, "currency"),
        "salary_period": _dig(amount, "unitText") or _dig(salary, "unitText"),
    }


def _from_greenhouse(job: Record) -> Shaped:
    rest = dict(job)
    departments = [_name(department) for department in _listed(rest.pop("departments", None))]
    shaped = {
        "id": rest.pop("id", None),
        "title": rest.pop("title"),
        "text": _markup(rest.pop("content", None)),
        "company": rest.pop("company_name", None),
        "city": _name(rest.pop("location", None)),
        "category": departments[0] if departments else None,
        "url": rest.pop("absolute_url"),
        "posted_at": rest.pop("first_published", None) or rest.get("updated_at"),
        "departments": departments or None,
        "offices": [_name(office) for office in _listed(rest.pop("offices", None))] or None,
    }
    return _with_rest(shaped, rest)


def _from_lever(posting: Record) -> Shaped:
    # `description` already holds `opening` and `descriptionBody`; the *Plain keys repeat their namesakes.
    rest = {key: value for key, value in posting.items() if not key.endswith("Plain")}
    for repeated in ("opening", "descriptionBody"):
        rest.pop(repeated, None)
    parts = [rest.pop("description", None) or posting.get("descriptionPlain")]
    for section in _listed(rest.pop("lists", None)):
        heading = html.escape(str(_dig(section, "text") or ""))
        parts.append(f"<h3>{heading}</h3><ul>{_dig(section, 'content') or ''}</ul>")
    parts.append(rest.pop("additional", None) or posting.get("additionalPlain"))
    categories = rest.pop("categories", None)
    categories = dict(categories) if isinstance(categories, dict) else {}
    shaped = {
        "id": rest.pop("id", None),
        "title": rest.pop("text"),
        "text": "\n".join(part for part in parts if part and isinstance(part, str)),
        "city": categories.pop("location", None),
        "category": categories.get("team") or categories.get("department"),
        "url": rest.pop("hostedUrl", None),
        "posted_at": rest.pop("createdAt", None),
    }
    return _with_rest(shaped, categories | rest)


def _with_rest(shaped: Record, rest: Record) -> Shaped:
    others = {
        field_name("".join(f" {c}" if c.isupper() else c for c in key)): rest[key] for key in rest
    }
    fields = shaped | {name: value for name, value in others.items() if shaped.get(name) is None}
    return Shaped({name: value for name, value in fields.items() if value is not None})


def _markup(text: Any) -> Any:
    """HTML that was escaped once more for its journey."""
    return (
        html.unescape(text)
        if isinstance(text, str) and "&lt;" in text and "<" not in text
        else text
    )


def _name(thing: Any) -> Any:
    """schema.org allows a text, an object with a name, or a list of either, nearly everywhere."""
    thing = next(iter(_listed(thing)), None)
    name = (thing.get("name") or thing.get("@value")) if isinstance(thing, dict) else thing
    return (
        html.unescape(name) if isinstance(name, str) and ";" in name and "://" not in name else name
    )


def _dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = next(iter(_listed(value)), None)
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]
