"""What a document asks or pays, with its unit: only amounts of one unit are ever averaged."""

from typing import NamedTuple

from lookalike.documents import Document
from lookalike.facts.pay import pay_of, stated_pay_of
from lookalike.facts.pay_fields import quote_in_fields

_MOST_PRICE = 1e15


class Unit(NamedTuple):
    kind: str  # "pay", which is always by the year, or "price"
    currency: str = ""
    period: str = ""

    def feature(self, category: str) -> str:
        """Such as pay:nursing:GBP."""
        return ":".join(filter(None, (self.kind, category, self.currency, self.period)))

    @property
    def phrase(self) -> str:
        """Such as "yearly pay in GBP"."""
        words = ["yearly pay" if self.kind == "pay" else "price"]
        words += [f"per {self.period}"] if self.period else []
        words += [f"in {self.currency}"] if self.currency else []
        return " ".join(words)


class Price(NamedTuple):
    amount: float
    unit: Unit


def price_of(document: Document) -> Price | None:
    """From the salary fields, else from `price`, else from the text."""
    price = min(document.get("price") or 0, _MOST_PRICE)
    pay = stated_pay_of(document) if price > 0 else pay_of(document)
    if pay and pay.yearly:
        return Price(pay.yearly, Unit("pay", pay.currency or ""))
    if price <= 0:
        return None
    # Fields such as `currency` and `salary_period` give a price its unit, as they would a salary.
    quote = quote_in_fields(document | {"salary": 1})
    currency, period = (quote.currency, quote.period) if quote else (None, None)
    return Price(price, Unit("price", currency or "", period or ""))
