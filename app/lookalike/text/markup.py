"""HTML, also when entity-escaped, as the text that a reader would see.

No tree is built. An HTML parser reopens every unclosed `<b>` in each later paragraph, which costs
the square of the input, and it lets a mere mention of `<title>` or `<script>` swallow the rest.
"""

import html
import re
import unicodedata

# No part of this looks past the next "<", which keeps a search linear.
_ATTRIBUTES = r"""(?:[\s/](?:[^<>=]++|="[^"<]*+"|='[^'<]*+'|=)*+)?"""
_TAG = re.compile(rf"</?[a-zA-Z][a-zA-Z0-9:+-]*+{_ATTRIBUTES}>|<!\[CDATA\[|<[!?][^<>]*+>")
_BLOCK = re.compile(r"<(?=/?(?:p|br|div|li|ul|ol|h[1-6]|t[dhr]|section|d[dt]|hr)\b)", re.IGNORECASE)
_HIDDEN_START = re.compile(r"<(!--|(?:script|style|template)(?=[\s>]))", re.IGNORECASE | re.ASCII)
_HIDDEN_ENDS = {"!--": re.compile("-->")} | {
    name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in ("script", "style", "template")
}
_ENDLESS_REFERENCE = re.compile(r"&#\d{20,}")  # Python refuses to parse thousands of digits.
_ESCAPINGS = 2  # Feeds escape their HTML, and some escape it twice.


def plain_text(markup: str) -> str:
    """Markdown needs no work: its signs are punctuation."""
    text = markup
    for _ in range(_ESCAPINGS):
        if "&" not in text or ";" not in text or (unescaped := _unescaped(text)) == text:
            break
        text = unescaped
    if "<" not in text:
        return text
    text, tags = _TAG.subn(" ", _BLOCK.sub("\n<", _without_hidden(text)))
    return _unescaped(text) if tags else text


def _unescaped(text: str) -> str:
    return html.unescape(_ENDLESS_REFERENCE.sub(" ", text)) if "&" in text else text


def _without_hidden(text: str) -> str:
    """Comments, scripts and styles go. One that never ends is only mentioned, and hides nothing."""
    shown, position = [], 0
    endless = set()
    for start in _HIDDEN_START.finditer(text):
        name = start[1].lower()
        if start.start() < position or name in endless:
            continue
        if end := _HIDDEN_ENDS[name].search(text, start.end()):
            shown.append(text[position : start.start()])
            position = end.end()
        else:
            endless.add(name)
    return " ".join([*shown, text[position:]])


def normalised(text: str) -> str:
    """NFKC, in stretches, because it takes quadratic time on an endless run of accents."""
    if text.isascii():
        return text
    return "".join(
        [unicodedata.normalize("NFKC", text[at : at + 1000]) for at in range(0, len(text), 1000)]
    )
