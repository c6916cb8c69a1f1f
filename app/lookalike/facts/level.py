"""How senior the post is, from the ad's own field, its title or else its text."""

import re
from functools import lru_cache

from lookalike.documents import Document
from lookalike.facts.ranks import levels_in
from lookalike.facts.words import fold, opening_of, text_field

LEVELS = ("intern", "junior", "mid", "senior", "lead", "executive")

_LONGEST_TITLE = 300

_INTRODUCTION = 500  # An ad says whom it seeks within so many characters.

# Each pattern is tried only around the words that a plain search has found.
_LEVEL_WORD = re.compile(r"vel[ :]")
_STATED_LEVEL = re.compile(
    r"(?:seniority|career|experience|job|position) level\W{1,4}(entry.level|mid.senior|\w+)"
    r"|(?:this is an?|this|as an?) (\w+.level) (?:position|role|job|post|opportunity)"
)
_SOUGHT = re.compile(
    r"(?:(?:re|is) looking for|seeking|hiring) an? (?:\w+ )?((?:junior|senior|intern)\b.{,16})"
    r"|this is an? (?:\w+ )?(internship|(?:junior|senior) (?:role|position))"
)
_YEARS = re.compile(
    r"(?:(?:at least|minimum(?: of)?|have|requires?) (?=\d)|(?=\d\d?(?:\+| ?[-–] ?\d)))"
    r"(?<![\d.-])(?P<least>\d\d?)(?:\+| ?[-–] ?(?P<most>\d\d?))? years"
    r"(?:['’]| of)? (?:[\w-]+ ){0,3}experience"
)
_FEW_OR_MANY = re.compile(r"[6-9]|\d\d|0 ?[-–]")
_BOAST = re.compile(
    r"\b(?:we|our|company|firm|founders?|team|has)\b(?!.*(?:you|look|seek))[^.\n]*$"
)


def level_of(document: Document) -> str | None:
    own = document.get("level")
    if isinstance(own, str) and (level := _named_level(own[:_LONGEST_TITLE])):
        return level
    if levels := levels_in(text_field(document, "title")[:_LONGEST_TITLE]):
        return _one_of(levels)
    text = opening_of(document)
    return _stated_in(text) or _sought_in(text[:_INTRODUCTION]) or _by_experience(text)


@lru_cache(maxsize=256)
def _named_level(name: str) -> str | None:
    name = fold(name).strip()
    if name in LEVELS:
        return name
    return "junior" if name == "entry" else _one_of(levels_in(name))


def _one_of(levels: list[str]) -> str | None:
    """Of "Senior Director" the higher; of "Junior or Senior", which is open to both, neither."""
    if len(levels) < 2:
        return levels[0] if levels else None
    lowest, *_, highest = sorted(map(LEVELS.index, levels))
    if lowest >= LEVELS.index("senior"):
        return LEVELS[highest]
    return LEVELS[lowest] if highest - lowest <= 1 else None


def _level_around(text: str, at: int, pattern: re.Pattern[str]) -> str | None:
    found = pattern.search(text[max(at - 40, 0) : at + 40].lower())
    return _one_of(levels_in(found[found.lastindex or 0])) if found else None


def _stated_in(text: str) -> str | None:
    found = _LEVEL_WORD.search(text)
    return _level_around(text, found.start(), _STATED_LEVEL) if found else None


def _sought_in(introduction: str) -> str | None:
    for cue in ("nior ", " intern"):
        if (at := introduction.find(cue)) >= 0 and (
            level := _level_around(introduction, at, _SOUGHT)
        ):
            return level
    return None


def _by_experience(text: str) -> str | None:
    """Only the two ends are clear: three years make a senior in one trade and not in another."""
    at = text.find(" years")
    if at < 0 or not _FEW_OR_MANY.search(text, max(at - 5, 0), at):
        return None
    around = text[max(at - 60, 0) : at + 60].lower()
    found = _YEARS.search(around)
    if not found or _BOAST.search(around, 0, found.start()):
        return None
    if 6 <= int(found["least"]) <= 15:
        return "senior"
    return "junior" if found["least"] == "0" and int(found["most"] or 9) <= 2 else None
