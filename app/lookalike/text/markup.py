"""HTML, also when entity-escaped, as the text that a reader would see."""

import html
import re
import unicodedata

from selectolax.lexbor import LexborHTMLParser

_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9:-]*(?:\s[^<>]*)?/?>|<!--")
_BLOCK = re.compile(r"<(?=/?(?:p|br|div|li|ul|ol|h[1-6]|t[dhr]|section|d[dt]|hr)\b)", re.IGNORECASE)
_ENDLESS_REFERENCE = re.compile(r"&#\d{20,}")  # Python refuses to parse thousands of digits
_ESCAPINGS = 2  # feeds escape their HTML, and some escape it twice
# Parsing is quadratic in the depth of unclosed tags; no real ad comes near this many.
_MOST_PARSED_TAGS = 5000


def plain_text(markup: str) -> str:
    """Markdown needs no work: its signs are punctuation."""
    text = markup
    for _ in range(_ESCAPINGS):
        if "&" in text and ";" in text:
            text = html.unescape(_ENDLESS_REFERENCE.sub(" ", text) if "&#" in text else text)
    if "<" not in text or not _TAG.search(text):
        return text
    if text.count("<") > _MOST_PARSED_TAGS:
        return _TAG.sub(" ", text)
    tree = LexborHTMLParser(_BLOCK.sub("\n<", text))
    tree.strip_tags(["script", "style", "template"])
    return tree.text(separator=" ")


def normalised(text: str) -> str:
    """NFKC, in stretches, because it takes quadratic time on an endless run of accents."""
    if text.isascii():
        return text
    return "".join(
        [unicodedata.normalize("NFKC", text[at : at + 1000]) for at in range(0, len(text), 1000)]
    )
