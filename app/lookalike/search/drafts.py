"""Seeds for what the index does not hold: a typed search, a pasted ad, another collection's CV."""

import re

import numpy as np

from lookalike.documents import Document
from lookalike.engine.encodings import VECTOR_UNIT
from lookalike.facts.read import document_of_text
from lookalike.search.conditions import parse_filter
from lookalike.search.index import Index
from lookalike.search.seeds import Seed
from lookalike.search.spelling import respelt

_FILLER = re.compile(
    r"(?<=\w )(?:jobs?|vacanc(?:y|ies))\b(?= in | near |$)|\b(?:part|full)[- ]time\b", re.IGNORECASE
)
_LAST_WORD = re.compile(r"(?<=\w{3}) ([^\W\d_]{3,})$")


def draft_seed(index: Index, document: Document) -> Seed:
    """A title that does not fit the text is left out: atop a CV it is a person's name."""
    title, text = document.get("title") or "", document.get("text") or ""
    readings = [document]
    if title and text.strip():
        readings += [document | {"title": ""}, {"title": title}]
    seed, *others = Seed.of_documents(index, readings)
    if others and not others[0].is_empty:
        untitled, title_alone = others
        fit = title_alone.vectors["vector"].astype(np.float32) @ untitled.vectors["vector"]
        if fit / VECTOR_UNIT**2 < index.model.space.params.taste.headline_fit:
            untitled.identity = seed.identity
            return untitled.with_meaning(index, text)
    return seed.with_meaning(index, title or text)


def text_seed(index: Index, text: str) -> Seed | None:
    """A short first line is the title."""
    headline, _, rest = text.partition("\n")
    if len(headline) > index.model.space.params.taste.headline_characters:
        headline, rest = "", text
    facts = document_of_text(text)
    if not rest.strip():
        facts = facts if "location" in facts else facts | _town_at_end(index, headline)
        headline = respelt(index, _the_work(headline, facts.get("location")))
    seed = draft_seed(index, facts | {"title": headline, "text": rest})
    return None if seed.is_empty else seed


def _town_at_end(index: Index, search: str) -> Document:
    """As in "nurse Leeds". Only a town of the collection's own ads is taken for one."""
    last = _LAST_WORD.search(search.strip())
    if last and (parse_filter(f"facts.places.name={last[1]}").mask(index) & index.alive).any():
        return {"location": last[1]}
    return {}


def _the_work(search: str, place: str | None) -> str:
    """Of "part-time nurse jobs in Leeds", "nurse"."""
    work = _FILLER.sub("", search.strip())
    if place:
        work = re.sub(rf"(?:\b(?:in|near|around) )?\b{re.escape(place)}\b", "", work)
    return work if any(map(str.isalnum, work)) else search
