"""What the post pays, from the ad's salary fields, its title or else its text."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from lookalike.documents import Document
from lookalike.facts.money import (
    CURRENCIES,
    PER_YEAR,
    SHARED_SIGNS,
    Quote,
    currency_named,
    period_named,
    quotes_in,
)
from lookalike.facts.words import fold, opening_of, text_field
from lookalike.text.markup import plain_text

_LONGEST_SALARY = 300
_MOST_PASSAGES = 6

# Field names are compared without case, underscores or a leading "salary" or "pay".
_SALARY_FIELD = re.compile(
    r"(?:base|annual|hourly|position)?(?:salary|pay|compensation|remuneration|wage)s?"
    r"(?:range|text|rate|raw)?"
)
_PARTS = {
    "low": "min minimum from minvalue minamount minimumrange low rangefrom minsalary",
    "high": "max maximum to maxvalue maxamount maximumrange high rangeto maxsalary",
    "value": "value amount",
    "currency": "currency currencycode",
    "period": "period interval unittext unit frequency rateintervalcode type per",
}
_PART_OF_KEY = {key: part for part, keys in _PARTS.items() for key in keys.split()}
# At the top of a document, a bare "from" or "type" is about something else.
_BARE_KEYS = ("minamount", "maxamount", "minsalary", "maxsalary", "currency", "interval")

_SIGNS = ("$", "£", "€", "₹")
_MARKED = re.compile(
    r"\b(?:salar|compensation|remunera|wages?\b|pay\b|paying|pays\b|rates?\b|stipend|ctc\b|ote\b|earn"
    r"|band \d|gehalt|vergutung|\w*lohn|salair|sueldo|stipendio|retribu|ral\b|wynagrodzeni|stawk"
    r"|zarobk|pensj|зарплат|оклад)|salary|pay:|薪|工资|待遇|給"
)
_LABELS = ("alary", "ALARY", "tipend", "CTC")
_FOREIGN_LABELS = ("ynagrodzeni", "tawk", "ehalt", "alaire", "alari", "арплат", "薪")
_NOT_PAY = re.compile(
    r"bonus|relocat|reimburs|allowance|budget|revenue|funding|raised|\bfees?\b|401|\bsav(?:e|ing)"
    r"|referr|sign(?:ing|[- ]on)|tuition|insurance|voucher|premi[ae]|dodat|differential|supplement"
    r"|increase|additional|extra\b|discount|credit|match|worth|cost|rent\b|deposit|incentive|补"
    r"|(?:learning|education|wellness|office|travel|development|gym|equipment|phone) stipend"
)
_NOT_PAY_AFTER = re.compile(
    r"\W{0,2}(?:(?:in|of|for|per|a|an|annual|year|monthly|month|yr)\W){0,2}(?:\w+ )?"
    r"(?:bonus|relocat|reimburs|allowance|budget|revenue|funding|sign|referr|stipend|arr\b|mrr\b"
    r"|seed|series|raised|hcas|high cost|towards?|credit|deposit|rent\b|off\b)"
)
_CLAUSE_END = re.compile(r"[a-z]{3}[.!?] |[;•|]|\n\s*[-*]")


class Pay(NamedTuple):
    """An open end, as in "from £30,000", is None. `yearly` is in the same currency."""

    min: float | None
    max: float | None
    currency: str | None
    period: str | None
    yearly: float | None


def pay_of(document: Document) -> Pay | None:
    """A bare `price` is not pay: it may be a rent or the price of a sofa."""
    parts: dict[str, Any] = {}
    for name, part in _pay_fields(tuple(document)):
        _gather(part, document[name], parts)
    if parts and (quote := _stated(parts)):
        return _pay(quote, document)
    if quote := _in_title(text_field(document, "title")) or _in_text(opening_of(document)):
        return _pay(quote, document)
    return None


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name[:40].lower()))


@lru_cache(maxsize=256)
def _pay_fields(names: tuple[str, ...]) -> list[tuple[str, str]]:
    """The fields that speak of pay, each with the part that it gives."""
    fields = []
    for name in names:
        key = _key(name)
        rest = key.removeprefix("salary").removeprefix("pay")
        if _SALARY_FIELD.fullmatch(key):
            fields.append((name, "value"))
        elif rest in _PART_OF_KEY and (rest != key or key in _BARE_KEYS):
            fields.append((name, _PART_OF_KEY[rest]))
    return fields


def _gather(part: str, value: Any, parts: dict[str, Any]) -> None:
    if isinstance(value, list):
        if len(value) == 2 and all(type(member) in (int, float) for member in value):
            value = {"min": value[0], "max": value[1]}
        else:
            value = value[0] if value else None
    if isinstance(value, dict):
        for name, member in value.items():
            key = _key(name).removeprefix("salary")
            inner = part if key in ("id", "name", "code") and part != "value" else None
            if inner := inner or _PART_OF_KEY.get(key):
                # In {"min": {"amount": 5}} the amount is the minimum.
                _gather(part if inner == "value" else inner, member, parts)
    elif value not in (None, ""):
        parts.setdefault(part, value)


def _stated(parts: dict[str, Any]) -> Quote | None:
    whole, low, high = (_quote_of(parts.get(part)) for part in ("value", "low", "high"))
    quote = low or high or whole
    if not quote:
        return None
    if low or high:
        quote = quote._replace(
            low=low and (low.low or low.high), high=high and (high.high or high.low)
        )
    words = whole or quote
    currency = currency_named(str(parts.get("currency", ""))) or quote.currency or words.currency
    named = fold(str(parts.get("period", ""))[:40]).replace("_", " ")
    period = period_named(named) or quote.period or words.period
    return quote._replace(currency=currency, period=period)


def _quote_of(value: Any) -> Quote | None:
    if isinstance(value, str):
        return _in_salary(value[:_LONGEST_SALARY])
    if type(value) in (int, float) and 0 < value < 1e12:
        return Quote(value, value, None, None, 0, 0)
    return None


@lru_cache(maxsize=8192)
def _in_salary(salary: str) -> Quote | None:
    text = fold(plain_text(salary)).strip()
    if text.startswith("-") and text[1:2].isdigit():
        return None  # Feeds write -1 for "not stated".
    for quote in sorted(quotes_in(text), key=lambda quote: not quote.currency):
        # Among words, a small bare number is a grade or a count: "Band 5".
        bare = not quote.currency and not quote.period and quote.end - quote.start < len(text)
        if (quote.high or quote.low) and not (bare and _middle(quote) < 500):
            if _NOT_PAY_AFTER.match(text, quote.end) and text[quote.end :].lstrip()[:1].isalpha():
                continue
            return quote._replace(period=quote.period or _period_before(text[: quote.start]))
    return None


def _period_before(words: str) -> str | None:
    """The period of "Hourly rate: $20" or "月薪2万", but not of "40 hours a week, $50,000"."""
    found = re.search(
        r"hourly|daily|day rate|weekly|monthly|yearly|annual|per \w+\W*$|stunden(?=lohn)"
        r"|(?:monats|jahres)\w+|godzinow|miesieczn|mensu\w+|annuel|anual|\bral\b|[月年日]薪|时薪|[月時]給|年収",
        words[-40:],
    )
    return period_named(found[0]) if found else None


def _in_title(title: str) -> Quote | None:
    if not _has_sign(title) and (title.isascii() and "LPA" not in title):
        return None
    return _in_passage(fold(plain_text(title[:_LONGEST_SALARY])), is_title=True)


def _has_sign(text: str) -> bool:
    return "$" in text or "£" in text or "€" in text or "₹" in text


def _in_text(text: str) -> Quote | None:
    end = 0
    for at in sorted(_cues_in(text))[:_MOST_PASSAGES]:
        if at >= end:
            start = max(at - 90, 0)
            end = at + 50
            if quote := _in_passage(fold(plain_text(text[start : at + 130])), is_title=False):
                return quote
    return None


_DIGIT = re.compile(r"\d\d")


def _cues_in(text: str) -> Iterator[int]:
    """Where a currency's sign or a word for pay stands near a number."""
    cues = ("$", *_LABELS) if text.isascii() else (*_SIGNS, *_LABELS, *_FOREIGN_LABELS)
    for cue in cues:
        at = text.find(cue)
        for _ in range(_MOST_PASSAGES):
            if at < 0:
                break
            if len(cue) == 1 or _DIGIT.search(text, at, at + 50):
                yield at
            at = text.find(cue, at + 50)


def _in_passage(text: str, is_title: bool) -> Quote | None:
    """The first amount that is clearly marked as pay, and is of a likely size."""
    if not is_title and not _MARKED.search(text) and "k" not in text and "per " not in text:
        return None
    for quote in quotes_in(text):
        before = _CLAUSE_END.split(text[max(quote.start - 70, 0) : quote.start])[-1]
        marks = list(_MARKED.finditer(before))
        since_mark = before[max(marks[-1].start() - 14, 0) :] if marks else before[-40:]
        if _NOT_PAY.search(since_mark) or _NOT_PAY_AFTER.match(text, quote.end):
            continue
        quote = quote._replace(period=quote.period or _period_before(before))
        is_range = bool(quote.low and quote.high and quote.low < quote.high)
        if quote.currency:
            # Rents and perks come by the month or the year too, but few things by the hour.
            plain = quote.period == "hour" or (quote.period == "year" and _middle(quote) >= 15_000)
            in_thousands = (
                is_range and _middle(quote) >= 15_000 and "k" in text[quote.start : quote.end]
            )
            marked = marks or plain or in_thousands or (is_title and _middle(quote) >= 15_000)
            marked = marked or text.startswith((" salary", " base", " ote", " brutto"), quote.end)
        else:
            marked = bool(marks) and len(before) - marks[-1].end() < 16 and _middle(quote) > 2100
        if marked and _is_likely(quote):
            return quote
    return None


def _middle(quote: Quote) -> float:
    ends = [end for end in (quote.low, quote.high) if end]
    return sum(ends) / len(ends) if ends else 0


def _is_likely(quote: Quote) -> bool:
    currency = CURRENCIES.get(quote.currency or "")
    period = quote.period or _usual_period(_middle(quote), quote.currency)
    if period not in PER_YEAR:
        return not quote.currency or (quote.period is None and 1000 <= _middle(quote) < 15_000)
    dollars = _middle(quote) * PER_YEAR[period] / (currency.per_dollar if currency else 1)
    rich = quote.currency and (not currency or currency.per_dollar == 1)
    return (5000 if rich else 200) <= dollars <= (1_000_000 if quote.currency else math.inf)


def _usual_period(amount: float, code: str | None) -> str | None:
    """The period that an amount of this size must have, where only one is likely."""
    currency = CURRENCIES.get(code or "")
    dollars = amount / (currency.per_dollar if currency else 1)
    if code == "INR":
        return "year" if amount >= 150_000 else "month" if 3000 <= amount <= 80_000 else None
    if currency and currency.monthly:
        if 20 <= dollars < 15_000 and amount >= 1000:
            return "month"
        return (
            "year" if dollars >= 25_000 else "hour" if 2 <= dollars < 30 and amount < 300 else None
        )
    if dollars >= 15_000:
        return "year"
    if code in ("EUR", "CHF", "JPY", "KRW") and 1000 <= dollars < 10_000:
        return "month"
    return "hour" if code and 5 <= dollars < 100 else None


def _pay(quote: Quote, document: Document) -> Pay:
    currency = quote.currency
    if currency in SHARED_SIGNS:
        # Imported here, so that reading pay in a stated currency needs no gazetteer.
        from lookalike.facts.place import country_of, location_of

        meanings = SHARED_SIGNS[currency]
        currency = meanings.get(country_of(location_of(document)), meanings.get(None))
    low, high = quote.low or None, quote.high or None
    if low and high and low > high:
        low, high = high, low
    period = quote.period or _usual_period(_middle(quote), currency)
    if period not in PER_YEAR:
        return Pay(_tidy(low), _tidy(high), currency, None, None)
    yearly = round(_middle(quote) * PER_YEAR[period], 2)
    return Pay(_tidy(low), _tidy(high), currency, period, _tidy(yearly))


def _tidy(amount: float | None) -> float | None:
    return int(amount) if amount and amount == int(amount) else amount
