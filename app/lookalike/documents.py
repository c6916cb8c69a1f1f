"""What a document is: the one check that every way in goes through."""

import hashlib
import json
import math
import re
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson
import xxhash

from lookalike.errors import InvalidInput

Document = dict[str, Any]

MAX_ID_BYTES = 2000
MAX_TITLE_CHARACTERS = 5000
MAX_DOCUMENT_BYTES = 1_000_000
MAX_FIELDS = 200
MAX_VALUES = 5000
MAX_NESTING = 16

TEXT_ALIASES = ("description", "body")
# Each number field comes with its largest size.
NUMBER_FIELDS = {"price": math.inf, "images": math.inf, "lat": 90, "lon": 180}
DATE_FIELDS = ("posted_at", "expires_at")
_RULED_FIELDS = frozenset(["id", "title", *NUMBER_FIELDS, *DATE_FIELDS])
DAY_SECONDS = 86_400
_EPOCH = datetime.fromisoformat("1970-01-01")

# Where an object keeps its name, best first, without letter case and punctuation.
NAME_KEYS = ["name", "displayname", "companyname", "legalname", "label", "title", "rendered"]
NAME_KEYS += ["text", "value", "nom", "libelle", "nombre", "nome", "nazwa", "en", "oid", "date"]
# What JSON:API and GraphQL put around an object or a list.
WRAPPER_KEYS = ("data", "attributes", "edges", "node", "nodes")

_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_NUMBER = re.compile(r"[+-]?(\d++\.?+\d*+|\.\d++)([eE][+-]?\d++)?", re.ASCII)
_PUNCTUATION = re.compile(r"[\W_]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)


class Checked(NamedTuple):
    """A document that is ready to be stored."""

    id: str
    body: bytes
    digest: int  # of the content, whatever the order of its fields
    expires_at: float | None  # its `closing_time`
    closed_at: float | None = None  # when it left its feed


class Change(NamedTuple):
    """A write or a deletion, as fits and indexes take it in."""

    id: str
    body: bytes | None  # the document's JSON, or None for a deletion
    added: int = 0  # the revision that first stored the document
    closed_at: float | None = None  # when it left its feed


def to_number(text: str) -> float | None:
    if _NUMBER.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return None


def to_timestamp(text: str) -> float | None:
    """Seconds since 1970 of an ISO 8601 date or time; UTC unless it says otherwise."""
    if not _DATE.match(text):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def to_iso(timestamp: float) -> str:
    moment = datetime.fromtimestamp(timestamp, UTC)
    return moment.isoformat(timespec="seconds").replace("+00:00", "Z")


def closing_time(document: Document) -> float | None:
    """When the document expires. A date without a time is the last day on which it is open."""
    expires_at = document.get("expires_at")
    if not isinstance(expires_at, str) or (moment := to_timestamp(expires_at)) is None:
        return None
    return moment + DAY_SECONDS if _DATE.fullmatch(expires_at) else moment


def name_of(value: object) -> str | None:
    """The name in a string, in an object such as {"id": 7, "name": "Acme"}, or first in a list."""
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, dict):
        members = {_PUNCTUATION.sub("", key).lower(): member for key, member in value.items()}
        value = [members[key] for key in (*NAME_KEYS, *WRAPPER_KEYS) if key in members]
    if isinstance(value, list):
        return next(filter(None, map(name_of, value)), None)
    return None


def check_id(value: object) -> str:
    """The id as a string, if it can be part of a URL. Raises ValueError otherwise."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise ValueError("must be a string or an integer")
    text = str(value)
    if text in ("", ".", ".."):
        raise ValueError(f"{text!r} cannot be part of a URL; choose another")
    if _CONTROL.search(text):
        raise ValueError("must not hold control characters")
    if len(text.encode()) > MAX_ID_BYTES:
        raise ValueError(f"is longer than {MAX_ID_BYTES} bytes")
    return text


def check_document(raw: object) -> Checked:
    """Normalise a parsed JSON object, or raise InvalidInput naming the bad field."""
    if not isinstance(raw, dict):
        raise _invalid("a document must be a JSON object")
    if len(raw) > MAX_FIELDS:
        raise _invalid(f"a document has at most {MAX_FIELDS} fields, not {len(raw)}")

    document: Document = {}
    budget = [MAX_VALUES]
    for name, value in raw.items():
        is_text = type(value) is str and "\0" not in value and "\0" not in name
        if is_text and name not in _RULED_FIELDS:  # Most fields are, and need no more checks.
            document[name] = value
            continue
        try:
            if name != "id" or value is not None:
                document[_clean(name, 0, budget)] = _check_field(name, value, budget)
        except ValueError as error:
            raise _invalid(f"field {name[:80]!r}: {error}") from None
    _settle_text(document)

    try:
        if "id" not in document:
            document = {"id": derived_id(document), **document}
        body = orjson.dumps(document)
    except orjson.JSONEncodeError as error:
        raise _invalid(_unencodable(document, error)) from None
    if len(body) > MAX_DOCUMENT_BYTES:
        raise _invalid(f"a document holds at most {MAX_DOCUMENT_BYTES:,} bytes")
    digest = xxhash.xxh3_64_intdigest(orjson.dumps(document, option=orjson.OPT_SORT_KEYS)) >> 1
    return Checked(document["id"], body, digest, closing_time(document))


def derived_id(content: Document) -> str:
    """The id of what has none: the same for the same fields, in any order."""
    return hashlib.sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()[:24]


def _invalid(detail: str) -> InvalidInput:
    return InvalidInput(detail, "invalid_document")


def _unencodable(document: Document, error: Exception) -> str:
    for name, value in document.items():
        if _SURROGATE.search(json.dumps({name: value}, ensure_ascii=False, default=str)):
            return f"field {name[:80]!r}: holds a lone surrogate, which is half of a character"
    return f"the document cannot be stored as JSON: {error}"


def _check_field(name: str, value: Any, budget: list[int]) -> Any:
    if name == "id":
        return check_id(value)
    value = _clean(value, 0, budget)
    if value is None:
        return None
    if name in ("title", "text"):
        if not isinstance(value, str):
            raise ValueError("must be a string")
        if name == "title" and len(value) > MAX_TITLE_CHARACTERS:
            raise ValueError(f"is longer than {MAX_TITLE_CHARACTERS:,} characters; is it the text?")
    elif name in NUMBER_FIELDS:
        return _check_number(value, NUMBER_FIELDS[name])
    elif name in DATE_FIELDS:
        if value == "":
            return None
        if not isinstance(value, str) or to_timestamp(value) is None:
            raise ValueError("must be an ISO 8601 date or time, such as 2027-01-02T09:00:00Z")
    return value


def _check_number(value: Any, largest: float) -> float | None:
    if isinstance(value, str):
        if not value.strip():
            return None
        value = to_number(value.strip())
        if value is not None and value.is_integer() and abs(value) < 2**53:
            value = int(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError("must be a number, such as 65000 or 53.8")
    if abs(value) > largest:
        raise ValueError(f"must lie between -{largest} and {largest}")
    return value


def _clean(value: Any, depth: int, budget: list[int]) -> Any:
    """Drop NULs and refuse what JSON cannot carry faithfully."""
    if isinstance(value, str):
        return value.replace("\0", "") if "\0" in value else value
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("must be a finite number")
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        raise ValueError("is an integer of more than 64 bits; send it as a string")
    if not isinstance(value, list | dict):
        return value
    if depth >= MAX_NESTING:
        raise ValueError(f"is nested more than {MAX_NESTING} deep")
    budget[0] -= len(value)
    if budget[0] < 0:
        raise ValueError(f"brings the document's lists and objects to over {MAX_VALUES:,} values")
    if isinstance(value, list):
        return [_clean(member, depth + 1, budget) for member in value]
    return {
        _clean(key, 0, budget): _clean(member, depth + 1, budget) for key, member in value.items()
    }


def _settle_text(document: Document) -> None:
    if not document.get("text"):
        for alias in TEXT_ALIASES:
            if isinstance(document.get(alias), str) and document[alias]:
                document["text"] = document.pop(alias)
                break
    if not (document.get("title") or "").strip() and not (document.get("text") or "").strip():
        raise _invalid("a document needs a 'title' or a 'text'")
