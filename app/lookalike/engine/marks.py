"""The hashes that tell documents, companies and reposts apart, and the times that queries need."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from xxhash import xxh3_64_intdigest

from lookalike.documents import Change, Document, closing_time, name_of, to_timestamp
from lookalike.engine.analyser import DocumentTokens, text_of
from lookalike.engine.arrays import Array
from lookalike.engine.fields import PLACE_FIELDS, fold
from lookalike.text.asides import ABBREVIATIONS, TITLE_PADDING
from lookalike.text.fingerprints import BINS, fingerprints
from lookalike.text.markup import plain_text

MARKS = np.dtype(
    [
        ("id", "u8"),
        ("company", "u8"),  # 0 for none
        ("job", "u8"),  # reposts have the same, and fingerprints that mostly agree
        ("fingerprint", "u1", BINS),
        ("title", "u4"),  # of the title and the text as they were sent
        ("text", "u4"),
        ("added", "i8"),  # the revision that first stored the document
        ("posted_at", "f8"),  # NaN for none
        ("closes_at", "f8"),  # when it expires or left its feed; infinite for neither
        ("text_words", "u2"),  # about how many words its text has, up to the number of bins
    ]
)

_PADDING = frozenset(TITLE_PADDING.split())
# Grades and hours have up to three digits; a longer number is a reference or pay.
_REFERENCE = re.compile(
    r"(?:\b(?:ref|reference|req|id)\b|#)[\s.:#-]*[\w/-]*\d[\w/-]*|\S*\d{4}\S*|[£$€]\S+"
)
_DIGIT = re.compile(r"\d")
_WORD = re.compile(r"\w+[+#]*")
_READ_CHARACTERS = 300


def key_of(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace"))


def marks_of(
    documents: Sequence[Document], tokens: DocumentTokens, changes: Sequence[Change] = ()
) -> Array:
    """`changes`, if given, are those that the documents came in."""
    marks = np.zeros(len(documents), MARKS)
    prints = fingerprints(tokens.texts.terms, tokens.texts.texts, len(documents))
    marks["fingerprint"] = prints
    marks["text_words"] = np.count_nonzero(prints, axis=1)
    marks["id"] = [key_of(document["id"]) for document in documents]
    companies = [name_of(document.get("company")) or "" for document in documents]
    marks["company"] = list(map(_company_key, companies))
    marks["job"] = list(map(_job_key, documents, companies, (marks["text_words"] > 0).tolist()))
    for part in ("title", "text"):
        marks[part] = [key_of(document.get(part) or "") >> 32 for document in documents]
    posted = [to_timestamp(document.get("posted_at") or "") for document in documents]
    marks["posted_at"] = np.array(posted, float)
    closing = np.array([closing_time(document) for document in documents], float)
    marks["closes_at"] = np.fmin(closing, np.inf)
    if changes:
        marks["added"] = [change.added for change in changes]
        closed = np.array([change.closed_at is not None for change in changes])
        marks["closes_at"][closed] = -np.inf  # whatever this machine's clock says
    return marks


@lru_cache(16_384)
def _company_key(name: str) -> int:
    return key_of(fold(name)) if name else 0


def _job_key(document: Document, company: str, has_text: bool) -> int:
    """Of the title's words in any order, without what a repost adds."""
    place = " ".join([text_of(document, field) for field in PLACE_FIELDS if field in document])
    title = _words(document.get("title") or "") - _PADDING
    # "Nurse" is still the work at Swift Nurse Agency: a title must have the whole name.
    named = _words(company)
    words = sorted(title.difference(_words(place), named if named <= title else ()) or title)
    if not has_text:
        # With nothing else to compare, another employer or city makes it another job.
        words += [fold(company), fold(place)]
        words += [str(document.get(axis)) for axis in ("lat", "lon")]
    return key_of(" ".join(words))


@lru_cache(16_384)
def _words(text: str) -> frozenset[str]:
    plain = fold(plain_text(text))[:_READ_CHARACTERS]
    if _DIGIT.search(plain):  # few have one, and the pattern is slow
        plain = _REFERENCE.sub(" ", plain)
    words = _WORD.findall(plain)
    return frozenset(map(ABBREVIATIONS.get, words, words))
