"""Which members of an object come along when its field is named."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from lookalike.documents import NAME_KEYS

# Feeds send these public fields as objects too, with contacts and notes among their members.
_MIXED_FIELDS = ("company", "location", "city", "region", "country", "category", "salary")
_PUBLIC_MEMBERS = frozenset(
    (
        *NAME_KEYS,
        *("id", "type", "url", "website", "logo", "logourl"),
        *("address", "area", "city", "region", "state", "country", "countrycode", "remote"),
        *("addresslocality", "addressregion", "addresscountry"),
        *("lat", "lon", "lng", "latitude", "longitude"),
        *("min", "max", "minvalue", "maxvalue", "from", "to", "amount"),
        *("currency", "period", "interval", "unittext"),
    )
)


def covers(name: str, field: str) -> bool:
    """A mixed field brings only its public members, unless it is named as `company.*`."""
    if not f"{field}.".startswith(name.removesuffix(".*") + "."):
        return False
    members = (re.sub(r"[\W_]", "", part).lower() for part in field.split(".")[1:])
    return name not in _MIXED_FIELDS or _PUBLIC_MEMBERS.issuperset(members)


def pruned(value: Any, field: str, allows: Callable[[str], bool]) -> Any:
    """What is allowed of a field's value, or None. The field "" is a whole document."""
    kept: Any
    if isinstance(value, dict):
        paths = {name: f"{field}.{name}" if field else name for name in value}
        members = {name: pruned(value[name], paths[name], allows) for name in value}
        kept = {name: part for name, part in members.items() if part or allows(paths[name])}
    elif isinstance(value, list):
        parts = [pruned(member, field, allows) for member in value]
        kept = [part for part in parts if part or allows(field)]
    else:
        return value if allows(field) else None
    return kept if kept or allows(field) else None


def searchable(value: Any, field: str) -> Any:
    """`company~word` must not look into `company.email`, which the caller may not see."""
    is_public = partial(covers, field.partition(".")[0])
    return pruned(value, field, is_public) if is_public(field) else value
