"""HTML, also when entity-escaped, as the text that a reader would see."""

import html
import re

from selectolax.lexbor import LexborHTMLParser

_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9:-]*(?:\s[^<>]*)?/?>|<!--")
_BLOCK = re.compile(r"<(?=/?(?:p|br|div|li|ul|ol|h[1-6]|t[dhr]|section|d[dt]|hr)\b)", re.IGNORECASE)
_ESCAPINGS = 2  # feeds escape their HTML, and some escape it twice
# Parsing is quadratic in the depth of unclosed tags; no real ad comes near this many.
_MOST_PARSED_TAGS = 5000


def plain_text(markup: str) -> str:
    """Markdown needs no work: its signs are punctuation."""
    text = markup
    for _ in range(_ESCAPINGS):
        if "&" in text and ";" in text:
            text = html.unescape(text)
    if "<" not in text or not _TAG.search(text):
        return text
    if text.count("<") > _MOST_PARSED_TAGS:
        return _TAG.sub(" ", text)
    tree = LexborHTMLParser(_BLOCK.sub("\n<", text))
    tree.strip_tags(["script", "style", "template"])
    return tree.text(separator=" ")
