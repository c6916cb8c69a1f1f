"""Pay in an ad's title or text, where most sums of money are something else."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lookalike.documents import Document
from lookalike.facts.money import Quote, quotes_in
from lookalike.facts.words import fold, opening_of, text_field
from lookalike.text.markup import plain_text

_LONGEST_TITLE = 300
_MOST_PASSAGES = 6
_PASSAGE = 50  # characters after a cue that need no passage of their own
_YEARLY_SIZE = 15_000

# Plain searches for these find the few passages that are worth a pattern's time.
_ASCII_CUES = ("$", "alary")
_CUES = (*_ASCII_CUES, "£", "€", "₹", "₽", "薪")
# These are sought only where a search for one letter, which is far quicker, suggests them.
_RARE_CUES = {"ł": ("zł", "PLN"), "б": ("руб",), "ü": ("CHF", "EUR")}
_TWO_DIGITS = re.compile(r"\d\d")
_VAST = re.compile(r"[$£€] ?[\d.,]+\+? ?(?:[mb]|tr)(?:\b|m|n|illion|il\b)", re.IGNORECASE)
_FIRST_NUMBER = re.compile(r"(?<![\d.,])(?<!\d )\d")

_PAY_WORD = re.compile(
    r"salar|compensation|remunera|pay:|gehalt|vergutung|lohn|salair|sueldo|retribu|wynagrodzeni"
    r"|stawk|zarobk|pensj|зарплат|оклад|薪|工资|給"
    r"|\b(?:wages?|pay|paying|pays|stipend|stipendio|ctc|ote|earn|ral|band \d)\b"
    r"|(?:hourly|daily|day|hiring) rate"
)
_PERKS = (
    r"bonus|relocat|reimburs|allowance|budget|revenue|funding|raised|\breferr|sign(?:ing|[- ]on)"
    r"|voucher|credit|deposit|\brent(?:al)?\b|lease|deduct|premi[ae]"
)
_PERK_BEFORE = re.compile(
    rf"{_PERKS}|\bfees?\b|401|\bsav(?:e|ing)|tuition|insurance|dodat|differential|supplement|cost"
    r"|increase|additional|extra\b|discount|match|worth|incentive|stubs|pays? for"
    r"|补|礼金|奖|带薪"
    r"|(?:learning|education|wellness|office|travel|development|gym|equipment|phone) stipend"
)
_PERK_AFTER = re.compile(
    r" ?(?:(?:in|of|for|per|an?|annual|year|monthly|month|yr)\W){0,2}"
    r"(?:(?!plus|and|with|inc|base|salary|doe)\w+ )?"
    rf"(?:{_PERKS}|stipend|arr\b|mrr\b|seed|series|hcas|applica|fees?\b|high cost|towards?|off\b)"
)
_CLAUSE_END = re.compile(r"[a-z]{3}[.!?] |[;•|]|\n\s*[-*] ?[a-z]")


def quotes_marked_as_pay(document: Document) -> Iterator[Quote]:
    title = text_field(document, "title")[:_LONGEST_TITLE]
    if "$" in title or "LPA" in title or (not title.isascii() and _TWO_DIGITS.search(title)):
        yield from _marked_in(fold(plain_text(title)), 0, _LONGEST_TITLE, is_title=True)
    text = opening_of(document)
    end = 0
    for at in _cues_in(text):
        if at >= end:
            end = at + _PASSAGE
            yield from _in_passage(text[max(at - 90, 0) : at], text[at : at + 130])


@lru_cache(maxsize=4096)
def _in_passage(before: str, after: str) -> tuple[Quote, ...]:
    """An employer's ads often share the passage. Only the sums near its cue are read."""
    before, after = fold(plain_text(before)), fold(plain_text(after))
    first = _FIRST_NUMBER.search(before, max(len(before) - 24, 0))
    start = first.start() if first else len(before)
    return tuple(_marked_in(before + after, start, len(before) + 70, is_title=False))


def _cues_in(text: str) -> list[int]:
    """Where a currency's sign or a word for pay stands near a number."""
    found = []
    cues: tuple[str, ...] = _ASCII_CUES
    if not text.isascii():
        cues = _CUES
        for letter, more in _RARE_CUES.items():
            if letter in text:
                cues += more
    for cue in cues:
        at = text.find(cue)
        tries = 2 * _MOST_PASSAGES
        while at >= 0 and tries:
            if _TWO_DIGITS.search(text, max(at - 8, 0), at + 40) and not _VAST.match(text, at):
                found.append(at)
                at += _PASSAGE
            at = text.find(cue, at + 1)
            tries -= 1
    return sorted(found)[:_MOST_PASSAGES] if found else found


def _marked_in(text: str, start: int, end: int, is_title: bool) -> Iterator[Quote]:
    for quote in quotes_in(text, start, end):
        if (quote.currency or quote.middle > 2100) and _is_marked(text, quote, is_title):
            yield quote


def _is_marked(text: str, quote: Quote, is_title: bool) -> bool:
    before = _CLAUSE_END.split(text[max(quote.start - 70, 0) : quote.start])[-1]
    words = list(_PAY_WORD.finditer(before))
    clause = before[max(words[-1].start() - 14, 0) :] if words else before[-40:]
    if _PERK_BEFORE.search(clause) or _PERK_AFTER.match(text, quote.end):
        return False
    if not quote.currency:
        return bool(words) and len(before) - words[-1].end() < 16
    if words or text.startswith((" salary", " base", " ote", " brutto"), quote.end):
        return True
    # Rents and perks come by the month or the year too, but few things by the hour.
    if quote.period == "hour":
        return True
    in_thousands = quote.low != quote.high and "k" in text[quote.start : quote.end]
    is_range = bool(in_thousands and quote.low and quote.high)
    return quote.middle >= _YEARLY_SIZE and (quote.period == "year" or is_range or is_title)
