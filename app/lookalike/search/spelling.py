"""A searched word as the collection's titles write it: "nurses" and "nurce" as "nurse"."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

import numpy as np

from lookalike.engine.arrays import find
from lookalike.search.index import Index
from lookalike.search.parts import Part
from lookalike.text.tokens import WORD

_WORD = re.compile(r"[^\W\d_]{4,30}")
_SOUND_ALIKE = ("aeiouy", "cksz")
_SHORTEST_MENDED = 5
_SHORTEST_CLIPPED = 6  # With a letter put in, "baker" would become "banker".
_SHORTEST_TWICE_MENDED = 9
_START = 4  # The forms of a word share this many letters.
_DICTIONARY_TITLES = 30_000


def respelt(index: Index, text: str) -> str:
    return _WORD.sub(lambda word: _respelt_word(index, word[0]), text)


def _respelt_word(index: Index, typed: str) -> str:
    word = typed.lower()
    uses = list(map(_title_words, index.parts))
    if any(word in each for each in uses):
        return typed
    tokeniser = index.model.space.analyser.tokeniser
    tokens = tokeniser([word])
    if tokens.kinds.tolist() != [WORD]:
        return typed
    if any(find(tokens.terms, part.corpus.words.terms)[0] >= 0 for part in index.parts):
        # It is a word of the collection, so only another form of it will do.
        tables = [part.memo.get("title starts", partial(_by_start, part)) for part in index.parts]
        alike = [other for table in tables for other in table.get(word[:_START], ())]
        stems = tokeniser(alike)
        chosen = {alike[at] for at in stems.texts[stems.terms == tokens.terms[0]].tolist()}
    else:
        chosen = set(_mendings(word))
        if len(word) >= _SHORTEST_TWICE_MENDED:
            chosen |= {twice for once in _sound_alikes(word) for twice in _mendings(once)}
    counts = {other: sum(each[other] for each in uses) for other in sorted(chosen)}
    best = max(counts, key=counts.__getitem__, default=typed)
    return best if counts.get(best) else typed


def _title_words(part: Part) -> Counter[str]:
    def count() -> Counter[str]:
        rows = part.segment.id_key_rows[:_DICTIONARY_TITLES]
        titles = b" ".join(map(part.corpus.titles.__getitem__, np.sort(rows).tolist()))
        return Counter(_WORD.findall(titles.decode().lower()))

    return part.memo.get("title words", count)


def _by_start(part: Part) -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for word in _title_words(part):
        words.setdefault(word[:_START], []).append(word)
    return words


def _mendings(word: str) -> Iterator[str]:
    """Only the slips of typing and of hearing, since "waiter" is no slip for "writer"."""
    if len(word) < _SHORTEST_MENDED:
        return
    yield from _sound_alikes(word)
    for at in range(1, len(word)):
        head, tail = word[:at], word[at:]
        yield head + tail[1:2] + tail[0] + tail[2:]
        if tail[0] == head[-1]:
            yield head + tail[1:]
        if len(word) >= _SHORTEST_CLIPPED:
            yield from (head + letter + tail for letter in "abcdefghijklmnopqrstuvwxyz")


def _sound_alikes(word: str) -> Iterator[str]:
    for at, letter in enumerate(word[1:], 1):
        for letters in _SOUND_ALIKE:
            if letter in letters:
                yield from (word[:at] + other + word[at + 1 :] for other in letters)
