"""The runs of words in some documents that could name a cluster."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex
from scipy import sparse

from lookalike.documents import Document
from lookalike.engine.arrays import Array, Sparse
from lookalike.engine.names import Names
from lookalike.engine.space import Space
from lookalike.text import asides
from lookalike.text.markup import plain_text
from lookalike.text.tokens import CJK, WORD, combine

MOST_WORDS = 3
MOST_CJK_PAIRS = 8
_READ_CHARACTERS = 4000
# A phrase never crosses these. A lone letter in their place is a stop word in every language.
_BREAKS = re.compile(r"[,;:.!?](?!\S)|[-/] |[|()\n•·*–—，、。；：（）]")
_IS_CJK = regex.compile(CJK).match


class Phrases:
    """Phrases are numbered from 0. Each use of one is an entry of `numbers` and `starts`."""

    def __init__(self, documents: Sequence[Document], space: Space) -> None:
        analyser = space.analyser
        languages = analyser.languages(documents)
        texts = [
            _BREAKS.sub(" x ", plain_text(document.get(part) or "")[:_READ_CHARACTERS])
            for part in ("title", "text")
            for document in documents
        ]
        self.tokens = analyser.tokenise_texts(texts, languages * 2)
        self._documents = len(documents)
        self._in_title = self.tokens.texts < len(documents)
        self._rows = self.tokens.texts % max(len(documents), 1)
        names = Names(documents, analyser)
        listed = analyser.terms_of(f"{asides.SENIORITY} {asides.CONDITIONS}", languages)
        usable = self.tokens.kinds == WORD
        usable &= ~np.isin(self.tokens.terms, listed)
        usable &= ~np.isin(self.tokens.terms, names.in_titles(space.params.weighting.name_share))
        in_text = np.flatnonzero(usable & ~self._in_title)
        usable[in_text] = ~names.are_own(self._rows[in_text], self.tokens.terms[in_text])
        is_cjk = np.array(
            [word > "\u1100" and bool(_IS_CJK(word)) for word in self.tokens.spellings], bool
        )
        is_cjk = is_cjk[self.tokens.words]
        # A CJK pair shares a character with each of its neighbours.
        left = np.flatnonzero(is_cjk[:-1] & is_cjk[1:] & (np.diff(self.tokens.texts) == 0))
        spoilt = left[~(usable[left] & usable[left + 1])]
        usable[spoilt] = usable[spoilt + 1] = False
        self._count(usable, np.append(is_cjk, False))

    def _count(self, usable: Array, is_cjk: Array) -> None:
        terms, texts = self.tokens.terms, self.tokens.texts
        continues = np.append(usable & (np.diff(texts, prepend=-1) == 0), False)
        starts = np.flatnonzero(usable)
        hashes, shorter = terms[starts], np.full(len(terms) + 1, -1)
        found, total = [], 0
        for size in range(1, MOST_CJK_PAIRS + 1):
            _, numbers, uses = np.unique(hashes, return_inverse=True, return_counts=True)
            examples = np.zeros(len(uses), np.intp)
            examples[numbers] = starts
            parts = np.stack([shorter[examples], shorter[examples + 1]], axis=1)
            found.append((numbers + total, starts, examples, np.full(len(uses), size), parts))
            shorter[starts] = numbers + total
            total += len(uses)
            grows = continues[starts + size] & (uses[numbers] > 1)
            if size >= MOST_WORDS:
                grows &= is_cjk[starts] & is_cjk[starts + size]
            starts = starts[grows]
            hashes = combine(hashes[grows], terms[starts + size])
        # For each phrase: where it stands once, its length, and the two phrases that are one word shorter.
        self.numbers, self.starts, self.examples, self.sizes, self.parts = map(
            np.concatenate, zip(*found, strict=True)
        )

    def presence(self, in_title: bool) -> Sparse:
        """Documents × phrases: 1 where the title, or else the whole document, has the phrase."""
        chosen = self._in_title[self.starts] if in_title else slice(None)
        cells = (self._rows[self.starts][chosen], self.numbers[chosen])
        shape = (self._documents, len(self.sizes))
        return sparse.csr_array((np.ones(len(cells[0]), np.float32), cells), shape=shape).sign()

    def terms_of(self, phrase: int) -> set[int]:
        return set(self.tokens.terms[self.examples[phrase] :][: self.sizes[phrase]].tolist())

    def spell(self, phrases: Array) -> dict[int, str]:
        """How each of these phrases is most often written, in titles above all."""
        chosen = np.flatnonzero(np.isin(self.numbers, phrases, kind="table"))
        spellings = self.tokens.spellings
        written: Counter[tuple[int, tuple[str, ...]]] = Counter()
        for phrase, start in zip(
            self.numbers[chosen].tolist(), self.starts[chosen].tolist(), strict=True
        ):
            words = self.tokens.words[start : start + self.sizes[phrase]].tolist()
            written[phrase, tuple(spellings[word] for word in words)] += (
                20 if self._in_title[start] else 1
            )
        return {
            phrase: _join(words)
            for phrase, words in dict(sorted(written, key=written.__getitem__)).items()
        }


def _join(words: Sequence[str]) -> str:
    """Pairs of CJK characters overlap, and stand without spaces."""
    text = words[0]
    for word in words[1:]:
        if _IS_CJK(word) and text[-1] == word[0]:
            text += word[1:]
        else:
            text += f" {word}"
    return text
