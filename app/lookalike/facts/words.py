"""Text in the form in which facts are compared: lower case, without accents."""

import re
import unicodedata

SEARCHED_CHARACTERS = 12_000

_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = bytes(
    ord(letter.lower()) if letter.isalnum() else ord(" ") for letter in map(chr, range(256))
)
_ACCENTS = re.compile("[\u0300-\u036f]+")
# These letters have no decomposition, yet people type them as the plain ones.
_PLAIN_LETTERS = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "ħ": "h"}
_ODD_LETTER = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")


def fold(text: str) -> str:
    """Callers pass short texts: normalising takes quadratic time on an endless run of accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return _ODD_LETTER.sub(lambda letter: _PLAIN_LETTERS[letter[0]], bare)


def words_of(text: str) -> list[str]:
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode().split()  # Four times quicker.
    return _WORD.findall(fold(text))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def text_field(document: dict[str, object], name: str) -> str:
    value = document.get(name)
    return value if isinstance(value, str) else ""


def opening_of(document: dict[str, object]) -> str:
    """As much of the text as is searched for facts, which bounds the time that an ad takes."""
    return text_field(document, "text")[:SEARCHED_CHARACTERS]
