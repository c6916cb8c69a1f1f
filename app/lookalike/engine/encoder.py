"""A pretrained sentence encoder, and the vectors that it has given to titles."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np

from lookalike.engine.arrays import Array, find
from lookalike.engine.encodings import quantise
from lookalike.engine.fields import fold
from lookalike.engine.marks import key_of
from lookalike.errors import InvalidInput
from lookalike.text.markup import plain_text

_BATCH_TITLES = 512
_LONGEST_TITLE = 200
_LOCK = threading.Lock()  # Its tokeniser must not be used by two threads at once.


def encode(name: str, texts: Sequence[str]) -> Array:
    """`name` is a sentence-transformers model on the hub, or a folder."""
    with _LOCK:
        return quantise(_load(name).encode(list(texts), batch_size=64, show_progress_bar=False))


@cache
def _load(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        detail = "An encoder needs Lookalike's extra 'encoder': pip install '.[encoder]'"
        raise InvalidInput(detail, "encoder_unavailable") from None
    try:
        return SentenceTransformer(name, trust_remote_code=False)
    except Exception as error:  # It raises a kind of its own for each way to fail.
        reason = str(error).partition("\n")[0][:300]
        detail = f"The encoder {name!r} cannot be loaded: {reason}"
        raise InvalidInput(detail, "encoder_unavailable") from error


def as_encoded(title: str) -> str:
    """Titles that differ only in case, spacing or markup are encoded once."""
    return " ".join(fold(plain_text(title)).split())[:_LONGEST_TITLE]


@dataclass(frozen=True)
class TitleVectors:
    encoder: str
    keys: Array = field(default_factory=lambda: np.zeros(0, np.uint64))  # sorted
    vectors: Array = field(default_factory=lambda: np.zeros((0, 0), np.int8))

    def positions(self, titles: Iterable[str]) -> Array:
        """-1 for a title that has no vector."""
        return find(np.array(list(map(key_of, titles)), np.uint64), self.keys)

    def lacking(self, titles: Iterable[str]) -> list[str]:
        """The distinct ones that are still to be encoded, like lengths together."""
        distinct = sorted(set(titles) - {""}, key=lambda title: (len(title), title))
        return [distinct[at] for at in np.flatnonzero(self.positions(distinct) < 0)]

    def only(self, titles: Iterable[str]) -> Self:
        positions = np.unique(self.positions(set(titles)))
        positions = positions[positions >= 0]
        return type(self)(self.encoder, self.keys[positions], self.vectors[positions])

    def completing(
        self, lacking: Sequence[str], steps: int, progress: Callable[[float], None] = lambda _: None
    ) -> Iterator[Self]:
        """Itself with more and more of these titles, so that each step can be saved."""
        keys = [self.keys]
        vectors = [self.vectors] if len(self.keys) else []
        starts = range(0, len(lacking), _BATCH_TITLES)
        for number, start in enumerate(starts, 1):
            progress(start / len(lacking))
            batch = lacking[start : start + _BATCH_TITLES]
            keys.append(np.array(list(map(key_of, batch)), np.uint64))
            vectors.append(encode(self.encoder, batch))
            if number == len(starts) or not number % (len(starts) // steps + 8):
                joined = np.concatenate(keys)
                order = np.argsort(joined)
                yield type(self)(self.encoder, joined[order], np.concatenate(vectors)[order])
