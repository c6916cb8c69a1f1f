"""Pasted text, such as an ad or a CV, with the fields that its facts are read from."""

import re
from collections.abc import Iterator

from lookalike.documents import Document
from lookalike.facts.gazetteer import Kind
from lookalike.facts.mentions import mentions_in
from lookalike.facts.ranks import levels_in
from lookalike.facts.remote import is_remote
from lookalike.facts.words import SEARCHED_CHARACTERS
from lookalike.text.markup import plain_text

_LONGEST_TITLE = 120
_HEADING_LINES = 3
_TOWN = 10_000
_CITY = 75_000

_LABELS = {
    "title": "job title|title|position|role|poste|puesto|stanowisko",
    "location": "(?:job |work )?locations?|city|based in|address|standort|arbeitsort|wohnort|ort"
    "|lieu(?: de travail)?|localisation|ubicaci[oó]n|sede|locatie|lokalizacja|miejsce pracy|город"
    "|工作地点|地点",
    "salary": "salary(?: range)?|pay|gehalt|salaire|salario|wynagrodzenie|зарплата|薪资",
    "level": "level|seniority(?: level)?",
}
_LABELLED = {
    field: re.compile(
        rf"(?:^|[.|] )[ \t*#•-]{{0,6}}(?:{labels})[ *]{{0,3}}[:：][\s*]{{0,6}}([^\n|]{{1,200}})",
        re.IGNORECASE | re.MULTILINE,
    )
    for field, labels in _LABELS.items()
}
_SENTENCE_END = re.compile(r"(?<=\w{3})(?<![sSjJ]nr)[.!?](?:\s|$)|。")
_BEFORE_PLACE = re.compile(r"\b(?:in|near|around|à|en|em|w|we|bei|te|в) ", re.IGNORECASE)
_BEFORE_SUBJECT = re.compile(r"(?:experience|degree|skill|interest|special|fluent)\w* $", re.I)
_LIVES_IN = re.compile(r"\b(?:based|located|live|living|office) in ([^\n;]{2,60})", re.IGNORECASE)
_HEADING_PART = re.compile(r"[|•·()]| [-–—] ")


def document_of_text(text: str) -> Document:
    """The text with a `title` and, where it states them, the fields of its facts."""
    opening = plain_text(text[:SEARCHED_CHARACTERS])
    lines = [line.strip() for line in opening.splitlines() if line.strip()][:_HEADING_LINES]
    document: Document = {"text": text}
    if lines:
        document["title"] = _SENTENCE_END.split(lines[0], maxsplit=1)[0][:_LONGEST_TITLE]
    for field, pattern in _LABELLED.items():
        if found := pattern.search(opening):
            document[field] = _SENTENCE_END.split(found[1], maxsplit=1)[0].strip()
    if "location" not in document:
        places = (text for text, least in _possible_places(lines, opening) if _is_town(text, least))
        if location := next(places, None):
            document["location"] = location
    # A CV opens with a name, and its title follows.
    short = [line for line in lines[1:] if len(line) < _LONGEST_TITLE / 2 and line[-1] != "."]
    if ranked := next(filter(levels_in, [document.get("title", ""), *short]), None):
        document.setdefault("level", ranked)
    if (remote := is_remote(document)) is not None:
        document["remote"] = remote
    return document


def _possible_places(lines: list[str], opening: str) -> Iterator[tuple[str, int]]:
    """Words that may be a place, with how large a town must be for that to be believed."""
    heading = lines[0][: 2 * _LONGEST_TITLE] if lines else ""
    for word in _BEFORE_PLACE.finditer(heading):
        if not _BEFORE_SUBJECT.search(heading, 0, word.start()):
            for name in _names_at(heading[word.end() :], any_case=heading.islower()):
                yield name, _TOWN
    for number, line in enumerate(lines):
        if len(line) <= _LONGEST_TITLE:
            parts = _HEADING_PART.split(line)
            # The first part of the first line is the title: "Reading teacher".
            for part in (*parts[number == 0 :], parts[0].partition(", ")[2]):
                yield part, _CITY
    for found in list(_LIVES_IN.finditer(opening))[:3]:
        for name in _names_at(found[1], any_case=False):
            yield name, _TOWN


def _names_at(text: str, any_case: bool) -> Iterator[str]:
    """The first words of the text, from the most to the fewest."""
    words = _SENTENCE_END.split(text, maxsplit=1)[0].split()[:5]
    for count in range(len(words), 0, -1):
        if any_case or not (words[0].islower() or words[count - 1].islower()):
            yield " ".join(words[:count]).rstrip(",")


def _is_town(text: str, least_population: int) -> bool:
    """Whether the text opens with a known town, as "Leeds" does and "Python" does not."""
    mentions = mentions_in(text.strip()[:_LONGEST_TITLE])
    if not mentions or not all(mention.plain for mention in mentions):
        return False
    towns = [entry for entry in mentions[0].entries if entry.kind == Kind.TOWN]
    known = any(town.population >= least_population * (10 if town.alias else 1) for town in towns)
    return known or (bool(towns) and mentions[0].qualified)
