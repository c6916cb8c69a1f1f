"""Job-aware tokens: the same path for one text and for thousands.

A term is a 64-bit hash of a stem, so batches can be tokenised apart and merged with no shared
vocabulary. Its three lowest bits say what kind of term it is.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from importlib.metadata import version
from itertools import chain
from typing import Any

import numpy as np
import regex
import Stemmer
import xxhash
from numba.extending import register_jitable
from numpy.typing import NDArray

from lookalike.compiled import Array, compiled, join_runs
from lookalike.text import lexicon
from lookalike.text.function_words import FUNCTION_WORDS
from lookalike.text.languages import STEMMERS, stop_words_of
from lookalike.text.markup import normalised, plain_text
from lookalike.text.pieces import split_on_blanks

Terms = NDArray[np.uint64]

WORD = 0  # carries meaning
TITLE = 1  # a word, counted again because it stands in a title
MUTED = 2  # can be searched for but never shapes the model: a number, or a user's stop word
STOP = 3  # a function word
PHRASE = 4  # a run of words
TITLE_PAIR = 5  # two words in a row in a title
KIND_BITS = np.uint64(7)

CJK = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]"
_FIRST_CJK = "\u1100"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{CJK}]"
_IS_CJK = regex.compile(CJK).match
_WORDS = regex.compile(
    r"\n|[a-z0-9]{2,}+(?=[\x00-\x7f])"  # Most words are this plain, and the rest is slow.
    rf"|\.net(?!{_LETTER})|\b(?:[a-z]&[a-z]\b|a/b\b|[a-z]\+\+|[a-z]#)|{_LETTER}+|{CJK}+",
    regex.VERSION1,
)
# Addresses, and the elided letter of "c'est", which is not the language C.
_NOT_WORDS = re.compile(
    r"(?:https?://|www\.(?=\w))[!-~]+|(?<![\w.+-])[\w.+-]++@[\w-]++\.[a-z.]+|\b[cr]['’]", re.ASCII
)
_INVISIBLE = re.compile("[\u00ad\u200c\u200d\u2060\ufeff\u0307]")
_COMPOUNDS = {
    "frontend": ("front", "end"),
    "backend": ("back", "end"),
    "fullstack": ("full", "stack"),
}

_REMEMBERED_WORDS = (20_000, 400_000)  # between small batches, and in a bulk load
_LONGEST_REMEMBERED_WORD = 40
_MIX = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Tokens:
    """Every word of some texts, in order. `terms`, `texts` and `words` have one entry per word."""

    terms: Terms
    texts: NDArray[np.int32]  # which text the word stands in
    words: NDArray[np.intp]  # its position in `spellings`
    _spell: Callable[[], list[str]]

    @cached_property
    def spellings(self) -> list[str]:
        """In lower case. A spelling may stand here more than once."""
        return self._spell()

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return kinds_of(self.terms)

    def take(self, chosen: NDArray[Any]) -> "Tokens":
        return Tokens(self.terms[chosen], self.texts[chosen], self.words[chosen], self._spell)

    @staticmethod
    def merge(parts: Sequence["Tokens"]) -> "Tokens":
        """The parts' words in the order of their texts, and within a text in that of the parts."""
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0, *(part.spelling_count for part in parts)])
        bounds = [np.flatnonzero(np.diff(part.texts, prepend=-1, append=-1)) for part in parts]
        bounds = [each if len(each) else np.zeros(1, np.intp) for each in bounds]
        texts = np.concatenate(
            [part.texts[each[:-1]] for part, each in zip(parts, bounds, strict=True)]
        )
        order = np.argsort(texts, kind="stable")
        terms, new_bounds = join_runs((part.terms for part in parts), bounds, order, np.uint64)
        words = (part.words + at for part, at in zip(parts, offsets, strict=False))
        return Tokens(
            terms,
            np.repeat(texts[order], np.diff(new_bounds)),
            join_runs(words, bounds, order, np.intp)[0],
            lambda: [word for part in parts for word in part.spellings[: part.spelling_count]],
        )

    @cached_property
    def spelling_count(self) -> int:
        return int(self.words.max(initial=-1)) + 1


def kinds_of(terms: Terms) -> NDArray[np.uint8]:
    return terms.astype(np.uint8) & np.uint8(KIND_BITS)


def with_kind(terms: Terms, kind: int) -> Terms:
    return terms & ~KIND_BITS | np.uint64(kind)


@register_jitable
def combine(left: Terms, right: Terms) -> Terms:
    """One hash for each ordered pair of hashes. Compiled loops can call it with one pair."""
    mixed = left * _MIX
    mixed ^= mixed >> np.uint64(29)
    mixed += right
    mixed *= _MIX
    return mixed


def ngrams(terms: Terms, texts: NDArray[np.int32], size: int) -> tuple[Terms, NDArray[np.intp]]:
    """The hash and first position of each run of `size` terms that lies within one text."""
    runs = max(len(terms) - size + 1, 0)
    hashes = terms[:runs]
    for step in range(1, size):
        hashes = combine(hashes, terms[step : step + runs])
    starts = np.flatnonzero(texts[:runs] == texts[size - 1 : size - 1 + runs])
    return hashes[starts], starts


def _runs_in(lines: bytes) -> list[str]:
    """The runs of letters, and the newlines. One search of many pieces is quicker than many."""
    text = lines.decode()
    if not text.isascii():
        folded = [line if line.isascii() else normalised(line).lower() for line in text.split("\n")]
        text = _INVISIBLE.sub("", "\n".join(folded))
    return _WORDS.findall(_NOT_WORDS.sub(" ", text), concurrent=False)


def _words_of(run: str) -> Sequence[str]:
    if run >= _FIRST_CJK and _IS_CJK(run):
        return [run[start : start + 2] for start in range(max(len(run) - 1, 1))]
    return _COMPOUNDS.get(run, (run,))


def _spellings_of(pieces: bytes) -> list[str]:
    return list(chain.from_iterable(map(_words_of, filter("\n".__ne__, _runs_in(pieces)))))


@compiled
def _expand(
    uses: Array, text_starts: Array, piece_starts: Array, words: Array, owners: Array
) -> None:
    """A piece such as "python/django" holds any number of words: list them for each use of it."""
    count = 0
    for text in range(len(text_starts) - 1):
        for piece in uses[text_starts[text] : text_starts[text + 1]]:
            for word in range(piece_starts[piece], piece_starts[piece + 1]):
                words[count], owners[count] = word, text
                count += 1


class _Memory(dict[str, bytes]):
    """Results of a function, several times quicker to look up in bulk than in an LRU cache."""

    def __init__(self, work_out: Callable[[str], bytes]) -> None:
        self._work_out = work_out

    def __missing__(self, key: str) -> bytes:
        value = self._work_out(key)
        if len(key) <= _LONGEST_REMEMBERED_WORD:
            self[key] = value
        return value


class _PhraseFinder:
    """Finds the texts of some tokens, as phrases, among other tokens."""

    def __init__(self, phrases: Tokens) -> None:
        sizes = np.bincount(phrases.texts)
        self._by_size = {}
        for size in np.unique(sizes[sizes > 0]).tolist()[::-1]:
            hashes, starts = ngrams(phrases.terms, phrases.texts, size)
            whole = sizes[phrases.texts[starts]] == size
            distinct, first = np.unique(hashes[whole], return_index=True)
            self._by_size[size] = (distinct, phrases.texts[starts[whole][first]])

    def find(self, tokens: Tokens) -> Iterator[tuple[NDArray[Any], int, NDArray[Any]]]:
        """For each size, longest first: where phrases start, that size, and which they are."""
        for size, (wanted, numbers) in self._by_size.items():
            hashes, starts = ngrams(tokens.terms, tokens.texts, size)
            found = np.isin(hashes, wanted)
            if found.any():
                yield starts[found], size, numbers[np.searchsorted(wanted, hashes[found])]


class Tokeniser:
    """Call it with texts, which may hold HTML or Markdown.

    A stop word of several words mutes that phrase. Each group of synonyms is read as its longest
    member, so that "RN" keeps the "nurse" of "registered nurse".
    """

    def __init__(
        self,
        language: str = "en",
        stop_words: Sequence[str] = (),
        synonyms: Sequence[Sequence[str]] = (),
    ) -> None:
        self._stem = (
            Stemmer.Stemmer(STEMMERS[language], 0).stemWord if language in STEMMERS else str
        )
        self._function_words = stop_words_of(language)
        self._language_key = np.uint64(xxhash.xxh3_64_intdigest(language.encode()))
        self._packed = _Memory(self._pack)
        self._muted = _PhraseFinder(self._split(stop_words))
        members = [member for group in synonyms for member in group]
        longest = [max(group, key=lambda member: len(member.split())) for group in synonyms]
        readings = [name for name, group in zip(longest, synonyms, strict=True) for _ in group]
        self._synonyms = _PhraseFinder(self._split(members))
        self._readings = self._split(readings)

    def __call__(self, texts: Sequence[str]) -> Tokens:
        tokens = self._with_synonyms(self._split(texts))
        for starts, size, _ in self._muted.find(tokens):
            muted = (starts[:, None] + np.arange(size)).ravel()
            muted = muted[kinds_of(tokens.terms[muted]) == WORD]
            tokens.terms[muted] = with_kind(tokens.terms[muted], MUTED)
        return tokens

    def _with_synonyms(self, tokens: Tokens) -> Tokens:
        found = list(self._synonyms.find(tokens))
        if not found:
            return tokens
        readings = self._readings
        count = len(tokens.terms)
        # Each word becomes a stretch of the tokens followed by the readings: itself, or nothing,
        # or the reading of the synonym that it starts.
        firsts, sizes = np.arange(count), np.ones(count, int)
        taken = np.zeros(count, bool)
        for starts, size, phrases in found:
            covered = starts[:, None] + np.arange(size)
            free = ~taken[covered].any(axis=1)
            starts, phrases, covered = starts[free], phrases[free], covered[free]
            taken[covered], sizes[covered] = True, 0
            first = np.searchsorted(readings.texts, phrases)
            firsts[starts] = count + first
            sizes[starts] = np.searchsorted(readings.texts, phrases, "right") - first
        sources = np.repeat(firsts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
        return Tokens(
            np.append(tokens.terms, readings.terms)[sources],
            np.repeat(tokens.texts, sizes),
            np.append(tokens.words, readings.words + tokens.spelling_count)[sources],
            lambda: tokens.spellings[: tokens.spelling_count] + readings.spellings,
        )

    def _split(self, texts: Sequence[str]) -> Tokens:
        pieces = split_on_blanks([plain_text(text) for text in texts])
        terms, piece_starts = lexicon.terms_of(
            pieces.hashes ^ self._language_key, lambda new: self._analyse(pieces.lines(new))
        )
        count = np.diff(piece_starts).take(pieces.uses).sum()
        words, owners = np.empty(count, np.intp), np.empty(count, np.int32)
        _expand(pieces.uses, pieces.text_starts, piece_starts, words, owners)
        spell = partial(_spellings_of, pieces.spelt.tobytes())
        return Tokens(terms.take(words), owners, words, spell)

    def _analyse(self, pieces: bytes) -> Terms:
        """The terms of each line's words, and then a zero."""
        runs = _runs_in(pieces)
        # A bulk load's vocabulary gets room, which is given back once batches are small again.
        if len(self._packed) > min(_REMEMBERED_WORDS[0] + 256 * len(runs), _REMEMBERED_WORDS[1]):
            self._packed.clear()
        return np.frombuffer(b"".join(map(self._packed.__getitem__, runs)), "<u8")

    def _pack(self, run: str) -> bytes:
        return bytes(8) if run == "\n" else b"".join(map(self._hash_word, _words_of(run)))

    def _hash_word(self, word: str) -> bytes:
        if word in self._function_words or (
            len(word) == 1 and "a" <= word <= "z" and word not in "cr"
        ):
            kind = STOP
        else:
            kind = MUTED if word.removesuffix("k").isdigit() else WORD
        stem = self._stem(word).casefold() if kind == WORD else word
        return (xxhash.xxh3_64_intdigest(stem.encode()) >> 3 << 3 | kind).to_bytes(8, "little")


@lru_cache(128)  # A large board has a few ads in each of dozens of languages.
def tokeniser_for(
    language: str, stop_words: tuple[str, ...] = (), synonyms: tuple[tuple[str, ...], ...] = ()
) -> Tokeniser:
    """A shared tokeniser, which keeps the stems that it has worked out."""
    return Tokeniser(language, stop_words, synonyms)


@cache
def stemmer_version() -> str:
    """Another version may cut words elsewhere, and its terms would then match no stored one."""
    stop_lists = xxhash.xxh3_64_hexdigest(repr(FUNCTION_WORDS).encode())
    return f"{Stemmer.version()} {version('pystemmer')} {stop_lists}"
