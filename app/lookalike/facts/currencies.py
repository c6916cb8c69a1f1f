"""Currencies: their signs, and what size of pay is usual in each."""

from typing import NamedTuple

from lookalike.facts.words import fold


class Currency(NamedTuple):
    per_dollar: float  # A rough size, to tell likely pay from unlikely. Nothing is converted.
    monthly: bool  # Ads that name no period mean a month.
    signs: str = ""


CURRENCIES = {
    "USD": Currency(1, False, "us$ u$s"),
    "EUR": Currency(1, False, "€ euro euros"),
    "GBP": Currency(1, False, "£"),
    "CHF": Currency(1, False),
    "CAD": Currency(1, False, "c$ ca$ cad$ can$ cdn"),
    "AUD": Currency(1, False, "a$ au$ aud$"),
    "NZD": Currency(1, False, "nz$"),
    "INR": Currency(80, False, "₹ rs rs. rupees"),
    "JPY": Currency(130, False, "円"),
    "KRW": Currency(1300, False, "₩ 원"),
    "NOK": Currency(10, False),
    "SEK": Currency(10, True),
    "DKK": Currency(7, True),
    "SGD": Currency(1, True, "s$ sg$"),
    "HKD": Currency(8, True, "hk$"),
    "TWD": Currency(30, True, "nt$"),
    "CNY": Currency(7, True, "元 rmb"),
    "PLN": Currency(4, True, "zl zlotych"),
    "CZK": Currency(23, True, "kc"),
    "HUF": Currency(350, True),
    "RON": Currency(5, True, "lei"),
    "BGN": Currency(2, True, "лв"),
    "RUB": Currency(80, True, "₽ руб руб. рублеи rur"),
    "UAH": Currency(40, True, "₴ грн"),
    "KZT": Currency(450, True, "₸"),
    "BYN": Currency(3, True, "byr"),
    "TRY": Currency(30, True, "₺ tl"),
    "ILS": Currency(4, True, "₪"),
    "AED": Currency(4, True),
    "SAR": Currency(4, True),
    "QAR": Currency(4, True),
    "EGP": Currency(40, True),
    "ZAR": Currency(18, True),
    "NGN": Currency(800, True, "₦"),
    "KES": Currency(130, True, "ksh"),
    "ETB": Currency(100, True, "birr ብር"),
    "BRL": Currency(5, True, "r$"),
    "MXN": Currency(18, True, "mx$"),
    "ARS": Currency(800, True),
    "CLP": Currency(900, True),
    "COP": Currency(4000, True),
    "PHP": Currency(55, True, "₱"),
    "MYR": Currency(4, True, "rm"),
    "IDR": Currency(15_000, True, "rp"),
    "THB": Currency(35, True, "฿"),
    "VND": Currency(24_000, True, "₫"),
    "PKR": Currency(280, True),
}
CURRENCY_OF_SIGN = {
    sign: code
    for code, currency in CURRENCIES.items()
    for sign in (code.lower(), *currency.signs.split())
}
# What a shared sign means in each country, and anywhere else.
SHARED_SIGNS: dict[str, dict[str | None, str]] = {
    "$": {
        None: "USD", "CA": "CAD", "AU": "AUD", "NZ": "NZD", "SG": "SGD", "HK": "HKD", "TW": "TWD",
        "MX": "MXN", "AR": "ARS", "CL": "CLP", "CO": "COP",
    },
    "¥": {"CN": "CNY", "JP": "JPY"},
    "kr": {"SE": "SEK", "NO": "NOK", "DK": "DKK"},
}  # fmt: skip

# An ISO currency code starts with its country's.
_CURRENCY_OF_COUNTRY: dict[str | None, str] = {code[:2]: code for code in CURRENCIES}
_LIKE_A_DOLLAR = CURRENCIES["USD"]


def currency_named(name: str) -> str | None:
    sign = fold(name[:20]).strip()
    if sign in SHARED_SIGNS:
        return sign
    is_code = len(sign) == 3 and sign.isascii() and sign.isalpha()
    return CURRENCY_OF_SIGN.get(sign, sign.upper() if is_code else None)


def currency_of_country(country: str | None) -> str | None:
    return _CURRENCY_OF_COUNTRY.get(country)


def usual_period(amount: float, code: str | None) -> str | None:
    """The period that pay of this size must have, where only one is likely."""
    currency = CURRENCIES.get(code or "", _LIKE_A_DOLLAR)
    dollars = amount / currency.per_dollar
    if code == "INR":
        if amount >= 150_000:
            return "year"
        return "month" if 3000 <= amount <= 80_000 else None
    if dollars >= (25_000 if currency.monthly else 15_000):
        return "year"
    if currency.monthly:
        if 20 <= dollars < 15_000 and amount >= 1000:
            return "month"
        return "hour" if 2 <= dollars < 30 and amount < 300 else None
    if code in ("EUR", "CHF", "JPY", "KRW") and 1000 <= dollars < 10_000:
        return "month"
    return "hour" if code and 5 <= dollars < 100 else None


def is_likely(yearly: float | None, code: str | None) -> bool:
    """Whether a sum that was found among words could be a year's pay."""
    per_dollar = CURRENCIES.get(code or "", _LIKE_A_DOLLAR).per_dollar
    least = 5000 if per_dollar == 1 else 200
    return yearly is not None and least <= yearly / per_dollar <= 1_000_000
