"""The runs of words in some texts that could describe a cluster."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import regex
from scipy import sparse

from lookalike.compiled import compiled
from lookalike.engine.analyser import Analyser
from lookalike.engine.arrays import Array, Sparse, find, turns_of
from lookalike.text import asides
from lookalike.text.markup import plain_text
from lookalike.text.tokens import CJK, WORD, Tokens, combine

# A lone letter is a stop word in every language, so it can stand where a phrase has to end.
BREAK = "x"
TITLE_BREAKS = (", ", "; ", ": ", "! ", "? ", "- ", " -", "/ ", *"|()[]\n•·*–—，、。；：（）")
TEXT_BREAKS = (". ", *TITLE_BREAKS)

_SPACED_BREAK = tuple(f" {BREAK} ".encode())
_FOUND = -1
_HOURS = ("full time", "part time")  # Elsewhere their first words tell, as in "full stack".
_ALL = slice(None)
_MOST_CJK_PAIRS = 8
_SPELLING_USES = 20  # enough to show the commonest spelling
_IS_CJK = regex.compile(CJK).match


def with_breaks(
    markup: str, breaks: tuple[str, ...] = TEXT_BREAKS, characters: int | None = None
) -> str:
    """The start of the plain text, with a BREAK for each of the signs."""
    letters = np.frombuffer(plain_text(markup)[:characters].encode(errors="replace"), np.uint8)
    broken = np.empty(len(_SPACED_BREAK) * len(letters), np.uint8)
    return broken[: _put_breaks(letters, _tree_of(breaks), broken)].tobytes().decode()


@cache
def _tree_of(signs: tuple[str, ...]) -> Array:
    """States × bytes: the next state, which is _FOUND where a sign ends and 0 where none fits."""
    tree = np.zeros((len("".join(signs).encode()) + 1, 256), np.int16)
    # A sign overrules a longer one that begins with it.
    for sign in sorted(signs, key=len, reverse=True):
        *first, last = sign.encode()
        state = 0
        for letter in first:
            tree[state, letter] = tree[state, letter] or tree.max() + 1
            state = tree[state, letter]
        tree[state, last] = _FOUND
    return tree


@compiled
def _put_breaks(letters: Array, tree: Array, broken: Array) -> int:
    """Returns the length of `broken`. A pattern, or a pass for each sign, is far slower."""
    at = length = 0
    while at < len(letters):
        state, end = tree[0, letters[at]], at + 1
        while state > 0 and end < len(letters):
            state, end = tree[state, letters[end]], end + 1
        if state == _FOUND:
            for letter in _SPACED_BREAK:
                broken[length] = letter
                length += 1
            at = end
        else:
            broken[length] = letters[at]
            at, length = at + 1, length + 1
    return length


def telling_words(
    tokens: Tokens, analyser: Analyser, languages: Sequence[str | None], names: Array
) -> Array:
    """A mask of the words that are neither stop words, seniority, conditions nor these names."""
    languages = list(set(languages))
    names = np.setdiff1d(names, analyser.terms_of(asides.ROLES, languages))
    listed = analyser.terms_of(f"{asides.SENIORITY} {asides.CONDITIONS}", languages)
    is_aside = find(tokens.terms, np.union1d(listed, names)) >= 0
    for hours in _HOURS:
        first, second = analyser.tokeniser([hours]).terms[[0, -1]]
        is_aside[:-1] |= (tokens.terms[:-1] == first) & (tokens.terms[1:] == second)
    return np.asarray((tokens.kinds == WORD) & ~is_aside)


class Phrase(NamedTuple):
    text: str
    terms: frozenset[int]
    score: float


class _OfOneSize(NamedTuple):
    numbers: Array
    starts: Array
    examples: Array
    sizes: Array
    parts: Array


class Phrases:
    """Phrases are numbered from 0. Each use of one is an entry of `numbers` and `starts`.

    They are made of `usable` words, and may hold `links` between these, as in "chef de partie".
    """

    numbers: Array
    starts: Array  # positions in `tokens`
    examples: Array  # for each phrase, one of its starts
    sizes: Array  # for each phrase, in tokens
    parts: Array  # for each phrase, itself without its last and without its first word

    def __init__(
        self,
        tokens: Tokens,
        usable: Array,
        most_words: int,
        least_uses: int,
        links: Array | None = None,
    ) -> None:
        """A phrase with under `least_uses` is not made any longer."""
        self.tokens = tokens
        is_cjk = _are_cjk(tokens)
        self.usable = _without_torn_pairs(usable, is_cjk, tokens.texts)
        self.passable = self.usable if links is None else self.usable | links
        follows_on = np.diff(tokens.texts, prepend=-1) == 0
        continues = np.append(self.passable & follows_on, False)
        found = self._count(continues, np.append(is_cjk, False), most_words, least_uses)
        self.numbers, self.starts, self.examples, self.sizes, self.parts = map(
            np.concatenate, zip(*found, strict=True)
        )

    def _count(
        self, continues: Array, is_cjk: Array, most_words: int, least_uses: int
    ) -> list[_OfOneSize]:
        terms = self.tokens.terms
        starts = np.flatnonzero(self.usable)
        hashes = terms[starts]
        shorter = np.full(len(terms) + 1, -1)  # the phrase of the last size that starts here
        found, total = [], 0
        for size in range(1, _MOST_CJK_PAIRS + 1):
            _, numbers, uses = np.unique(hashes, return_inverse=True, return_counts=True)
            examples = np.zeros(len(uses), np.intp)
            examples[numbers] = starts
            sizes = np.full(len(uses), size)
            parts = np.stack([shorter[examples], shorter[examples + 1]], axis=1)
            found.append(_OfOneSize(numbers + total, starts, examples, sizes, parts))
            shorter[starts] = numbers + total
            total += len(uses)

            grows = continues[starts + size] & (uses[numbers] >= least_uses)
            if size >= most_words:
                grows &= is_cjk[starts] & is_cjk[starts + size]
            starts = starts[grows]
            hashes = combine(hashes[grows], terms[starts + size])
        return found

    def presence(self, texts: int, uses: Array | slice = _ALL) -> Sparse:
        """Texts × phrases: 1 where the text has the phrase, in one of these uses."""
        cells = (self.tokens.texts[self.starts[uses]], self.numbers[uses])
        ones = np.ones(len(cells[0]), np.float32)
        return sparse.csr_array((ones, cells), shape=(texts, len(self.sizes))).sign()

    def are_among(self, words: str, analyser: Analyser) -> Array:
        """Which phrases are just one of these words."""
        first_terms = self.tokens.terms[self.examples]
        is_listed = find(first_terms, analyser.terms_of(words)) >= 0
        return np.asarray(is_listed & (self.sizes == 1))

    def made_of(self, terms: Array) -> Array:
        """The phrase that these terms spell, or none."""
        found = np.flatnonzero(self.sizes == len(terms))
        for offset, term in enumerate(terms):
            found = found[self.tokens.terms[self.examples[found] + offset] == term]
        return found

    def terms_of(self, phrase: int) -> frozenset[int]:
        start = self.examples[phrase]
        return frozenset(self.tokens.terms[start : start + self.sizes[phrase]].tolist())

    def written(self, scores: Sequence[dict[int, float]], clusters: Array) -> list[list[Phrase]]:
        """Each cluster's scored phrases, as it mostly spells them. Each text is of a cluster."""
        count = len(self.sizes)
        keys = clusters[self.tokens.texts[self.starts]] * count + self.numbers
        wanted = [cluster * count + phrase for cluster, own in enumerate(scores) for phrase in own]
        uses = np.flatnonzero(find(keys, np.sort(wanted)) >= 0)
        uses = uses[turns_of(keys[uses]) < _SPELLING_USES]

        ways: defaultdict[int, Counter[tuple[str, ...]]] = defaultdict(Counter)
        spellings = self.tokens.spellings
        for key, start in zip(keys[uses].tolist(), self.starts[uses].tolist(), strict=True):
            words = self.tokens.words[start : start + self.sizes.item(key % count)].tolist()
            ways[key][tuple([spellings[word] for word in words])] += 1

        def phrase_of(cluster: int, phrase: int, score: float) -> Phrase:
            [(words, _)] = ways[cluster * count + phrase].most_common(1)
            return Phrase(join_words(words), self.terms_of(phrase), score)

        return [
            [phrase_of(cluster, phrase, score) for phrase, score in own.items()]
            for cluster, own in enumerate(scores)
        ]


def _are_cjk(tokens: Tokens) -> Array:
    by_spelling = [word > "\u1100" and bool(_IS_CJK(word)) for word in tokens.spellings]
    return np.array(by_spelling, bool)[tokens.words]


def _without_torn_pairs(usable: Array, is_cjk: Array, texts: Array) -> Array:
    """A CJK pair shares a character with each neighbour, so it is unusable beside one that is."""
    left = np.flatnonzero(is_cjk[:-1] & is_cjk[1:] & (np.diff(texts) == 0))
    torn = left[~(usable[left] & usable[left + 1])]
    usable = usable.copy()
    usable[torn] = usable[torn + 1] = False
    return usable


def join_words(words: Sequence[str]) -> str:
    """Pairs of CJK characters overlap, and stand without spaces."""
    text = words[0]
    for word in words[1:]:
        if _IS_CJK(word) and text[-1] == word[0]:
            text += word[1:]
        else:
            text += f" {word}"
    return text
