"""Where a phrase has to end."""

import pytest

from lookalike.engine.phrases import TITLE_BREAKS, with_breaks


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Node.js, full-time. Pay: 1,000", "Node.js x full-time x Pay x 1,000"),
        ("Chef - Köln (m/w) – “now”,", "Chef x Köln x m/w x x “now”,"),
        ("<b>护士</b>，北京", "护士 x 北京"),
        ("", ""),
    ],
)
def test_signs_become_breaks_but_not_within_a_word(text, words):
    assert with_breaks(text).split() == words.split()


def test_a_sign_overrules_a_longer_one():
    assert with_breaks("a/b/ c", ("/", *TITLE_BREAKS)).split() == ["a", "x", "b", "x", "c"]
