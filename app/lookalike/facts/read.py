"""All the facts of an ad, and pasted text as an ad."""

from typing import Any

from lookalike.documents import Document
from lookalike.facts.language import language_of
from lookalike.facts.level import level_of
from lookalike.facts.pasted import document_of_text
from lookalike.facts.pay import pay_of
from lookalike.facts.place import Geography, is_remote, locate, location_of

__all__ = ["document_of_text", "read_facts"]


def read_facts(document: Document, geography: Geography) -> dict[str, Any]:
    places = locate(location_of(document), geography)
    pay = pay_of(document)
    return {
        "level": level_of(document),
        "remote": is_remote(document),
        "language": language_of(document),
        "places": [place._asdict() for place in places] or None,
        "pay": pay._asdict() if pay else None,
    }
