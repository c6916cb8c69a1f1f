"""Words that belong together, such as "machine learning", and count as one term of a topic."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.analyses.params import READING
from lookalike.engine.arrays import Array
from lookalike.engine.hashes import find_hashes
from lookalike.engine.phrases import join_words
from lookalike.engine.terms import TermCounts
from lookalike.text.tokens import PHRASE, WORD, Tokens, combine, with_kind


@dataclass(frozen=True)
class Collocations:
    terms: Array  # sorted; each stands for a pair, of which either half may be a phrase itself
    strengths: Array

    @classmethod
    def learn(cls, tokens: Tokens, documents: int, least_documents: int) -> Self:
        found = cls(np.zeros(0, np.uint64), np.zeros(0))
        for _ in range(READING.phrase_rounds):
            terms, strengths = _strong_pairs(tokens, documents, least_documents)
            terms, first = np.unique(np.append(found.terms, terms), return_index=True)
            found = cls(terms, np.append(found.strengths, strengths)[first])
            tokens = found._join_pairs(tokens)
        return found

    def join(self, tokens: Tokens) -> Tokens:
        """With each phrase as one token."""
        for _ in range(READING.phrase_rounds):
            tokens = self._join_pairs(tokens)
        return tokens

    def _join_pairs(self, tokens: Tokens) -> Tokens:
        pairs, starts = _pairs(tokens)
        known = find_hashes(pairs, self.terms)
        found = np.flatnonzero(known >= 0)
        pairs, starts, strengths = pairs[found], starts[found], self.strengths[known[found]]
        # Of two pairs that overlap, the stronger is joined.
        overlaps = np.diff(starts) == 1
        is_joined = np.ones(len(starts), bool)
        is_joined[1:] = ~overlaps | (strengths[1:] > strengths[:-1])
        is_joined[:-1] &= ~overlaps | (strengths[:-1] >= strengths[1:])
        joined = starts[is_joined]

        terms = tokens.terms.copy()
        terms[joined] = pairs[is_joined]
        count = tokens.spelling_count
        halves = tokens.words[joined] * count + tokens.words[joined + 1]
        distinct, numbers = np.unique(halves, return_inverse=True)
        words = tokens.words.copy()
        words[joined] = count + numbers

        def spell() -> list[str]:
            known = tokens.spellings[:count]
            both = (divmod(pair, count) for pair in distinct.tolist())
            return known + [join_words([known[left], known[right]]) for left, right in both]

        kept = np.delete(np.arange(len(terms)), joined + 1)
        return Tokens(terms, tokens.texts, words, spell).take(kept)


def _pairs(tokens: Tokens) -> tuple[Array, Array]:
    """The term and position of each two meaningful tokens in a row."""
    is_meaningful = (tokens.kinds == WORD) | (tokens.kinds == PHRASE)
    is_same_text = tokens.texts[:-1] == tokens.texts[1:]
    starts = np.flatnonzero(is_meaningful[:-1] & is_meaningful[1:] & is_same_text)
    hashes = combine(tokens.terms.take(starts), tokens.terms.take(starts + 1))
    return with_kind(hashes, PHRASE), starts


def _strong_pairs(tokens: Tokens, documents: int, least_documents: int) -> tuple[Array, Array]:
    """By normalised pointwise mutual information: log(p(ab) / p(a)p(b)) / -log p(ab)."""
    pairs, starts = _pairs(tokens)
    terms, uses = np.unique(pairs, return_counts=True)
    terms, uses = terms[uses >= least_documents], uses[uses >= least_documents]
    numbers = find_hashes(pairs, terms)
    numbers, starts = numbers[numbers >= 0], starts[numbers >= 0]
    counts = TermCounts.count([(terms, numbers, tokens.texts[starts])], documents)

    examples = np.zeros(len(terms), np.intp)
    examples[numbers] = starts
    words, word_uses = np.unique(tokens.terms, return_counts=True)
    total = len(tokens.terms)
    left = word_uses[find_hashes(tokens.terms[examples], words)] / total
    right = word_uses[find_hashes(tokens.terms[examples + 1], words)] / total
    both = uses / total
    strengths = np.log(both / (left * right)) / -np.log(both)
    is_common = counts.document_frequencies() >= least_documents
    kept = is_common & (strengths >= READING.phrase_strength)
    return terms[kept], strengths[kept]
