"""What ads say that is not about the work: repeated passages, legal notices, and their own names.

Such words are muted, so that they neither count nor join a phrase.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lookalike.analyses.params import READING
from lookalike.documents import Document
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, turns_of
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


def without_asides(tokens: Tokens, documents: Sequence[Document], analyser: Analyser) -> Tokens:
    """Without what a document shows by itself: its conditions, its company and its place."""
    is_word = tokens.kinds == WORD
    is_condition = is_word & np.isin(tokens.terms, analyser.terms_of(asides.CONDITIONS))
    is_cue = is_word & np.isin(tokens.terms, analyser.terms_of(_NOTICE_CUES))
    is_muted = is_condition | _in_notices(tokens, np.flatnonzero(is_cue))
    names = Names(documents, analyser)
    is_muted[is_word] |= names.are_own(tokens.texts[is_word], tokens.terms[is_word])
    return _muted(tokens, is_muted)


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
    is_word = tokens.kinds == WORD
    covered_words = np.bincount(tokens.texts, is_covered & is_word)
    is_minor = 2 * covered_words < np.bincount(tokens.texts, is_word)
    return np.asarray(is_covered & is_minor[tokens.texts])


def without_repeats(tokens: Tokens) -> Tokens:
    """Of a passage's n copies only the first √n count: what many ads paste in is one voice."""
    words = np.flatnonzero(tokens.kinds != STOP)
    hashes, starts = ngrams(tokens.terms[words], tokens.texts[words], READING.passage_words)
    _, passages, copies = np.unique(hashes, return_inverse=True, return_counts=True)
    surplus = starts[turns_of(passages) >= np.sqrt(copies[passages])]
    ends = words[surplus + READING.passage_words - 1] + 1
    return _muted(tokens, _covered(words[surplus], ends, len(tokens.terms)))


def _covered(starts: Array, ends: Array, size: int) -> Array:
    """A mask of the positions in any of these ranges."""
    steps = np.bincount(starts, minlength=size + 1) - np.bincount(ends, minlength=size + 1)
    return np.cumsum(steps)[:size] > 0


def _muted(tokens: Tokens, is_muted: Array) -> Tokens:
    is_muted = is_muted & (tokens.kinds == WORD)
    return replace(tokens, terms=np.where(is_muted, with_kind(tokens.terms, MUTED), tokens.terms))
