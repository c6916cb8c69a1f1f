"""Pay in an ad's salary fields: words, numbers, or the objects that feeds nest them in."""

import re
from functools import lru_cache
from typing import Any

from lookalike.documents import Document
from lookalike.facts.currencies import currency_named
from lookalike.facts.money import Quote, period_named, quotes_in
from lookalike.facts.words import fold
from lookalike.text.markup import plain_text

_LONGEST_SALARY = 300

# Field names are compared without case or punctuation.
_SALARY_FIELD = re.compile(
    r"(?:base|position)?(?P<period>annual|yearly|monthly|daily|hourly)?"
    r"(?:salary|salaire|salario|gehalt|pay|compensation|remuneration|wage|(?<=ly)rate)s?"
    r"(?:range|text|rate|raw|information|info|details)?"
)
_PARTS = {
    "low": "min minimum from minvalue minamount minimumrange low rangefrom minsalary minimumsalary",
    "high": "max maximum to maxvalue maxamount maximumrange high rangeto maxsalary maximumsalary",
    "value": "value amount libelle scrapeablecompensationsalarysummary",
    "currency": "currency currencycode",
    "period": "period interval unittext unit timeunit frequency rateintervalcode type per",
}
_PART_OF_KEY = {key: part for part, keys in _PARTS.items() for key in keys.split()}
# At the top of a document, a bare "from" or "type" is about something else.
_BARE_KEY = re.compile(r"m\w+(?:amount|salary)|currency|interval")
_PERK_AFTER = re.compile(r" (?:\w+ ){0,2}(?:bonus|relocation|allowance)")


def quote_in_fields(document: Document) -> Quote | None:
    fields = _pay_fields(tuple(document))
    if not fields:
        return None
    parts: dict[str, Any] = {}
    for name, part, period in fields:
        _gather(part, document[name], parts)
        if period and document[name]:
            parts.setdefault("period", period)
    return _joined(parts)


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name[:40].lower()))


@lru_cache(maxsize=256)
def _pay_fields(names: tuple[str, ...]) -> list[tuple[str, str, str | None]]:
    """The fields that speak of pay, with the part that each gives and the period in its name."""
    fields = []
    for name in names:
        key = _key(name).removeprefix("job")
        rest = key.removeprefix("salary").removeprefix("pay")
        if found := _SALARY_FIELD.fullmatch(key):
            fields.append((name, "value", found["period"]))
        elif rest in _PART_OF_KEY and (rest != key or _BARE_KEY.fullmatch(key)):
            fields.append((name, _PART_OF_KEY[rest], None))
        elif (found := _SALARY_FIELD.match(key)) and key[found.end() :] in _PART_OF_KEY:
            fields.append((name, _PART_OF_KEY[key[found.end() :]], found["period"]))
    return fields


def _gather(part: str, value: Any, parts: dict[str, Any]) -> None:
    if isinstance(value, list):
        if len(value) == 2 and all(type(member) in (int, float) for member in value):
            _gather(part, {"min": value[0], "max": value[1]}, parts)
        elif value:
            _gather(part, value[0], parts)
    elif isinstance(value, dict):
        for name, member in value.items():
            key = _key(name).removeprefix("salary")
            inner = _PART_OF_KEY.get(key)
            # In {"min": {"amount": 5}} the amount is the minimum.
            if inner == "value" or (key in ("id", "code") and part in ("currency", "period")):
                _gather(part, member, parts)
            elif inner:
                _gather(inner, member, parts)
    elif value not in (None, ""):
        parts.setdefault(part, value)


def _joined(parts: dict[str, Any]) -> Quote | None:
    whole, low, high = (_quote_of(parts.get(part)) for part in ("value", "low", "high"))
    quote = low or high or whole
    if not quote:
        return None
    words = whole or quote
    if low or high:
        quote = quote._replace(
            low=(low.low or low.high) if low else None,
            high=(high.high or high.low) if high else None,
        )
    currency = currency_named(str(parts.get("currency", "")))
    period = period_named(fold(str(parts.get("period", ""))[:40]).replace("_", " "))
    return quote._replace(
        currency=currency or quote.currency or words.currency,
        period=period or quote.period or words.period,
    )


def _quote_of(value: Any) -> Quote | None:
    if isinstance(value, str):
        return _in_words(value[:_LONGEST_SALARY])
    if type(value) in (int, float) and 0 < value < 1e12:
        return Quote(value, value, None, None, 0, 0)
    return None


@lru_cache(maxsize=8192)
def _in_words(salary: str) -> Quote | None:
    text = fold(plain_text(salary)).strip()
    if text.startswith("-") and text[1:2].isdigit():
        return None  # Feeds write -1 for "not stated".
    for quote in sorted(quotes_in(text, 0, len(text)), key=lambda quote: not quote.currency):
        # Among words, a small bare number is a grade or a count: "Band 5".
        among_words = quote.end - quote.start < len(text)
        is_count = among_words and not quote.currency and not quote.period and quote.middle < 500
        if quote.middle and not is_count and not _is_perk(text, quote):
            return quote
    return None


def _is_perk(text: str, quote: Quote) -> bool:
    """As in "Competitive + £2,000 bonus", and not in "£30,000 plus bonus"."""
    perk = _PERK_AFTER.match(text, quote.end)
    is_added = bool(perk and re.search(r"plus|and|with|inc|per |base|ote", perk[0]))
    return bool(perk) and not is_added
