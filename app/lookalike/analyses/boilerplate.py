"""What ads say that is not about the work: repeated passages, legal notices, and their own names.

Such words are muted, so that they neither count nor join a phrase.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from lookalike.analyses.bags import turns_in_runs
from lookalike.analyses.params import READING
from lookalike.documents import Document
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, spans
from lookalike.engine.hashes import find_hashes
from lookalike.engine.names import Names
from lookalike.text import asides
from lookalike.text.tokens import MUTED, STOP, WORD, Tokens, ngrams, with_kind

# One of these may name the work, as in "dental nurse". Several together are a notice about equal
# opportunities, benefits or how to apply.
_NOTICE_CUES = """
race religion sex gender ancestry marital ethnicity citizenship veteran disability protected
equal affirmative discrimination eeo diversity inclusive employer employment employee applicant
opportunity accommodation eligible law status benefits 401k pto dental insurance pension
retirement paid vacation holiday perks competitive salary compensation bonus generous
resume cv letter submit
"""


def without_asides(
    tokens: Tokens,
    documents: Sequence[Document],
    analyser: Analyser,
    languages: Sequence[str | None],
) -> Tokens:
    """Without what a document shows by itself: its conditions, its company and its place."""
    words = np.flatnonzero(tokens.kinds == WORD)
    rows, terms = tokens.texts.take(words), tokens.terms.take(words)
    conditions, cues = _listed_terms(analyser)
    is_muted = _in_notices(tokens, words[find_hashes(terms, cues) >= 0])
    is_muted[words[find_hashes(terms, conditions) >= 0]] = True
    is_muted[words[Names(documents, analyser, languages).are_own(rows, terms)]] = True
    return _muted(tokens, is_muted)


@lru_cache(16)
def _listed_terms(analyser: Analyser) -> tuple[Array, Array]:
    return analyser.terms_of(asides.CONDITIONS), analyser.terms_of(_NOTICE_CUES)


def _in_notices(tokens: Tokens, cues: Array) -> Array:
    """A mask of the stretches in which cues lie close together, with a margin on each side."""
    # One cue again and again, as in an ad for a dental practice, counts once.
    cues = cues[tokens.terms[cues] != np.roll(tokens.terms[cues], 1)]
    firsts = cues[: 1 - READING.notice_cues]
    lasts = cues[READING.notice_cues - 1 :]
    is_notice = lasts - firsts < READING.notice_stretch
    is_notice &= tokens.texts[firsts] == tokens.texts[lasts]
    firsts, lasts = firsts[is_notice], lasts[is_notice]
    rows = tokens.texts[firsts]
    starts = np.maximum(firsts - READING.notice_margin, np.searchsorted(tokens.texts, rows))
    ends = np.minimum(lasts + READING.notice_margin, np.searchsorted(tokens.texts, rows, "right"))
    is_covered = _covered(starts, ends, len(tokens.terms))
    # In a short ad, a stretch would take the work with it.
    words = np.flatnonzero(tokens.kinds == WORD)
    rows = tokens.texts.take(words)
    sizes = np.bincount(rows)
    is_major = 2 * np.bincount(rows[is_covered.take(words)], minlength=len(sizes)) >= sizes
    is_covered[words[is_major.take(rows)]] = False
    return is_covered


def without_repeats(tokens: Tokens) -> Tokens:
    """Of a passage's n copies only the first √n count: what many ads paste in is one voice."""
    words = np.flatnonzero(tokens.kinds != STOP)
    hashes, starts = ngrams(tokens.terms[words], tokens.texts[words], READING.passage_words)
    # With its position for the lowest bits of a hash, a plain sort lines up the copies in order.
    low_bits = np.uint64((1 << len(words).bit_length()) - 1)
    ordered = np.sort(hashes & ~low_bits | starts.astype(np.uint64))
    turns, copies = turns_in_runs(ordered & ~low_bits)
    surplus = (ordered[turns * turns >= copies] & low_bits).astype(np.intp)
    ends = words[surplus + READING.passage_words - 1] + 1
    return _muted(tokens, _covered(words[surplus], ends, len(tokens.terms)))


def _covered(starts: Array, ends: Array, size: int) -> Array:
    """A mask of the positions in any of these ranges."""
    is_covered = np.zeros(size, bool)
    is_covered[spans(starts, ends - starts)] = True
    return is_covered


def _muted(tokens: Tokens, is_muted: Array) -> Tokens:
    muted = np.flatnonzero(is_muted & (tokens.kinds == WORD))
    terms = tokens.terms.copy()
    terms[muted] = with_kind(terms[muted], MUTED)
    return replace(tokens, terms=terms)
