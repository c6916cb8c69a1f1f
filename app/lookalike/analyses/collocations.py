"""Words that belong together, such as "machine learning", and count as one term of a topic."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lookalike.analyses.params import READING
from lookalike.engine.arrays import Array, find
from lookalike.engine.phrases import join_words
from lookalike.engine.terms import TermCounts
from lookalike.text.tokens import PHRASE, WORD, Tokens, ngrams, with_kind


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
        known = find(pairs, self.terms)
        strengths = np.zeros(len(tokens.terms))
        strengths[starts[known >= 0]] = self.strengths[known[known >= 0]]
        # Of two pairs that overlap, the stronger is joined.
        is_joined = (strengths > np.roll(strengths, 1)) & (strengths >= np.roll(strengths, -1))
        joined = np.flatnonzero(is_joined)

        terms = tokens.terms.copy()
        terms[joined] = pairs[is_joined[starts]]
        count = tokens.spelling_count
        halves = tokens.words[joined] * count + tokens.words[joined + 1]
        distinct, numbers = np.unique(halves, return_inverse=True)
        words = tokens.words.copy()
        words[joined] = count + numbers

        def spell() -> list[str]:
            known = tokens.spellings[:count]
            both = (divmod(pair, count) for pair in distinct.tolist())
            return known + [join_words([known[left], known[right]]) for left, right in both]

        return Tokens(terms, tokens.texts, words, spell).take(~np.roll(is_joined, 1))


def _pairs(tokens: Tokens) -> tuple[Array, Array]:
    """The term and position of each two meaningful tokens in a row."""
    hashes, starts = ngrams(tokens.terms, tokens.texts, 2)
    is_meaningful = (tokens.kinds == WORD) | (tokens.kinds == PHRASE)
    kept = is_meaningful[starts] & is_meaningful[starts + 1]
    return with_kind(hashes[kept], PHRASE), starts[kept]


def _strong_pairs(tokens: Tokens, documents: int, least_documents: int) -> tuple[Array, Array]:
    """By normalised pointwise mutual information: log(p(ab) / p(a)p(b)) / -log p(ab)."""
    pairs, starts = _pairs(tokens)
    terms, first, numbers, uses = np.unique(
        pairs, return_index=True, return_inverse=True, return_counts=True
    )
    counts = TermCounts.count([(terms, numbers, tokens.texts[starts])], documents)
    _, words, word_uses = np.unique(tokens.terms, return_inverse=True, return_counts=True)
    total = len(tokens.terms)
    left = word_uses[words[starts[first]]] / total
    right = word_uses[words[starts[first] + 1]] / total
    both = uses / total
    strengths = np.log(both / (left * right)) / -np.log(both)
    is_common = counts.document_frequencies() >= least_documents
    kept = is_common & (strengths >= READING.phrase_strength)
    return terms[kept], strengths[kept]
