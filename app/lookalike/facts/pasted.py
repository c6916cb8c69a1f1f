"""Pasted text, such as an ad or a CV, with the fields that its facts are read from."""

import re
from collections.abc import Iterator

from lookalike.documents import Document
from lookalike.facts.gazetteer import Kind
from lookalike.facts.mentions import mentions_in
from lookalike.facts.words import SEARCHED_CHARACTERS
from lookalike.text.markup import plain_text

_LONGEST_TITLE = 120
_HEADING_LINES = 4
_KNOWN_TOWN = 20_000

_LABELS = {
    "title": "job title|title|position|role|poste|puesto|stanowisko",
    "location": "(?:job |work )?locations?|city|based in|address|standort|arbeitsort|wohnort|ort"
    "|lieu(?: de travail)?|localisation|ubicaci[oó]n|sede|locatie|lokalizacja|miejsce pracy|город"
    "|工作地点|地点",
    "salary": "salary(?: range)?|pay|compensation|gehalt|salaire|salario|wynagrodzenie|зарплата|薪资",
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
_LIVES_IN = re.compile(r"\b(?:based|located|live|living|office) in ([^\n;]{2,60})", re.IGNORECASE)
_HEADING_PART = re.compile(r"[|•·()]| [-–—] ")


def document_of_text(text: str) -> Document:
    """The text with a `title` and, where it states them, a `location`, `salary` and `level`."""
    opening = plain_text(text[:SEARCHED_CHARACTERS])
    lines = [line.strip() for line in opening.splitlines() if line.strip()][:_HEADING_LINES]
    document: Document = {"text": text}
    if lines:
        document["title"] = _SENTENCE_END.split(lines[0], maxsplit=1)[0][:_LONGEST_TITLE]
    for field, pattern in _LABELLED.items():
        if found := pattern.search(opening):
            document[field] = _SENTENCE_END.split(found[1], maxsplit=1)[0].strip()
    if "location" not in document:
        location = next(filter(_names_a_town, _possible_places(lines, opening)), None)
        if location:
            document["location"] = location
    return document


def _possible_places(lines: list[str], opening: str) -> Iterator[str]:
    heading = lines[0][: 2 * _LONGEST_TITLE] if lines else ""
    for word in _BEFORE_PLACE.finditer(heading):
        yield from _names_at(heading[word.end() :], any_case=heading.islower())
    for number, line in enumerate(lines):
        if len(line) <= _LONGEST_TITLE:
            parts = _HEADING_PART.split(line)
            # The first part of the first line is the title: "Reading teacher".
            yield from parts[number == 0 :]
            yield parts[0].partition(", ")[2]
    for found in list(_LIVES_IN.finditer(opening))[:3]:
        yield from _names_at(found[1], any_case=False)


def _names_at(text: str, any_case: bool) -> Iterator[str]:
    """The first words of the text, from the most to the fewest."""
    words = _SENTENCE_END.split(text, maxsplit=1)[0].split()[:5]
    for count in range(len(words), 0, -1):
        if any_case or not (words[0].islower() or words[count - 1].islower()):
            yield " ".join(words[:count]).rstrip(",")


def _names_a_town(text: str) -> bool:
    """Whether the text opens with a known town, as "Leeds" does and "Python" does not."""
    mentions = mentions_in(text.strip()[:_LONGEST_TITLE])
    if not mentions or not all(mention.plain for mention in mentions):
        return False
    towns = [entry for entry in mentions[0].entries if entry.kind == Kind.TOWN]
    known = any(town.population >= _KNOWN_TOWN * (10 if town.alias else 1) for town in towns)
    return known or (bool(towns) and mentions[0].qualified)
