"""Sums of money, their ranges and their periods, as people write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lookalike.facts.currencies import CURRENCY_OF_SIGN, SHARED_SIGNS, currency_named

PER_YEAR = {"hour": 2080, "day": 260, "week": 52, "month": 12, "year": 1}


_SCALES = {"k": 1e3, "tys": 1e3, "тыс": 1e3, "千": 1e3, "万": 1e4, "萬": 1e4}
_SCALES |= dict.fromkeys(("m", "mn", "mil", "million", "mln", "juta"), 1e6)
_SCALES |= dict.fromkeys(("b", "bn", "billion", "trillion"), 1e9)
_INDIAN_SCALES = dict.fromkeys(("l", "lpa", "lac", "lacs", "lakh", "lakhs"), 1e5)
_INDIAN_SCALES |= dict.fromkeys(("cr", "crore", "crores"), 1e7)
_SCALES |= _INDIAN_SCALES

_PERIODS = {
    "hour": r"""hour hourly hrs? h ph p/h stunden?\w* std heure horaire hora ora uur godz\w* час
        timme""",
    "day": r"day daily pd p/d diem tag jour dia giorno dag dzien\w* день",
    "week": r"week weekly wk pw p/w woche semaine semana settimana tydzien tygodniowo неделю",
    "month": r"""month monthly mo mth pm p\.m pcm p/m monat\w* mois mensuel\w* mes mensual\w* mensal
        mese mensil\w+ maand\w* mies\w* mc m-c man manad\w* mnd мес\w*""",
    "year": r"""year yearly yr y annum annual\w* pa p\.a p/a lpa jahr\w* an annee annuel\w* ano
        anual\w* anno annu[io] ral jaar\w* rok rocznie год""",
}
_HAN_PERIODS = {
    "hour": "小时|时薪|時給",
    "day": "天|日",
    "week": "周",
    "month": "月|·1[2-8]薪",
    "year": "年",
}
_PERIOD = "|".join(
    rf"(?P<{period}>(?<![a-z])(?:{'|'.join(words.split())})(?![a-z])|{_HAN_PERIODS[period]}"
    rf"|(?:(?<=/)|(?<=per )){period})"  # Stripped markup leaves "/yearExperience".
    for period, words in _PERIODS.items()
)
_ANY_PERIOD = re.compile(_PERIOD)
# Only words such as "gross per" may lie between an amount and its period.
_PERIOD_AFTER = re.compile(
    r"(?:[ /,(+*.'’-]|\b(?:per|an?(?= [hdwmy])|a la|pro|par|por|al|all|na|za|в|each|gross|net"
    r"|brut\w*|nett?o|lordi|base|salary|ote|doe|fte|ctc)\b|每){0,10}"
    rf"(?:{_PERIOD})(?! ?:)"
)
# "Hourly rate: $20" and "月薪2万" name their period, and "40 hours a week, $50,000" does not.
_PERIOD_BEFORE = re.compile(
    r"(?:(?:hourly|daily|weekly|monthly|yearly|annual)(?= (?:\w+ )?(?:sal|rate|pay|wage|comp|:))"
    r"|day(?= rate)|stunden(?=lohn)|(?:monats|jahres)\w+|godzinow|miesieczn|mensu\w+|annuel|anual"
    r"|\bral\b|[月年日]薪|时薪|[月時]給|年収|hourly|(?:hour|month|year|annum)(?=\)?:))(?=\D*$)"
)
_ODD_PERIOD = re.compile(
    r"\W{0,3}(?:bi.?weekly|fortnightly|semi.?monthly|(?:(?<=/)|(?:per|an?|each|every)\W)(?:fortnight"
    r"|two weeks|session|shift|visit|mile|lesson|project|article|word|class|quarter|semester|sale"
    r"|piece|night))"
)


def _one_of(signs: list[str]) -> str:
    return "|".join(map(re.escape, sorted(signs, key=len, reverse=True)))


_SIGN = _one_of([*CURRENCY_OF_SIGN, *SHARED_SIGNS])
_NUMBER = (
    r"\d{1,3}(?:(?:,\d\d)*(?:, ?\d{3})+|(?:[. '’]\d{3})+)(?!\d)(?:[.,]\d\d?(?!\d))?"
    r"|\d{1,10}(?!\d)(?:[.,]\d\d?(?!\d)|\.\d{4,16}| 00(?!\d))?"
)
_AMOUNT = re.compile(
    rf"(?P<number>{_NUMBER})(?:[,.]-(?! ?\d)|/-)?"
    rf"(?: ?(?P<scale>{_one_of(list(_SCALES))})(?:(?![a-zа-я])\.?|(?=eur|usd|gbp|chf|pln)))?"
    rf"(?: ?(?P<after>{_SIGN})(?![a-zа-я])(?!(?<=[$£€₹])\d))?"
)
_SIGN_BEFORE = re.compile(rf"(?:(?<![a-z])|(?=[$£€₹]))({_SIGN}) ?\$? ?$")
_RANGE = re.compile(
    r"(?: \(min\w*\))?\s{0,3}"
    r"(?:[-–—~至到〜]{1,2}|(?:up |rising )?to|and|bis|do|al?|tot|e[nt]?|y|und|och|og|до"
    r"|(?<=\d{5} )(?=\d{5})"
    r"|\W{0,3}(?:\w+ ){0,2}max\w*(?: \w+)?[ :-]{1,3})"
    rf" {{0,3}}(?:(?P<sign>{_SIGN})[ $]?)?(?=\d)"
)
_UP_TO = re.compile(r"(?:up ?to|max\w*|under|bis(?: zu)?|\bdo|hasta|jusqu.a|fino a|до)\W{0,3}$")
_FROM = re.compile(
    r"\b(?:from|min\w*|starting(?: at| from)?|at least"
    r"|ab|od|desde|partir de|partire da|vanaf|от)\W{0,3}$"
)
_NOT_MONEY = re.compile(
    r" ?(?:%|(?:st|nd|rd|th)\b|\+? ?(?:years|yrs|months|weeks|days|hours)\b|薪)"
)
_DIGIT = re.compile("[0-9]+")
_DECIMALS = re.compile(r"(?:[.,](\d\d?|\d{4,})| 00)$")


class Quote(NamedTuple):
    """An amount or a range, and where in the text it stands. An open end is None."""

    low: float | None
    high: float | None
    currency: str | None  # An ISO code, or one of SHARED_SIGNS.
    period: str | None  # One of PER_YEAR, or "other".
    start: int
    end: int

    @property
    def middle(self) -> float:
        if self.low and self.high:
            return (self.low + self.high) / 2
        return self.low or self.high or 0


def period_named(text: str) -> str | None:
    """The period in folded words such as "per-year-salary" or "hourly rate"."""
    if _ODD_PERIOD.match(text):
        return "other"
    found = _ANY_PERIOD.search(text)
    return found.lastgroup if found else None


def quotes_in(text: str, start: int, end: int) -> Iterator[Quote]:
    """Every amount and range that begins within a stretch of folded text."""
    while digit := _DIGIT.search(text, start, end):
        first = _AMOUNT.match(text, digit.start())
        start = digit.end()
        if first:
            quote = _quote_from(text, first)
            start = quote.end
            is_pension_plan = first["number"] in ("401", "403")
            if quote.currency or not (is_pension_plan or _NOT_MONEY.match(text, start)):
                yield quote


def _quote_from(text: str, first: re.Match[str]) -> Quote:
    before = _SIGN_BEFORE.search(text, max(first.start() - 8, 0), first.start())
    start = before.start() if before else first.start()
    period = _PERIOD_AFTER.match(text, first.end())
    # A range may state its period twice: "£9/hr - £11/hr".
    link = _RANGE.match(text, first.end()) or (period and _RANGE.match(text, period.end()))
    second = link and _AMOUNT.match(text, link.end())
    low, high = _range_of(first, second or first)
    is_too_wide = high > 12 * low > 0 and not (link and link["sign"])
    if not second or high < low or is_too_wide or _is_count(text, link, second):
        second = first
        low, high = _range_of(first, first)
    end = second.end()
    if second is not first:
        period = _PERIOD_AFTER.match(text, end) or period

    signs = [second["after"], first["after"], before and before[1]]
    currencies = [currency_named(sign) for sign in signs if sign]
    if second["scale"] in _INDIAN_SCALES:
        currencies.append("INR")
    # In "$90,000 CAD" the code explains the sign.
    currency = min(currencies, key=lambda name: name in SHARED_SIGNS, default=None)
    named = period.lastgroup if period else _period_around(text, start, end)
    quote = Quote(low, high, currency, "year" if second["scale"] == "lpa" else named, start, end)
    if second is first:
        if _UP_TO.search(text, max(start - 12, 0), start):
            return quote._replace(low=None)
        if _FROM.search(text, max(start - 16, 0), start) or text.startswith(("+", "以上"), end):
            return quote._replace(high=None)
    return quote


def _is_count(text: str, link: re.Match[str] | None, amount: re.Match[str]) -> bool:
    """As the second number of "$20 - 40 hours a week" is."""
    has_sign = (link and link["sign"]) or amount["after"]
    return not has_sign and bool(_NOT_MONEY.match(text, amount.end()))


def _period_around(text: str, start: int, end: int) -> str | None:
    if _ODD_PERIOD.match(text, end):
        return "other"
    before = _PERIOD_BEFORE.search(text, max(start - 40, 0), start)
    return period_named(before[0]) if before else None


def _range_of(first: re.Match[str], second: re.Match[str]) -> tuple[float, float]:
    """In "110-140k" and "50-60,000" the second amount's thousands hold for both."""
    low = _number(first["number"]) * _SCALES.get(first["scale"], 1)
    high = _number(second["number"]) * _SCALES.get(second["scale"], 1)
    if not first["scale"]:
        scale = _SCALES.get(second["scale"], 1000)
        if high / 12 <= low * scale <= high:
            low *= scale
    elif not second["scale"] and high < low <= high * _SCALES[first["scale"]] <= 3 * low:
        high *= _SCALES[first["scale"]]
    return round(low, 2), round(high, 2)


def _number(written: str) -> float:
    """A mark groups thousands if three digits follow it, and else begins the decimals."""
    decimals = _DECIMALS.search(written)
    whole = written[: decimals.start()] if decimals else written
    fraction = decimals[1] or "0" if decimals else "0"
    return float(f"{''.join(filter(str.isdigit, whole))}.{fraction}")
