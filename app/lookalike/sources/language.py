"""A rough test of which language ads are written in, from their stop words."""

from collections import Counter
from collections.abc import Iterable

import regex
import stopwordsiso

from lookalike.text.markup import plain_text

_WORD = regex.compile(r"[\p{Han}\p{Hiragana}]|[\p{L}\p{M}]{2,}")
_MIN_WORDS = 60
_MIN_SHARE = 0.12  # of the words, to be stop words of a language before it is named
_CLEAR_LEAD = 1.5


def other_language(texts: Iterable[str], expected: str) -> str | None:
    """The language that fits the texts clearly better than `expected`, if there is one."""
    words = Counter(word for text in texts for word in _WORD.findall(plain_text(text).lower()))
    if words.total() < _MIN_WORDS or not stopwordsiso.has_lang(expected):
        return None
    hits = {
        language: sum(words[word] for word in stopwordsiso.stopwords(language) & words.keys())
        for language in sorted(stopwordsiso.langs())
    }
    best: str = max(hits, key=hits.__getitem__)
    is_clear = hits[best] > max(_MIN_SHARE * words.total(), _CLEAR_LEAD * hits[expected])
    return best if is_clear else None
