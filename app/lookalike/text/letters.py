"""A word as the runs of letters in it, which its compounds, inflections and misspellings share."""

import unicodedata
from functools import lru_cache

import regex
from xxhash import xxh32_digest

from lookalike.text.tokens import CJK

RUN_LENGTH = 4
_LONGEST_WORD = 40
_IS_CJK = regex.compile(CJK).match
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | {ord("ł"): "l", ord("ø"): "o", ord("ı"): "i"}


def letter_runs(word: str) -> bytes:
    """Four bytes for each run. Accents are dropped, as people often type without them."""
    return _letter_runs(word[:_LONGEST_WORD])


@lru_cache(1 << 16)
def _letter_runs(word: str) -> bytes:
    if _IS_CJK(word):  # each character has a meaning, and the terms hold the pairs
        runs = set(word)
    else:
        padded = f" {unicodedata.normalize('NFD', word.casefold()).translate(_ACCENTS)} "
        starts = range(max(len(padded) - RUN_LENGTH, 0) + 1)
        runs = {padded[start : start + RUN_LENGTH] for start in starts}
    return b"".join([xxh32_digest(run.encode(errors="replace")) for run in sorted(runs)])
