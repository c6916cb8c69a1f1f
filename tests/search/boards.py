"""Small invented boards, for the library."""

from lookalike import Recommender
from tests.support import ads

CARE = "Care for patients on a ward, give medicines, dress wounds and plan each discharge."


def nurse(key, text=CARE, **fields):
    """Nurses differ in nothing that counts but the fields given. Each has its own company."""
    return {"id": key, "title": "Nurse", "text": text, "company": f"Trust {key}", **fields}


def board(*documents, **settings):
    """These ads among some of other trades."""
    others = ads(60, ("developer", "accountant", "chef"), start=1000)
    return Recommender.fit([*others, *documents], **settings)


def ids(hits):
    return [hit.id for hit in hits]
