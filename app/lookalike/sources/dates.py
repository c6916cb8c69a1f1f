"""Dates as people and programs write them, turned into ISO 8601."""

import re
from datetime import UTC, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from dateutil import parser

from lookalike.documents import to_timestamp
from lookalike.sources.options import DateOrder

_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_WRITTEN = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")
_LONGEST = 60
_COUNT = re.compile(r"\d+(\.\d+)?")
_DAY_AND_MONTH = re.compile(r"(?:[A-Za-z]+,? )?(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)\b(.*)")
_YEAR_FIRST_CJK = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_ZONE_HOURS = dict.fromkeys(("UT", "UTC", "GMT", "Z"), 0) | {"BST": 1, "CET": 1, "CEST": 2}
_ZONE_HOURS |= {"EET": 2, "EEST": 3, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5}
_ZONE_HOURS |= {"MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_AGE_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "zh"]
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")


def write_moment(moment: datetime) -> str:
    """A bare date stays a date. A time is given in UTC, as one without a zone is taken to be."""
    if moment.tzinfo is None and moment.time() == time():
        return moment.date().isoformat()
    utc = moment.astimezone(UTC) if moment.tzinfo else moment
    return utc.isoformat()[:19] + "Z"


def is_written(text: str) -> bool:
    """Whether `write_moment` would give this very text, as it does for the usual export."""
    return _WRITTEN.fullmatch(text) is not None and to_timestamp(text) is not None


def date_readings(text: str) -> dict[DateOrder, str]:
    """The date under each order that fits: none if it is no date, and two for 01/02/2027."""
    return _readings(text) if len(text) <= _LONGEST else {}


def date_before(age: str, made_at: str) -> str | None:
    """The day of "3 days ago" in a file that was written at `made_at`."""
    moments = set(date_readings(made_at).values())
    if len(moments) != 1 or len(age) > _LONGEST:
        return None
    return _day_before(age.lower(), datetime.fromisoformat(moments.pop()[:13]))


@lru_cache(maxsize=4096)
def _day_before(age: str, now: datetime) -> str | None:
    import dateparser  # slow to import

    age = re.sub(r"(re)?posted|active|\+", "", re.sub("just (posted|now)", "today", age))
    settings: Any = {"RELATIVE_BASE": now, "PARSERS": ["relative-time"]}
    moment = dateparser.parse(age, languages=_AGE_LANGUAGES, settings=settings)
    return moment.date().isoformat() if moment else None


@lru_cache(maxsize=4096)
def _readings(text: str) -> dict[DateOrder, str]:
    if match := _DAY_AND_MONTH.fullmatch(text):
        first, _, second, year, rest = match.groups()
        if len(year) == 2:
            year = ("20" if year < "70" else "19") + year
        spellings = (
            f"{year}-{second:0>2}-{first:0>2}{rest}",
            f"{year}-{first:0>2}-{second:0>2}{rest}",
        )
        dates = zip(_ORDERS, map(_read, spellings), strict=True)
        return {order: date for order, date in dates if date}
    date = _read(text if text.isascii() else _YEAR_FIRST_CJK.sub(r"\1/\2/\3", text))
    return dict.fromkeys(_ORDERS, date) if date else {}


def _read(text: str) -> str | None:
    try:
        if _ISO.match(text):
            moment = _from_iso(text)
        elif _COUNT.fullmatch(text):
            moment = _from_count(text)
        else:
            moment = _from_words(text)
        return write_moment(moment) if moment else None
    except (ValueError, OverflowError):
        return None


def _from_iso(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        datetime.fromisoformat(text[:10])  # The lenient parser would swap a 13th month and its day.
        return _from_words(text)


def _from_count(text: str) -> datetime | None:
    """The ranges do not overlap for any year from 1973 to 2100."""
    count = float(text)
    if 25_000 < count < 75_000:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(count * 86_400))
    if len(text) == 8 and text.startswith(("19", "20")):
        return datetime.strptime(text, "%Y%m%d")
    for per_second in (1, 1000):
        if 1e8 < count / per_second < 4.2e9:
            return datetime.fromtimestamp(count / per_second, UTC)
    return None


def _from_words(text: str) -> datetime | None:
    has_month_name = any(map(parser.parserinfo().month, re.findall(r"[A-Za-z]{3,}", text)))
    if not (has_month_name or text[:4].isdecimal()):
        return None
    # The parser fills gaps from its default, so a whole date is one that ignores the default.
    one, other = (
        parser.parse(text, default=default, tzinfos=_zone_offset)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    return one if one == other else None


def _zone_offset(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError(f"unknown time zone {name}")
    return _ZONE_HOURS[name] * 3600
