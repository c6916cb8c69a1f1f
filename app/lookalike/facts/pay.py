"""What the post pays, from the ad's salary fields, its title or else its text."""

from typing import NamedTuple

from lookalike.documents import Document
from lookalike.facts.currencies import SHARED_SIGNS, currency_of_country, is_likely, usual_period
from lookalike.facts.location import location_of
from lookalike.facts.money import PER_YEAR, Quote
from lookalike.facts.pay_fields import quote_in_fields
from lookalike.facts.pay_text import quotes_marked_as_pay
from lookalike.facts.place import country_of


class Pay(NamedTuple):
    """An open end, as in "from £30,000", is None. `yearly` is in the same currency."""

    min: float | None
    max: float | None
    currency: str | None
    period: str | None
    yearly: float | None


def pay_of(document: Document) -> Pay | None:
    if pay := stated_pay_of(document):
        return pay
    for quote in quotes_marked_as_pay(document):
        pay = _pay(quote, document)
        if is_likely(pay.yearly, pay.currency or _local_currency(document)):
            return pay
    return None


def stated_pay_of(document: Document) -> Pay | None:
    """From the salary fields alone. A bare `price` is not one: it may be a rent or a sofa's."""
    quote = quote_in_fields(document)
    return _pay(quote, document) if quote else None


def _pay(quote: Quote, document: Document) -> Pay:
    currency = quote.currency
    if currency in SHARED_SIGNS:
        meanings = SHARED_SIGNS[currency]
        currency = meanings.get(country_of(location_of(document)), meanings.get(None))
    low, high = _tidy(quote.low), _tidy(quote.high)
    if low and high and low > high:
        low, high = high, low
    period = quote.period
    if not period and (currency or not quote.currency):  # Nothing is usual in an unknown "kr".
        period = usual_period(quote.middle, currency or _local_currency(document))
    if period not in PER_YEAR:
        return Pay(low, high, currency, None, None)
    return Pay(low, high, currency, period, _tidy(round(quote.middle * PER_YEAR[period], 2)))


def _local_currency(document: Document) -> str | None:
    """It tells what size of amount to expect. It is too unsure to be given as a fact."""
    return currency_of_country(country_of(location_of(document)))


def _tidy(amount: float | None) -> float | None:
    if not amount:
        return None
    return int(amount) if amount == int(amount) else amount
