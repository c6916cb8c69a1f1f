"""Numbers as people write them: 65000, £65,000, 1.234,50 €, 1 200, 1,44,200, 65k."""

import re
import unicodedata

from lookalike.documents import to_number
from lookalike.sources.options import Decimal

_CURRENCY = (
    r"(?:[A-Z]{0,2}[$£€¥₹₽₩₺₪₫₱₦₴฿]|USD|EUR|GBP|CHF|CAD|AUD|NZD|INR|JPY|CNY|PLN|SEK|NOK|DKK|CZK"
    r"|HUF|BRL|MXN|ZAR|SGD|HKD|AED|RUB|zł|Kč|kr\.?|Rs\.?|元|円)"
)
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{_CURRENCY})? ?(?P<inner_sign>-?)"
    rf"(?P<digits>[0-9.,](?:[0-9.,' ]*[0-9])?)(?:[.,]-)?(?P<thousand>k)? ?(?P<after>{_CURRENCY})?",
    re.IGNORECASE,
)
_WRITTEN_WITH: dict[Decimal, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}([,' ]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d+)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}([.' ]\d{3})+)(,\d+)?"),
}
_TO_PLAIN = {"point": str.maketrans("", "", ",' "), "comma": str.maketrans(",", ".", ".' ")}


def tidy_number(number: float) -> float:
    """12.0 and 12 are the same value, and so must give the same document."""
    is_whole = isinstance(number, float) and number.is_integer() and abs(number) < 2**53
    return int(number) if is_whole else number


def number_readings(text: str) -> dict[Decimal, float]:
    """The value under each decimal mark that fits: none if it is no number, and two for 1.234."""
    if len(text) > 40 or "²" in text:  # normalising would make 5² into 52
        return {}
    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("−", "-")
    match = _AMOUNT.fullmatch(text)
    if not match:
        number = to_number(text)  # 6.5E+04
        return {} if number is None else dict.fromkeys(_WRITTEN_WITH, tidy_number(number))

    digits = match["digits"]
    sign = "-" if "-" in (match["sign"], match["inner_sign"]) else ""
    exponent = "e3" if match["thousand"] else ""
    readings = {
        mark: tidy_number(float(f"{sign}{digits.translate(_TO_PLAIN[mark])}{exponent}"))
        for mark, pattern in _WRITTEN_WITH.items()
        if pattern.fullmatch(digits)
    }
    if len(set(readings.values())) > 1 and (match["before"] or match["after"]):
        # Money is not written with three decimals: £65,000 and 65.000 € are both thousands.
        mark = max(readings, key=lambda mark: abs(readings[mark]))
        return {mark: readings[mark]}
    return readings
